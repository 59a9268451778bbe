"""Quality floors for the packaged model. All texts are invented and model-labelled, and none is trained on.

Each floor has a margin, because the sets are small and 8-bit results vary between kinds of processor.
"""

import json
from pathlib import Path

import pytest

from opinionflow import analyze
from opinionflow.evaluation.datasets.labelled_texts import read_labelled_texts
from opinionflow.evaluation.triplets import predict_triplets, score_triplets
from opinionflow.mining.methods import Method

DIRECTORY = Path(__file__).parent
HOTEL_FEATURES = DIRECTORY.parents[1] / "examples" / "hotel-features.txt"
POLARITY_CHECKS = {
    "positive": lambda polarities: sum(polarities) > 0,
    "negative": lambda polarities: sum(polarities) < 0,
    "not positive": lambda polarities: sum(polarities) <= 0,
    "not negative": lambda polarities: sum(polarities) >= 0,
    "absent": lambda polarities: not polarities,
}


def find_failed_cases(file_name, has_feature, features=None):
    """Return the cases in which a feature's net polarity is not the expected one."""
    cases = [json.loads(line) for line in (DIRECTORY / file_name).read_bytes().splitlines()]
    return [
        case
        for case, analysis in zip(
            cases, analyze([case["text"] for case in cases], features=features), strict=True
        )
        if not all(
            POLARITY_CHECKS[expected]([t.polarity for t in analysis.triplets if has_feature(t, name)])
            for name, expected in case["expect"].items()
        )
    ]


@pytest.fixture(scope="module")
def failed_field_cases():
    return find_failed_cases("field-cases.jsonl", lambda triplet, word: word in (triplet.feature or ""))


def test_scores_on_labelled_passages_exceed_floors():
    gold = read_labelled_texts(str(DIRECTORY / "passages.jsonl"))
    scores = score_triplets(gold, predict_triplets(Method().load(), gold))
    assert scores.overlap.f1 > 0.8
    assert scores.opinions.complaint_recall > 0.85
    assert scores.opinions.complaint_precision > 0.8
    assert scores.opinions.topic_accuracy > 0.52
    assert scores.opinions.request_f1 > 0.7
    assert scores.opinions.polarity_correlation > 0.85


def test_field_cases_mostly_pass(failed_field_cases):
    assert len(failed_field_cases) <= 15, [case["text"][-80:] for case in failed_field_cases]


@pytest.mark.parametrize("kind", ["long-review", "apostrophes", "mojibake", "glued-sentences"])
def test_field_cases_of_kind_all_pass(failed_field_cases, kind):
    assert [case["text"][-80:] for case in failed_field_cases if case["kind"] == kind] == []


def test_hard_cases_mostly_pass():
    failed_cases = find_failed_cases(
        "hard-cases.jsonl",
        lambda triplet, name: name in (triplet.term_feature, triplet.salient_feature),
        HOTEL_FEATURES,
    )
    assert len(failed_cases) <= 2, failed_cases
