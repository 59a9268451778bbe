import pytest

from opinionflow.mining.themes.keys import Key
from opinionflow.mining.themes.wordings import embed_wordings, list_wordings
from opinionflow.mining.themes.words import ABSENCE, VERDICT


@pytest.mark.parametrize(
    ("term", "phrase", "expected"),
    [
        ("speaker", "stopped working within a month", "work"),
        ("speaker", "doesn't work", "work"),
        ("speaker", "keeps disconnecting", "disconnect"),
        ("speaker", "uncomfortable", "comfortable"),
        ("speaker", "not up to the mark", VERDICT),
        ("speaker", "terible", VERDICT),
        ("speaker", "lack of", ABSENCE),
        ("speaker", "wrong", "wrong"),
        ("", "wrong", ""),
        ("speaker", "👎", ""),
        ("speaker", "", ""),
    ],
)
def test_list_wordings_reduces_phrase(term, phrase, expected):
    assert list_wordings([Key("complaint", term, False, term, "quality", phrase)]) == [expected]


def test_embed_wordings_gives_exact_dot_products():
    vectors = embed_wordings(["cancel ride", "overcharge", VERDICT, ""])
    assert (vectors @ vectors.T == vectors.astype(float) @ vectors.astype(float).T).all()
    assert (vectors @ vectors.T).diagonal() == pytest.approx([1, 1, 1, 0], abs=0.02)
