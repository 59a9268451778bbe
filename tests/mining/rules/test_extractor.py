import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.evaluation.datasets.labelled_texts import read_labelled_texts
from opinionflow.evaluation.triplets import predict_triplets, score_triplets
from opinionflow.mining.rules.extractor import extract_from_parse, load_extractor
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, NounMention
from tests.mining.rules.parses import LEXICON, build_parse

WORDS = """the room staff it they was were not never no too very clean dirty loved well broken and but or if
    with of could be better price high - ' t ? . , \n GREAT Location 😡 2 non"""


@pytest.fixture(scope="module")
def extractor():
    return load_extractor()


def test_extract_from_parse_returns_sentences_nouns_and_triplets():
    parse = build_parse(
        "2/CD/nummod/nights nights=night/NNS/ROOT in/IN/prep/nights Paris/NNP/pobj/in",
        "front/NN/compound/desk desk/NN/nsubj/was was/VBD/ROOT not/RB/neg/was kind/JJ/acomp/was",
    )
    assert extract_from_parse(parse, LEXICON) == ExtractionResult(
        sentences=[["2", "night", "in", "paris"], ["front", "desk", "be", "not", "kind"]],
        nouns=[
            NounMention("night", 2, 8, 0),
            NounMention("front", 18, 23, 1),
            NounMention("desk", 24, 28, 1),
        ],
        triplets=[ExtractedTriplet("front desk", None, "kind", True, -0.4, 18, 28, 37, 41, "1", 1)],
    )


def test_extractor_returns_empty_result_for_empty_text(extractor):
    assert extractor([""]) == [ExtractionResult([], [], [])]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Great Location, Friendly Staff", {"location": True, "staff": True}),
        ("THE ROOM WAS NOT CLEAN AND THE STAFF WERE RUDE", {"room": False, "staff": False}),
        ("The bed wasn ' t comfortable . I didnt enjoy the food", {"bed": False, "food": False}),
        ("The next day we moved to a double room for the first time.", {}),
    ],
)
def test_extractor_handles_informal_spelling(extractor, text, expected):
    [result] = extractor([text])
    assert {triplet.feature: triplet.polarity > 0 for triplet in result.triplets} == expected


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=30), st.sampled_from([" ", " ", "-"]))
def test_extractor_returns_valid_triplets_for_arbitrary_text(extractor, words, separator):
    text = separator.join(words)
    [result] = extractor([text])
    spans = [
        (triplet.feature_start, triplet.feature_end, triplet.opinion_start, triplet.opinion_end)
        for triplet in result.triplets
    ]
    assert len(set(spans)) == len(spans)
    for triplet in result.triplets:
        assert 0 <= triplet.opinion_start < triplet.opinion_end <= len(text)
        assert -1 <= triplet.polarity <= 1
        assert triplet.sentence < len(result.sentences)
        if triplet.feature is not None:
            assert (
                triplet.feature_end <= triplet.opinion_start or triplet.opinion_end <= triplet.feature_start
            )


def test_extract_from_parse_triplet_count_is_linear_in_sentence_length():
    token_count = 5000
    parse = build_parse("bed/NN/nsubj/clean clean/JJ/ROOT")
    for index in range(2, token_count):  # alternate conjoined subjects and conjoined adjectives
        for column, value in zip(parse, (column[index - 2] for column in parse), strict=True):
            column.append(value)
        parse.starts[index], parse.heads[index], parse.deps[index] = 6 * index, index - 2, "conj"
    assert token_count / 2 <= len(extract_from_parse(parse, LEXICON).triplets) <= 6 * token_count


def test_extractor_meets_minimum_f1_on_hotel_reviews(extractor, shared_data):
    gold = read_labelled_texts(str(shared_data / "triplets" / "hotels.dev.jsonl"))
    assert score_triplets(gold, predict_triplets(extractor, gold)).overlap.f1 >= 0.52
