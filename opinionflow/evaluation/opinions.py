"""Measures over opinion spans, with or without a feature: complaints, topics, requests and polarity."""

from collections.abc import Callable, Iterator, Sequence
from statistics import StatisticsError, correlation, fmean

import msgspec

from opinionflow.evaluation.datasets.labelled_texts import Label, LabelledText, count_overlap


class OpinionScores(msgspec.Struct, frozen=True):
    """Each measure is None where the labels or the predictions lack what it needs."""

    # The share of labelled negative opinions that a negative prediction overlaps, and the reverse.
    complaint_recall: float | None = msgspec.field(name="complaint_recall")
    complaint_precision: float | None = msgspec.field(name="complaint_precision")
    # Over the labels that a prediction overlaps.
    topic_accuracy: float | None = msgspec.field(name="topic_accuracy")
    request_f1: float | None = msgspec.field(name="request_f1")  # matched as complaints are
    # Pearson's correlation, over the labels that a prediction overlaps.
    polarity_correlation: float | None = msgspec.field(name="polarity_correlation")


def score_opinions(gold: Sequence[LabelledText], predictions: Sequence[LabelledText]) -> OpinionScores:
    """Score `predictions`, which are in the order of `gold`, micro-averaged over all texts."""
    matches = list(_match_labels(gold, predictions))
    topic_hits = [label.topic == match.topic for label, match in matches if label.topic and match.topic]
    polarities = [
        (label.polarity, match.polarity)
        for label, match in matches
        if label.polarity is not None and match.polarity is not None
    ]
    return OpinionScores(
        complaint_recall=_compute_coverage(gold, predictions, _is_complaint),
        complaint_precision=_compute_coverage(predictions, gold, _is_complaint),
        topic_accuracy=fmean(topic_hits) if topic_hits else None,
        request_f1=_compute_request_f1(gold, predictions),
        polarity_correlation=_compute_correlation(polarities),
    )


def _is_complaint(label: Label) -> bool:
    return label.sentiment == "negative"


def _is_request(label: Label) -> bool:
    return bool(label.request)


def _compute_coverage(
    texts: Sequence[LabelledText], others: Sequence[LabelledText], predicate: Callable[[Label], bool]
) -> float | None:
    """Return the share of the distinct opinions that match `predicate` and overlap one in `others`."""
    hits = []
    for text, other in zip(texts, others, strict=True):
        other_spans = [label.opinion for label in other.triplets if predicate(label)]
        spans = {label.opinion for label in text.triplets if predicate(label)}
        hits += [any(count_overlap(span, other_span) for other_span in other_spans) for span in spans]
    return fmean(hits) if hits else None


def _compute_request_f1(gold: Sequence[LabelledText], predictions: Sequence[LabelledText]) -> float | None:
    # A text from a set that does not label requests would count every predicted one as an error.
    pairs = [
        (expected, predicted)
        for expected, predicted in zip(gold, predictions, strict=True)
        if all(label.request is not None for label in expected.triplets)
    ]
    gold, predictions = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if (recall := _compute_coverage(gold, predictions, _is_request)) is None:
        return None
    precision = _compute_coverage(predictions, gold, _is_request)
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _compute_correlation(pairs: Sequence[tuple[float, float]]) -> float | None:
    try:
        return correlation([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    except StatisticsError:  # fewer than two pairs, or a constant variable
        return None


def _match_labels(
    gold: Sequence[LabelledText], predictions: Sequence[LabelledText]
) -> Iterator[tuple[Label, Label]]:
    """Yield each label that a prediction overlaps, with the prediction that overlaps it most."""
    for expected, predicted in zip(gold, predictions, strict=True):
        for label in expected.triplets:
            overlaps = [count_overlap(label.opinion, other.opinion) for other in predicted.triplets]
            if any(overlaps):
                yield label, predicted.triplets[overlaps.index(max(overlaps))]
