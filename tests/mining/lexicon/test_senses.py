import subprocess
import sys

import pytest

from opinionflow.mining.lexicon import Lexicon, load_lexicon
from opinionflow.mining.lexicon.senses import LEXICON_PATH, MAX_CONTEXT_LEMMAS, Sense

TWO_SENSE_LEXICON = Lexicon(
    {
        ("cheap", "ADJ"): (
            Sense(0.4, 0, frozenset({"price"})),
            Sense(-0.6, 1, frozenset({"flimsy", "plastic"})),
        )
    }
)


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ([], 0.4),
        (["plastic"], 0.4),  # a tie
        (["plastic", "plastic"], 0.4),
        (["flimsy", "plastic"], -0.6),
        ({"flimsy", "plastic"}, -0.6),
        (["flimsy", "plastic", "price"], 0.4),
        (["flimsy", "plastic"] * MAX_CONTEXT_LEMMAS, 0.4),
    ],
)
def test_polarity_selects_sense_when_overlap_exceeds_prior_penalty(context, expected):
    assert TWO_SENSE_LEXICON.polarity("cheap", "ADJ", context) == expected


def test_polarity_is_zero_for_unknown_word():
    assert (
        TWO_SENSE_LEXICON.polarity("cheap", "NOUN") == TWO_SENSE_LEXICON.polarity("", "X", ["cheap"]) == 0.0
    )


def test_lexicon_round_trips_through_tsv():
    assert Lexicon.loads(TWO_SENSE_LEXICON.dumps()).senses == TWO_SENSE_LEXICON.senses


def build_word_keys(**lemmas_by_pos):
    return [(lemma, pos) for pos, text in lemmas_by_pos.items() for lemma in text.split()]


@pytest.mark.parametrize(
    ("expected_sign", "word_keys"),
    [
        (1, build_word_keys(ADJ="friendly spacious clean sturdy tasty", VERB="love recommend", NOUN="gem")),
        (
            -1,
            build_word_keys(
                ADJ="noisy broken disappointed overpriced boring", VERB="leak hate", NOUN="bedbug mildew"
            ),
        ),
        (
            0,
            build_word_keys(
                ADJ="next double other red", VERB="stay have go", NOUN="hotel room staff battery king"
            ),
        ),
    ],
)
def test_packaged_lexicon_has_expected_signs(expected_sign, word_keys):
    polarities = {word: load_lexicon().polarity(*word) for word in word_keys}
    assert {
        word: value for word, value in polarities.items() if (value > 0) - (value < 0) != expected_sign
    } == {}


def test_packaged_lexicon_orders_words_by_strength():
    polarities = [
        load_lexicon().polarity(lemma, "ADJ")
        for lemma in ("terrible", "noisy", "fine", "good", "great", "superb")
    ]
    assert polarities == sorted(set(polarities))
    assert polarities[0] < -0.9 < 0.3 < polarities[2] < 0.5 < 0.9 < polarities[-1]


def test_packaged_lexicon_has_valid_range_size_and_notice():
    assert all(abs(sense.polarity) <= 1 for senses in load_lexicon().senses.values() for sense in senses)
    assert LEXICON_PATH.stat().st_size < 2_000_000
    assert "Princeton University" in LEXICON_PATH.with_name("NOTICE").read_text()


def test_load_lexicon_does_not_import_nltk_scipy_or_spacy():
    code = "import sys, opinionflow.mining.lexicon as m; m.load_lexicon(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"nltk", "scipy", "spacy"} & set(modules.split())
