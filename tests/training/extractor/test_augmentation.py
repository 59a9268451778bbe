import random

import pytest

from training.extractor.augmentation import perturb_passage, substitute_spans, toggle_negation
from training.extractor.datasets import read_exclusions, read_labelled_sets

pytestmark = pytest.mark.training


def test_toggle_negation():
    rng = random.Random(0)
    assert toggle_negation(["It", "was", "n't", "clean"], rng) == ["It", "was", "clean"]
    assert toggle_negation(["It", "was", "clean"], rng)[2] in {"not", "n't", "never", "hardly"}
    assert toggle_negation(["Clean", "room"], rng) == ["Clean", "room"]


def test_perturb_passage_keeps_words_in_order():
    words = ["Nice", "pool", ".", "Loud", "bar", "!", "Cold", "tea"]
    variants = [list(perturb_passage(words, random.Random(seed))) for seed in range(50)]
    for windows in variants:
        kept = [word.lower() for window in windows for word in window if word.isalpha()]
        assert kept == ["nice", "pool", "loud", "bar", "cold", "tea"]
    assert [["nice", "pool", "loud", "bar", "cold", "tea"]] in variants


def test_substitute_spans_keeps_roles(data_directory):
    ((_, _, rows),) = read_labelled_sets(data_directory, "train")
    variants = list(
        substitute_spans([rows[0], rows[-1]], read_exclusions(data_directory), 30, random.Random(0))
    )
    assert {" ".join(words) for words in variants} == {
        f"The {feature} is {opinion} ." for feature in ("kettle", "base") for opinion in ("zesty", "wonky")
    }
