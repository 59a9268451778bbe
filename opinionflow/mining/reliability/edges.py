"""Weight the edges between a review and its pairs (reliability paper, equations 1 to 4)."""

import math
from collections import defaultdict
from itertools import repeat
from operator import contains
from typing import NamedTuple

from opinionflow.mining.types import ExtractedTriplet, ExtractionResult

ALPHA = 0.5  # the weight of the feature score in equation 1; the opinion score has 1 - ALPHA


class Edge(NamedTuple):
    """A feature-opinion pair in one review. The field order matches the `edges` column of the facts."""

    feature: str
    opinion: str
    negated: bool
    weight: float
    polarity: float  # the mean over the pair's triplets in this review
    modifiers: list[str]


def compute_feature_score(term_frequency: int, sentence_count: int, feature_sentence_count: int) -> float:
    """Multiply term frequency by inverse sentence frequency (equations 2 and 3)."""
    return term_frequency * math.log((sentence_count + 1) / (0.5 * feature_sentence_count))


def compute_opinion_score(term_frequency: int, sentence_length: int, mean_length: float) -> float:
    """Normalise term frequency by sentence length, measured in tokens (equation 4)."""
    return term_frequency / (term_frequency + 0.5 + 1.5 * sentence_length / mean_length)


def compute_edges(extraction: ExtractionResult) -> list[Edge]:
    """Compute one edge per pair (equation 1), ignoring triplets with an implicit feature.

    Weights are capped at 1, the upper bound that the paper states.
    """
    triplets_by_pair: dict[tuple[str, str, bool], list[ExtractedTriplet]] = defaultdict(list)
    for triplet in extraction.triplets:
        if triplet.feature is not None and triplet.feature_start is not None:
            triplets_by_pair[triplet.feature, triplet.opinion, triplet.negated].append(triplet)
    if not triplets_by_pair:
        return []

    sentence_count = len(extraction.sentences)
    mean_length = sum(map(len, extraction.sentences)) / sentence_count
    sentences = list(map(_pad_words, map(" ".join, extraction.sentences)))
    edges = []
    for (feature, opinion, negated), triplets in triplets_by_pair.items():
        sentence_indices = sorted({triplet.sentence for triplet in triplets})
        padded_feature, padded_opinion = _pad_words(feature), _pad_words(opinion)
        mentions_feature = list(map(contains, sentences, repeat(padded_feature)))
        # A triplet counts as a mention, even if the feature's words are in another sentence.
        for index in sentence_indices:
            mentions_feature[index] = True
        score, mention_count = 0.0, sum(mentions_feature)
        for index in sentence_indices:
            feature_frequency = sentences[index].count(padded_feature) or 1
            opinion_frequency = sentences[index].count(padded_opinion) or 1
            sentence_length = len(extraction.sentences[index])
            score += ALPHA * compute_feature_score(feature_frequency, sentence_count, mention_count)
            score += (1 - ALPHA) * compute_opinion_score(opinion_frequency, sentence_length, mean_length)
        polarity = sum(triplet.polarity for triplet in triplets) / len(triplets)
        modifiers = sorted({triplet.modifier for triplet in triplets if triplet.modifier})
        edges.append(Edge(feature, opinion, negated, min(score / sentence_count, 1.0), polarity, modifiers))
    return edges


def _pad_words(text: str) -> str:
    """Pad each word with a space on both sides, so that substring matches are complete and never overlap."""
    return f" {text.replace(' ', '  ')} "
