import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.rules.spelling import normalize_spelling


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I didn ' t go, it isn 't far, don´t", "I didn't   go, it isn't  far, don't"),
        ("GREAT VIEW, DON'T MISS IT", "great view, don't miss it"),
        ("The BAD smell in the NYC flat", "The bad smell in the NYC flat"),
        ("Great Location, Friendly Staff in London", "Great location, friendly staff in London"),
        ("We thought the Staff were lovely", "We thought the staff were lovely"),
    ],
)
def test_normalize_spelling_repairs_contractions_and_case(text, expected):
    assert normalize_spelling(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We walked through Central Park with Bill every single morning",
        "a lovely quiet hotel The rooms were clean",
        "the kids' t-shirts and two TVs",
    ],
)
def test_normalize_spelling_preserves_names_and_sentence_starts(text):
    assert normalize_spelling(text) == text


@given(st.lists(st.sampled_from([*" '’.\n-İßÉ", "t", "s", "Room", "NOT", "A", "The", " Hotel"])).map("".join))
def test_normalize_spelling_preserves_length(text):
    assert len(normalize_spelling(text)) == len(text)
