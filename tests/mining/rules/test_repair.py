from opinionflow.mining.rules.extractor import extract_from_parse
from opinionflow.mining.rules.repair import repair_parse
from opinionflow.mining.types import NounMention
from tests.mining.rules.parses import LEXICON, build_parse, extract_signs


def extract_nouns(sentence):
    return extract_from_parse(build_parse(sentence), LEXICON).nouns


def test_repair_parse_merges_hyphenated_noun():
    assert extract_nouns("the/DT/det/fi wi/NN/compound/fi -/HYPH/punct/fi fi/NN/ROOT") == [
        NounMention("wi-fi", 4, 9, 0)
    ]


def test_repair_parse_does_not_merge_across_dash():
    sentence = "saw/VBD/ROOT room/NN/dobj/saw -/HYPH/punct/saw bed/NN/nsubj/sags sags/VBZ/conj/saw"
    assert [noun.lemma for noun in extract_nouns(sentence)] == ["room", "bed"]


def test_repair_parse_retags_sentence_initial_common_noun():
    assert extract_nouns("Rooms/NNPS/ROOT") == [NounMention("room", 0, 5, 0)]
    assert extract_nouns("Paris/NNP/ROOT") == extract_nouns("Hotel/NNP/compound/Ritz Ritz/NNP/ROOT") == []


def test_repair_parse_retags_subject_as_noun():
    assert extract_signs("Sound/JJ/nsubj/is is/VBZ/ROOT good/JJ/acomp/is") == ["sound good +"]


def test_repair_parse_does_not_mutate_input():
    parse = build_parse("Rooms/NNPS/ROOT")
    repair_parse(parse)
    assert parse == build_parse("Rooms/NNPS/ROOT")
