from opinionflow.mining.rules.extractor import extract_from_parse
from tests.mining.rules.parses import LEXICON, build_parse, extract_signs

IT_SENTENCE = "It/PRP/nsubj/was was/VBD/ROOT dirty/JJ/acomp/was"
THEY_SENTENCE = "They/PRP/nsubj/were were/VBD/ROOT dirty/JJ/acomp/were"
HOT_TUB_SENTENCE = "We/PRP/nsubj/used used=use/VBD/ROOT hot/NN/compound/tub tub/NN/dobj/used"


def test_resolve_pronouns_matches_polarity_paper_example():
    assert extract_signs(
        """I/PRP/nsubj/bought bought/VBD/ccomp/is this/DT/det/camera camera/NN/dobj/bought from/IN/prep/bought
        a/DT/det/shop shop/NN/pobj/from it/PRP/nsubj/is is/VBZ/ROOT great/JJ/acomp/is"""
    ) == ["camera great +"]


def test_resolve_pronouns_finds_antecedent_in_previous_sentence():
    result = extract_from_parse(build_parse(HOT_TUB_SENTENCE, IT_SENTENCE), LEXICON)
    [triplet] = result.triplets
    assert (triplet.feature, triplet.feature_start, triplet.feature_end) == ("hot tub", 8, 15)
    assert result.sentences[triplet.sentence] == ["hot tub", "be", "dirty"]


def test_resolve_pronouns_requires_number_agreement():
    towels_sentence = "maid/NN/nsubj/left left/VBD/ROOT towels=towel/NNS/dobj/left"
    assert extract_signs(towels_sentence, THEY_SENTENCE) == ["towel dirty -"]
    assert extract_signs(HOT_TUB_SENTENCE, THEY_SENTENCE) == ["None dirty -"]


def test_resolve_pronouns_prefers_indefinite_object_to_subject():
    assert extract_signs("hotel/NN/nsubj/has has/VBZ/ROOT a/DT/det/gym gym/NN/dobj/has", IT_SENTENCE) == [
        "gym dirty -"
    ]


def test_resolve_pronouns_ignores_noun_two_sentences_back():
    assert extract_signs(HOT_TUB_SENTENCE, "We/PRP/nsubj/left left/VBD/ROOT", IT_SENTENCE) == ["None dirty -"]


def test_resolve_pronouns_ignores_pleonastic_it():
    assert (
        extract_signs(
            HOT_TUB_SENTENCE,
            "It/PRP/nsubj/was was/VBD/ROOT good/JJ/acomp/was to/TO/aux/rest rest/VB/xcomp/was",
        )
        == []
    )
