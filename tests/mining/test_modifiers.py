import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.modifiers import (
    DEGREE_FACTORS,
    EXCESS_ADVERBS,
    NEGATIONS,
    apply_modifiers,
    is_negated,
    join_adverbs,
)


@pytest.mark.parametrize(
    ("polarity", "words", "expected"),
    [
        (0.5, "", 0.5),
        (0.5, "architecturally", 0.5),
        (0.5, "incredibly", 0.75),  # 1 - 0.5 ** 2
        (-0.5, "incredibly", -0.75),
        (0.5, "not", -0.4),
        (0.5, "hardly", -0.4),
        (0.5, "didnt", -0.4),
        (-0.5, "not", 0.2),
        (0.5, "absolutely not", -0.64),  # 1 - 0.6 ** 2
        (0.7, "too", -0.7),
        (0.0, "too", -0.5),
        (0.0, "not too", 0.2),
        (0.0, "not", 0.0),
        (0.5, "not only", 0.5),
    ],
)
def test_apply_modifiers_returns_expected_polarity(polarity, words, expected):
    assert apply_modifiers(polarity, words.split()) == pytest.approx(expected)


def test_apply_modifiers_depends_on_word_order():
    assert (
        apply_modifiers(0.5, ["really", "not"])
        < apply_modifiers(0.5, ["not"])
        < apply_modifiers(0.5, ["not", "really"])
        < 0
    )


def test_apply_modifiers_handles_negated_excess_adverb():
    assert apply_modifiers(-0.4, ["too"]) < 0 < apply_modifiers(-0.4, ["not", "too"])
    assert apply_modifiers(0.6, ["not", "too"]) < 0


def test_is_negated_and_join_adverbs_partition_words():
    words = ["really", "not", "very"]
    assert (is_negated(words), join_adverbs(words)) == (True, "really very")
    assert (is_negated(["not", "only"]), join_adverbs(["not", "only"])) == (False, None)
    assert not is_negated(["never", "not"])


@given(
    st.floats(-1, 1),
    st.lists(st.sampled_from(sorted({*NEGATIONS, *DEGREE_FACTORS, *EXCESS_ADVERBS, "only"}))),
)
def test_apply_modifiers_returns_polarity_in_range(polarity, words):
    assert -1 <= apply_modifiers(polarity, words) <= 1
