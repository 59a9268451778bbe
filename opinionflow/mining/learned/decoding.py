"""Decode the network's probabilities into opinions and their features, for a whole batch at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.learned import network
from opinionflow.mining.learned.network import Predictions, Probabilities
from opinionflow.mining.learned.schema import BEGIN, GRADES, INSIDE, OUTSIDE
from opinionflow.mining.learned.token_batch import Indices

# Probability thresholds, chosen on the dev sets.
OPINION_THRESHOLD = 0.35  # for a token to be in an opinion; not below `MIN_OPINION_PROBABILITY`
FEATURE_THRESHOLD = 0.3  # for a token to be in a feature
LINK_THRESHOLD = 0.5  # for an opinion to exist and to have a given feature
BEST_LINK_THRESHOLD = 0.4  # the same, for its most probable feature
IMPLICIT_THRESHOLD = 0.5  # for an opinion without a feature to exist
REQUEST_THRESHOLD = 0.5
_SPLIT_ODDS = 3  # of BEGIN against INSIDE, for a span to start directly after another

REQUEST_POLARITY = -0.333  # A request states an unmet need: grade -1, a minor complaint.
_MIN_STRENGTH = 0.05  # keeps the sign of a polarity whose grade contradicts its sentiment
_GRADE_POLARITIES = np.array(GRADES) / max(GRADES)


class Spans(NamedTuple):
    """Token ranges in ascending order, with exclusive ends."""

    starts: Indices
    ends: Indices


class Opinions(NamedTuple):
    """The opinions of a batch in text order, and their links to features."""

    spans: Spans
    polarities: NDArray[np.float64]
    is_request: NDArray[np.bool_]
    topics: Indices  # into `Vocabulary.topics`; 0 if there are none
    features: Spans
    # Indices into `spans` and `features`, with an item for each link, in ascending order.
    link_opinions: Indices
    link_features: Indices


def decode_opinions(predictions: Predictions, passage_bounds: Indices, sentence_bounds: Indices) -> Opinions:
    """Return the opinions in `predictions`. No span crosses a bound, and no link crosses a passage bound."""
    is_bound = np.zeros(len(predictions.tags) + 1, bool)
    is_bound[passage_bounds] = is_bound[sentence_bounds] = True
    spans, confidences = _decode_spans(predictions.opinion, OPINION_THRESHOLD, is_bound)
    features, _ = _decode_spans(predictions.feature, FEATURE_THRESHOLD, is_bound)

    means = _average_rows(predictions.heads, predictions.rows[spans.starts], spans.ends - spans.starts)
    link_scores = means[:, network.LINK_COLUMNS] * confidences[:, None]
    link_opinions, link_features = _decode_links(link_scores, spans, features, passage_bounds)

    # The sentiment head has more training labels than the grade head, so it decides the sign.
    signs = means[:, network.SENTIMENT_COLUMNS].argmax(1) - 1
    strengths = np.maximum(
        signs * (means[:, network.GRADE_COLUMNS] * _GRADE_POLARITIES).sum(1), _MIN_STRENGTH
    )
    polarities = (signs * strengths).round(3)
    is_request = means[:, network.REQUEST_COLUMN] > REQUEST_THRESHOLD
    polarities[is_request] = np.minimum(polarities[is_request], REQUEST_POLARITY)
    topic = means[:, network.TOPIC_COLUMNS]
    topics = topic.argmax(1) if topic.size else np.zeros(len(topic), np.int64)

    is_accepted = confidences > IMPLICIT_THRESHOLD
    is_accepted[link_opinions] = True
    return Opinions(
        Spans(spans.starts[is_accepted], spans.ends[is_accepted]),
        polarities[is_accepted],
        is_request[is_accepted],
        topics[is_accepted],
        features,
        is_accepted.cumsum()[link_opinions] - 1,
        link_features,
    )


def find_spans(spans: Spans, tokens: Indices) -> Indices:
    """Return the index of the span that contains each of `tokens`, or -1."""
    indices = spans.ends.searchsorted(tokens, "right")
    return np.where(spans.starts.searchsorted(tokens, "right") > indices, indices, -1)


def _average_rows(matrix: Probabilities, starts: Indices, lengths: Indices) -> Probabilities:
    """Return the mean of each range of rows. For short ranges this is faster than `np.add.reduceat`."""
    sums = matrix[starts]
    for offset in range(1, lengths.max(initial=0)):
        indices = (lengths > offset).nonzero()[0]
        sums[indices] += matrix[starts[indices] + offset]
    sums /= lengths[:, None].astype(np.float32)
    return sums


def _decode_spans(
    probabilities: Probabilities, threshold: float, is_bound: NDArray[np.bool_]
) -> tuple[Spans, Probabilities]:
    """Return the sequences of tokens above `threshold`, and the highest token probability in each."""
    tokens = (probabilities[:, OUTSIDE] < 1 - threshold).nonzero()[0]
    selected = probabilities[tokens]
    is_first = (selected[:, BEGIN] >= _SPLIT_ODDS * selected[:, INSIDE]) | is_bound[tokens]
    is_first[:1] = True
    is_first[1:] |= tokens[1:] != tokens[:-1] + 1
    offsets = is_first.nonzero()[0]
    inside = 1 - selected[:, OUTSIDE]
    confidences = np.maximum.reduceat(inside, offsets)
    # Trim the ends that are under half as probable as the span's core.
    is_core = inside >= confidences[is_first.cumsum() - 1] / 2
    starts = np.minimum.reduceat(np.where(is_core, tokens, len(probabilities)), offsets)
    return Spans(starts, np.maximum.reduceat(tokens * is_core, offsets) + 1), confidences


def _decode_links(
    scores: Probabilities, spans: Spans, features: Spans, passage_bounds: Indices
) -> tuple[Indices, Indices]:
    """Return the indices of linked opinions and features, given each opinion's `scores` over its passage."""
    opinions, positions = (scores > BEST_LINK_THRESHOLD).nonzero()
    passages = passage_bounds.searchsorted(spans.starts[opinions], "right") - 1
    tokens = passage_bounds[passages] + positions
    targets = find_spans(features, tokens)
    is_valid = (targets >= 0) & (tokens < passage_bounds[passages + 1])
    opinions, positions, targets = opinions[is_valid], positions[is_valid], targets[is_valid]

    is_outside = (features.starts[targets] < spans.starts[opinions]) | (
        features.ends[targets] > spans.ends[opinions]
    )
    opinions, targets = opinions[is_outside], targets[is_outside]
    link_scores = scores[opinions, positions[is_outside]]
    best_scores = np.zeros(len(scores), np.float32)
    np.maximum.at(best_scores, opinions, link_scores)
    is_linked = link_scores >= np.minimum(best_scores[opinions], LINK_THRESHOLD)
    opinions, targets = opinions[is_linked], targets[is_linked]

    is_first = np.ones(len(opinions), bool)  # a feature has a score for each of its tokens
    is_first[1:] = (opinions[1:] != opinions[:-1]) | (targets[1:] != targets[:-1])
    return opinions[is_first], targets[is_first]
