from training.mapping.corpus import TokenCorpus

CORPUS = TokenCorpus(
    ["The room service was slow, and our room and the bath were small.", "Our room", "Bath or room"]
)
FORMS = {"room": 0, "room service": 1, "bath": 2}


def test_count_noun_phrases_requires_determiner_in_same_text():
    determined, subjects = CORPUS.count_noun_phrases()
    assert determined == {"room": 3, "room service": 1, "bath": 1}
    assert subjects == {"room service": 1, "bath": 1}


def test_compound_is_not_mention_of_its_words():
    starting, ending = CORPUS.find_mentions(FORMS)
    assert CORPUS.compute_context_pmi(starting, ending, 3)[1].tolist() == [3, 1, 2]
    assert CORPUS.count_mentions_after(["our"], starting, 3).tolist() == [2, 0, 0]


def test_count_coordinations_is_symmetric():
    coordination_rates = CORPUS.count_coordinations(*CORPUS.find_mentions(FORMS), 3)
    assert coordination_rates.toarray().tolist() == [[0, 0, 2], [0, 0, 0], [2, 0, 0]]


def test_similar_terms_have_similar_context_pmi():
    corpus = TokenCorpus(["slow wifi connection", "slow internet connection", "soft bed linen"] * 20)
    context_pmi = corpus.compute_context_pmi(*corpus.find_mentions({"wifi": 0, "internet": 1, "bed": 2}), 3)[
        0
    ].toarray()
    assert context_pmi[0] @ context_pmi[1] > 5 * context_pmi[0] @ context_pmi[2]
