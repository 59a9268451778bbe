from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.learned.tokens import (
    PASSAGE_TOKENS,
    find_passage_bounds,
    find_sentence_bounds,
    normalize_word,
    tokenize,
)


def split_sentences(text):
    words, starts, ends = tokenize(text)
    return [
        text[starts[first] : ends[last - 1]].strip() for first, last in pairwise(find_sentence_bounds(words))
    ]


def split_passages(text):
    words = tokenize(text).words
    return [
        words[first:last] for first, last in pairwise(find_passage_bounds(words, find_sentence_bounds(words)))
    ]


@pytest.mark.parametrize(
    "text",
    ["It's odd, I didn't.", "It ' s odd , I didn ' t .", "It 's odd , I did n't .", "IT’S ODD,I DIDN’T."],
)
def test_tokenize_ignores_spacing_and_case(text):
    assert list(map(normalize_word, tokenize(text).words)) == ["it", "'s", "odd", ",", "i", "did", "n't", "."]


def test_tokenize_preserves_numbers_and_accented_words():
    assert tokenize("cafe\u0301s at 7:30 for $1,200.50").words == [
        "cafe\u0301s",
        "at",
        "7:30",
        "for",
        "$",
        "1,200.50",
    ]


@given(st.text() | st.text("n't' s.-\n😡a1"))
def test_tokenize_covers_all_except_spaces(text):
    words, starts, ends = tokenize(text)
    assert [text[start:end] for start, end in zip(starts, ends, strict=True)] == words
    assert "".join("".join(words).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "expected",
    [
        ["Lovely!!", "Really?", "Yes...", "no."],
        ["Mr. Lee of St. Ives gave it 4.5 stars.", "Fine."],
        ["Quiet (mostly.)", "Cheap ! ! !", "Done"],
        ["We left at 5 p.m. and ate, e.g. fish."],
    ],
)
def test_sentence_bounds(expected):
    assert split_sentences(" ".join(expected)) == expected


def test_sentence_bounds_split_at_line_break():
    assert split_sentences("Ask for Mr.\nGreat stay!\nbig room\nnice") == [
        "Ask for Mr.",
        "Great stay!",
        "big room",
        "nice",
    ]


@given(st.lists(st.tuples(st.sampled_from(["It", "We"]), st.integers(0, 3 * PASSAGE_TOKENS)), max_size=8))
def test_passage_bounds_cover_text_within_limit(sentences):
    text = " ".join(f"{opener} {'go ' * length}." for opener, length in sentences)
    passages = split_passages(text)
    assert [word for passage in passages for word in passage] == tokenize(text).words
    assert all(0 < len(passage) <= PASSAGE_TOKENS for passage in passages)


@pytest.mark.parametrize(("opener", "second"), [("It", "Nice"), ("Rain", "Rain")])
def test_passage_bounds_keep_pronoun_with_antecedent(opener, second):
    text = "go " * 50 + f". Nice pool. {opener} was {'so ' * 50} warm."
    assert [passage[0] for passage in split_passages(text)] == ["go", second]


def test_passage_bounds_balance_lengths():
    assert list(map(len, split_passages("We went there . " * 26))) == [52, 52]
