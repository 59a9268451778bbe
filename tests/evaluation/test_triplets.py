import msgspec

from opinionflow.evaluation.datasets.labelled_texts import (
    Label,
    LabelledText,
    read_labelled_texts,
    read_predictions,
)
from opinionflow.evaluation.triplets import predict_triplets, score_triplets
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult

TEXT = "The front desk was very kind, the bed hard."
DESK = Label((4, 14), (19, 28), "positive")
BED = Label((34, 37), (38, 42), "negative")


def score_one(gold, predicted):
    return score_triplets([LabelledText(TEXT, gold)], [LabelledText(TEXT, predicted)])


def test_score_triplets_matches_manual_calculation():
    shorter = Label((10, 14), (24, 28), "positive")
    wrong_sign = BED._replace(sentiment="positive")
    spurious = Label((0, 3), (15, 18), "neutral")
    scores = score_one([DESK, BED], [shorter, wrong_sign, spurious])
    assert (scores.text_count, scores.gold_count, scores.predicted_count) == (1, 2, 3)
    assert scores.exact.matched_count == 0
    assert msgspec.to_builtins(scores.overlap) == {
        "precision": 1 / 3,
        "recall": 1 / 2,
        "f1": 2 / 5,
        "matched": 1,
    }
    assert scores.pairs_exact.matched_count == 1
    assert scores.pairs_overlap.f1 == 4 / 5


def test_adjacent_spans_do_not_overlap():
    assert score_one([DESK], [DESK._replace(opinion=(28, 30))]).overlap.matched_count == 0


def test_gold_triplet_matches_once():
    assert score_one([DESK], [DESK, DESK]).exact.precision == 0.5


def test_matching_is_maximal_in_any_order():
    very, kind = DESK._replace(opinion=(19, 23)), DESK._replace(opinion=(24, 28))
    for gold in ([very, kind], [kind, very]):
        for predicted in ([DESK, very], [very, DESK]):
            assert score_one(gold, predicted).overlap.matched_count == 2


def test_triplets_match_only_within_one_text():
    gold = [LabelledText(TEXT, [DESK]), LabelledText(TEXT, [BED])]
    assert score_triplets(gold, gold[::-1]).overlap.matched_count == 0


def test_implicit_features_are_not_counted():
    implicit = BED._replace(feature=None)
    scores = score_one([DESK, implicit], [DESK, implicit, implicit])
    assert (scores.gold_count, scores.predicted_count, scores.exact.f1) == (1, 1, 1.0)


def test_empty_predictions_score_zero():
    assert score_one([], []).overlap.f1 == score_one([DESK], []).overlap.precision == 0.0


def test_predict_triplets_returns_raw_text_offsets():
    def extract_texts(texts):
        assert texts == ["B&B was poor"]
        poor = ExtractedTriplet("b&b", None, "poor", False, -0.5, 0, 3, 8, 12, "1", 0)
        return [
            ExtractionResult(
                [], [], [poor, poor._replace(polarity=0.0, feature_start=None, feature_end=None)]
            )
        ]

    [prediction] = predict_triplets(extract_texts, [LabelledText("B&amp;B was poor", [])])
    assert prediction.triplets == [
        Label((0, 7), (12, 16), "negative", None, False, -0.5),
        Label(None, (12, 16), "neutral", None, False, 0.0),
    ]


def test_public_sets_score_perfectly_against_themselves(shared_data):
    paths = list(shared_data.glob("*/*.dev.jsonl"))
    assert len(paths) >= 8
    for path in paths:
        gold = read_labelled_texts(str(path))
        assert score_triplets(gold, read_predictions(str(path), gold)).exact.f1 == 1.0
