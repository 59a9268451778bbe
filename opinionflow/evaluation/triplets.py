"""Precision, recall and F1 of triplets against labelled texts."""

import operator
from collections.abc import Callable, Sequence
from statistics import fmean

import msgspec
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from opinionflow.analysis.analyzer import convert_triplets
from opinionflow.analysis.render import get_sentiment
from opinionflow.analysis.types import Triplet
from opinionflow.evaluation.datasets.labelled_texts import Label, LabelledText, Span, count_overlap
from opinionflow.evaluation.opinions import OpinionScores, score_opinions
from opinionflow.mining.cleaning import clean_with_offsets
from opinionflow.mining.types import Extractor, split_into_batches

MEASURES = ("exact", "overlap", "pairs_exact", "pairs_overlap")

Predictor = Callable[[Sequence[LabelledText]], list[LabelledText]]
_ExplicitLabels = list[tuple[Span, Span, str]]


class Score(msgspec.Struct, frozen=True):
    """Precision, recall and F1, from 0 to 1. Each is 0 if its denominator is 0."""

    precision: float = msgspec.field(name="precision")
    recall: float = msgspec.field(name="recall")
    f1: float = msgspec.field(name="f1")
    matched_count: int = msgspec.field(name="matched")


class TripletScores(msgspec.Struct, frozen=True):
    """The scores of one labelled set. Except in `opinions`, only triplets with an explicit feature count."""

    text_count: int = msgspec.field(name="texts")
    gold_count: int = msgspec.field(name="gold")
    predicted_count: int = msgspec.field(name="predicted")
    exact: Score = msgspec.field(name="exact")  # equal spans, and equal sentiment
    overlap: Score = msgspec.field(name="overlap")  # overlapping spans, and equal sentiment
    pairs_exact: Score = msgspec.field(name="pairs_exact")  # as above, ignoring sentiment
    pairs_overlap: Score = msgspec.field(name="pairs_overlap")
    opinions: OpinionScores = msgspec.field(name="opinions")


class SetScores(msgspec.Struct, frozen=True):
    """The output of `evaluate triplets --json`."""

    # measure -> precision, recall and f1, as an unweighted mean over the sets
    mean: dict[str, dict[str, float]] = msgspec.field(name="mean")
    sets: dict[str, TripletScores] = msgspec.field(name="sets")
    opinions: OpinionScores = msgspec.field(name="opinions")  # over the texts of all sets


def predict_triplets(extractor: Extractor, gold: Sequence[LabelledText]) -> list[LabelledText]:
    """Clean and extract the texts of `gold`, and return the triplets as spans of the raw texts."""
    predictions = []
    for texts in split_into_batches((labelled.text for labelled in gold), len):
        cleaned_texts = list(map(clean_with_offsets, texts))
        results = extractor([cleaned.text for cleaned in cleaned_texts])
        for text, cleaned, result in zip(texts, cleaned_texts, results, strict=True):
            predictions.append(LabelledText(text, list(map(_to_label, convert_triplets(cleaned, result)))))
    return predictions


def score_sets(sets: dict[str, list[LabelledText]], predict: Predictor) -> SetScores:
    """Score `predict` on each set, and average the scores."""
    # One call for all sets, so that one file of predictions can cover them.
    gold = [text for texts in sets.values() for text in texts]
    predictions = predict(gold)
    remaining = iter(predictions)
    scores = {name: score_triplets(texts, [next(remaining) for _ in texts]) for name, texts in sets.items()}
    mean = {
        measure: {
            metric: fmean(getattr(getattr(score, measure), metric) for score in scores.values())
            for metric in ("precision", "recall", "f1")
        }
        for measure in MEASURES
    }
    return SetScores(mean, scores, score_opinions(gold, predictions))


def score_triplets(gold: Sequence[LabelledText], predictions: Sequence[LabelledText]) -> TripletScores:
    """Score `predictions`, which are in the order of `gold`, micro-averaged over all texts."""
    label_pairs = [
        (_select_explicit(expected), _select_explicit(predicted))
        for expected, predicted in zip(gold, predictions, strict=True)
    ]
    gold_count = sum(len(expected) for expected, _ in label_pairs)
    predicted_count = sum(len(predicted) for _, predicted in label_pairs)

    def compute_score(spans_match: Callable[[Span, Span], object], *, match_sentiment: bool) -> Score:
        matched_count = _count_matches(label_pairs, spans_match, match_sentiment)
        f1 = 2 * matched_count / max(gold_count + predicted_count, 1)
        return Score(
            matched_count / max(predicted_count, 1), matched_count / max(gold_count, 1), f1, matched_count
        )

    return TripletScores(
        text_count=len(label_pairs),
        gold_count=gold_count,
        predicted_count=predicted_count,
        exact=compute_score(operator.eq, match_sentiment=True),
        overlap=compute_score(count_overlap, match_sentiment=True),
        pairs_exact=compute_score(operator.eq, match_sentiment=False),
        pairs_overlap=compute_score(count_overlap, match_sentiment=False),
        opinions=score_opinions(gold, predictions),
    )


def _to_label(triplet: Triplet) -> Label:
    start, end = triplet.feature_start, triplet.feature_end
    feature = None if start is None or end is None else (start, end)
    opinion = triplet.opinion_start, triplet.opinion_end
    return Label(feature, opinion, get_sentiment(triplet), triplet.topic, triplet.request, triplet.polarity)


def _select_explicit(labelled: LabelledText) -> _ExplicitLabels:
    return [(label.feature, label.opinion, label.sentiment) for label in labelled.triplets if label.feature]


def _count_matches(
    label_pairs: list[tuple[_ExplicitLabels, _ExplicitLabels]],
    spans_match: Callable[[Span, Span], object],
    match_sentiment: bool,
) -> int:
    """Return the size of the maximum bipartite matching. A greedy one would depend on the triplets' order."""
    edges: list[tuple[int, int]] = []
    row_count = column_count = 0
    for expected_labels, predicted_labels in label_pairs:
        edges += [
            (row, column)
            for row, expected in enumerate(expected_labels, row_count)
            for column, predicted in enumerate(predicted_labels, column_count)
            if spans_match(expected[0], predicted[0])
            and spans_match(expected[1], predicted[1])
            and (expected[2] == predicted[2] or not match_sentiment)
        ]
        row_count += len(expected_labels)
        column_count += len(predicted_labels)
    if not edges:
        return 0
    graph = csr_array(
        (np.ones(len(edges)), tuple(np.array(edges, np.int32).T)), shape=(row_count, column_count)
    )
    return int((maximum_bipartite_matching(graph) >= 0).sum())
