import pytest

from opinionflow.mining.rules.amounts import get_amount_sign
from tests.mining.rules.parses import extract_signs


@pytest.mark.parametrize(
    "expected",
    ["price high -", "price low +", "quality high +", "quality low -", "wait long -", "bed huge +"],
)
def test_amount_polarity_depends_on_feature(expected):
    noun, adjective, _ = expected.split()
    assert extract_signs(f"{noun}/NN/nsubj/was was/VBD/ROOT {adjective}/JJ/acomp/was") == [expected]


def test_get_amount_sign_distinguishes_measured_rate_from_price():
    assert [get_amount_sign("high", feature) for feature in ("room rate", "refresh rate")] == [-1, 0]


@pytest.mark.parametrize(
    "phrase", ["high floor", "big deal", "double room", "next day", "first time", "average person"]
)
def test_factual_adjective_produces_no_triplet(phrase):
    adjective, noun = phrase.split()
    assert extract_signs(f"{adjective}/JJ/amod/{noun} {noun}/NN/ROOT") == []


def test_neutral_opinion_is_negative_when_negated():
    assert extract_signs("bed/NN/nsubj/was was/VBD/ROOT okay/JJ/acomp/was") == ["bed okay 0"]
    assert extract_signs("bed/NN/nsubj/was was/VBD/ROOT not/RB/neg/was okay/JJ/acomp/was") == ["bed okay -"]


@pytest.mark.parametrize(("conjunction", "sign"), [("and", "+"), ("but", "-")])
def test_unknown_adjective_infers_sign_from_conjunction(conjunction, sign):
    sentence = (
        f"bed/NN/nsubj/was was/VBD/ROOT clean/JJ/acomp/was {conjunction}/CC/cc/clean snug/JJ/conj/clean"
    )
    assert extract_signs(sentence) == ["bed clean +", f"bed snug {sign}"]


def test_unknown_adjective_infers_no_sign_when_negated():
    prefix = "bed/NN/nsubj/was was/VBD/ROOT dirty/JJ/acomp/was and/CC/cc/dirty"
    assert extract_signs(f"{prefix} not/RB/neg/snug snug/JJ/conj/dirty") == ["bed dirty -"]


def test_restrictive_weak_adjective_produces_no_triplet():
    assert extract_signs("old/JJ/amod/lift lift/NN/ROOT") == ["lift old -"]
    assert extract_signs("took=take/VBD/ROOT old/JJ/amod/lift lift/NN/dobj/took") == []
    assert extract_signs("took=take/VBD/ROOT dirty/JJ/amod/lift lift/NN/dobj/took") == ["lift dirty -"]


def test_neutral_verb_gets_polarity_from_context():
    assert extract_signs("door/NN/nsubj/lock would/MD/aux/lock not/RB/neg/lock lock/VB/ROOT") == [
        "door lock -"
    ]
    assert extract_signs("we/PRP/nsubj/go not/RB/neg/go go=swim/VB/ROOT by/IN/prep/go pier/NN/pobj/by") == []
    assert extract_signs("can/MD/aux/beat not/RB/neg/beat beat/VB/ROOT view/NN/dobj/beat") == ["view beat +"]
    assert extract_signs("wall/NN/nsubj/V V=need/VBZ/ROOT painting/VBG/xcomp/V") == ["wall need -"]
    assert extract_signs("toy/NN/nsubj/V V=need/VBZ/ROOT batteries/NNS/dobj/V") == []
