import msgspec
import pytest

from opinionflow.evaluation.datasets.labelled_texts import Label, LabelledText
from opinionflow.evaluation.opinions import score_opinions


def build_label(start, end, polarity, topic=None, request=None, feature=None):
    return Label(feature, (start, end), "negative" if polarity < 0 else "positive", topic, request, polarity)


def score_one(gold, predicted):
    return score_opinions([LabelledText("", gold)], [LabelledText("", predicted)])


def test_score_opinions_matches_manual_calculation():
    gold = [
        build_label(0, 4, -1.0, "noise", False, feature=(50, 52)),
        build_label(0, 4, -1.0, "noise", False, feature=(53, 55)),
        build_label(10, 14, -0.5, "price", True),
        build_label(20, 24, 0.5, "food", False),
        build_label(30, 34, -0.5, "size", True),
    ]
    predicted = [
        build_label(3, 6, -0.8, "noise", False),
        build_label(9, 11, -0.1, "price", True),
        build_label(11, 14, -0.4, "wait", False),
        build_label(20, 24, 0.4, "food", False),
        build_label(34, 36, -0.4, "size", False),
    ]
    assert msgspec.to_builtins(score_one(gold, predicted)) == pytest.approx(
        {
            "complaint_recall": 2 / 3,
            "complaint_precision": 3 / 4,
            "topic_accuracy": 3 / 4,
            "request_f1": 2 / 3,
            "polarity_correlation": 1.0,
        }
    )


def test_score_opinions_is_none_without_labels():
    gold = [Label(None, (0, 4), "positive")]
    scores = score_one(gold, [build_label(0, 4, 0.5, "food", True)])
    assert msgspec.structs.astuple(scores) == (None,) * 5


def test_request_f1_is_zero_without_predicted_request():
    assert score_one([build_label(0, 4, -0.3, request=True)], [build_label(0, 4, -0.3)]).request_f1 == 0
