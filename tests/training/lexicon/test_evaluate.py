import pytest

from training.lexicon.evaluate import score_list, score_opinions
from training.lexicon.mentions import Mention

SCORES = {"good": 0.5, "bad": -0.8, "cheap": 0.4}


def get_polarity(lemma, pos, context):
    return SCORES.get(lemma, 0.0)


def test_score_list_applies_weights():
    signs = {("good", "ADJ"): 1, ("cheap", "ADJ"): -1, ("drab", "ADJ"): -1, ("bad", "ADJ"): -1}
    weights = {("good", "ADJ"): 6, ("cheap", "ADJ"): 2, ("drab", "ADJ"): 2, ("room", "NOUN"): 90}
    assert score_list(get_polarity, signs, weights) == (8 / 10, 6 / 8)


def test_score_opinions_matches_manual_calculation():
    rows = [
        ("good", 0, 1),
        ("room", 0, 1),
        ("cheap", 1, -1),
        ("drab", 2, -1),
        ("bad", None, 0),
        ("good", None, 0),
    ]
    mentions = [Mention((lemma, "ADJ"), "home", [], span, sign) for lemma, span, sign in rows]
    assert score_opinions(get_polarity, mentions) == pytest.approx((1 / 4, 1 / 3, 2 / 7, 1 / 2))


def test_score_opinions_empty_input():
    assert score_opinions(get_polarity, []) == (0, 0, 0, 0)
