import pytest

from training.lexicon.synset_graph import build_graph, build_plain_lexicon, run_random_walk


def test_only_specified_sense_is_seed(wordnet):
    seeds = build_graph(wordnet).seeds
    assert [seeds[node] for node, _ in wordnet.senses["inferior", "ADJ"]] == [0, -1]


def test_plain_lexicon_follows_similarity_and_antonymy(wordnet):
    lexicon = build_plain_lexicon(build_graph(wordnet))
    assert [lexicon.polarity(lemma, "ADJ") for lemma in ("superb", "dismal")] == [1, -1]
    assert lexicon.polarity("room", "NOUN") == 0


def test_plain_lexicon_weights_senses_by_prior(wordnet):
    # Counts of 1 and 0, smoothed by 2 / rank, give 3 to 1.
    assert build_plain_lexicon(build_graph(wordnet)).polarity("cheap", "ADJ") == pytest.approx(3 / 4 - 1 / 4)


def test_gloss_propagates_sign_and_negation_inverts_it(wordnet):
    graph = build_graph(wordnet)
    pos, neg = run_random_walk(graph, {})
    flaw, flawless = graph.nodes["flaw", "NOUN"], graph.nodes["flawless", "ADJ"]
    assert neg[flaw] > pos[flaw] == 0
    assert pos[flawless] > neg[flawless] == 0
    [(synset, _)] = wordnet.senses["flawless", "ADJ"]
    assert graph.edges[synset, graph.nodes["part", "NOUN"]] > 0


def test_additional_seed_propagates_through_definitions(wordnet):
    graph = build_graph(wordnet)
    pos, _ = run_random_walk(graph, {("part", "NOUN"): (1, 1), ("unlisted", "ADJ"): (1, 1)})
    assert pos[graph.nodes["flaw", "NOUN"]] > 0
