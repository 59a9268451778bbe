"""Estimation of word polarities from the random walk, labels, ratings and word vectors."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from opinionflow.mining.lexicon.senses import WordKey
from training.lexicon.mentions import NEGATIVE, NEUTRAL, POSITIVE
from training.lexicon.propagation import FloatArray
from training.lexicon.synset_graph import SynsetGraph, run_random_walk
from training.lexicon.wordnet import PARTS_OF_SPEECH

FOLDS = 4
# Weights of the walk balance and the rating bias in the logit of a word being positive.
WALK_WEIGHT = 2.0
RATING_BIAS_WEIGHT = 2.5
# Pseudo-counts: the weight of the prior estimate, in labelled uses.
SIGN_PRIOR = 3
RATE_PRIOR = 6
# Below this logit, any mention is a complaint ("mildew"), although labels often mark it as a feature.
NEGATIVE_LOGIT_THRESHOLD = -4.0
MIN_NEGATIVE_RATE = 0.25
# The neutral band of P(positive opinion) - P(negative opinion). Most reviews are positive, so many
# neutral words skew positive, especially nouns: "a king bed".
BANDS = {"ADJ": (-0.12, 0.18), "NOUN": (-0.12, 0.3), "VERB": (-0.15, 0.15), "ADV": (-0.15, 0.2)}
# A word missing from WordNet is often a neutral participle ("removed") or a tagging error.
UNLISTED_BAND = (-0.25, 0.35)
MIN_STRENGTH = 0.35
# The weight of a word's own rating bias in its strength, per corpus that contains it.
OWN_RATING_BIAS_WEIGHT = 0.18
LOGIT_STRENGTH_WEIGHT = 0.25


class WordEvidence(NamedTuple):
    """The evidence for each word, one row per word."""

    words: list[WordKey]
    uses: FloatArray  # counts of positive, negative and neutral labels
    rating_bias: FloatArray
    rating_bias_weight: FloatArray
    vectors: FloatArray


class PolarityEstimate(NamedTuple):
    """A row for each word. The columns are POSITIVE, NEGATIVE and NEUTRAL."""

    default_class: NDArray[np.intp]  # column index of the most frequent sense
    polarities: FloatArray
    shares: FloatArray  # each column's share of the word's uses
    balance: FloatArray  # per graph node; above 0 if more positive than the median word


def estimate_polarities(graph: SynsetGraph, evidence: WordEvidence) -> PolarityEstimate:
    """Estimate each word's opinion rate and sign: a prior from similar words, updated by its labels."""
    uses = evidence.uses
    total, opinions = uses.sum(axis=1), uses[:, POSITIVE] + uses[:, NEGATIVE]
    sign = (uses[:, POSITIVE] - uses[:, NEGATIVE]) / np.maximum(opinions, 1e-9)
    # Confidence in the labelled sign grows with the count and the share of opinion uses.
    confidence = opinions / (opinions + 1) * np.minimum(1, 4 * opinions / np.maximum(total, 1))

    walk_result, synsets = _walk_from_labels(graph, evidence.words, sign, confidence)
    is_frequent = total > 2
    balance = _compute_balance(walk_result)
    logits = (
        WALK_WEIGHT * balance
        + RATING_BIAS_WEIGHT * evidence.rating_bias
        + _predict_vector_logits(evidence, sign, confidence, walk_result)
    )
    logits -= np.median(logits[is_frequent])  # most words are neutral

    positive = _compute_posterior_mean(uses[:, POSITIVE], opinions, special.expit(logits), SIGN_PRIOR)
    is_strongly_negative = logits + RATING_BIAS_WEIGHT * evidence.rating_bias < NEGATIVE_LOGIT_THRESHOLD
    expected = np.maximum(
        _predict_opinion_rate(evidence, logits, walk_result), MIN_NEGATIVE_RATE * is_strongly_negative
    )
    rate = _compute_posterior_mean(opinions, total, expected, RATE_PRIOR)
    shares = np.column_stack([rate * positive, rate * (1 - positive), 1 - rate])

    low, high = np.array(
        [BANDS[word[1]] if word in graph.nodes else UNLISTED_BAND for word in evidence.words]
    ).T
    net = shares[:, POSITIVE] - shares[:, NEGATIVE]
    is_positive, is_negative = net > high, net < low
    polarities = np.zeros_like(shares)
    polarities[:, POSITIVE] = _compute_strength(evidence, is_positive, logits, 1)
    polarities[:, NEGATIVE] = -_compute_strength(evidence, is_negative, logits, -1)
    default_class = np.select([is_positive, is_negative], [POSITIVE, NEGATIVE], NEUTRAL)
    return PolarityEstimate(
        default_class, polarities, shares, _compute_balance(synsets) - np.median(balance[is_frequent])
    )


def fit_logistic(
    features: FloatArray, targets: FloatArray, weights: FloatArray, penalty: FloatArray
) -> FloatArray:
    """Fit a ridge logistic regression on targets from 0 to 1 by Newton's method; return coefficients."""
    used = weights > 0.02
    features, targets, weights = features[used], targets[used], weights[used]
    coefficients = np.zeros(features.shape[1])
    for _ in range(6):
        probabilities = special.expit(features @ coefficients)
        hessian = (features.T * (weights * probabilities * (1 - probabilities))) @ features + np.diag(penalty)
        coefficients -= np.linalg.solve(
            hessian, features.T @ (weights * (probabilities - targets)) + penalty * coefficients
        )
    return coefficients


def _walk_from_labels(
    graph: SynsetGraph, words: list[WordKey], sign: FloatArray, confidence: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Compute `pos` and `neg` of each word and each node, with labelled words as additional seeds.

    A word's scores come from the fold in which it is not a seed, so that its labels are not counted twice.
    """
    folds = np.array([zlib.crc32(lemma.encode()) % FOLDS for lemma, _ in words])
    nodes = np.array([graph.nodes.get(word, -1) for word in words])
    word_scores, node_scores = np.zeros((len(words), 2)), np.zeros((len(graph.seeds), 2))
    for fold in range(FOLDS):
        seeds = {
            words[index]: (sign[index], confidence[index])
            for index in np.flatnonzero((folds != fold) & (confidence > 0))
        }
        walk_scores = np.column_stack(run_random_walk(graph, seeds))
        is_in_fold = (folds == fold) & (nodes >= 0)
        word_scores[is_in_fold] = walk_scores[nodes[is_in_fold]]
        node_scores += walk_scores / FOLDS
    return word_scores, node_scores


def _compute_balance(walk_result: FloatArray) -> FloatArray:
    pos, neg = walk_result.T
    return (pos - neg) / (pos + neg + 0.1)


def _predict_vector_logits(
    evidence: WordEvidence, sign: FloatArray, confidence: FloatArray, walk_result: FloatArray
) -> FloatArray:
    """Predict the positive logit from word vectors, fitted on labels and the walk's confident words."""
    scores = walk_result[:, POSITIVE] - walk_result[:, NEGATIVE]
    is_pseudo_labelled = (abs(scores) > 0.2) & (confidence < 0.15) & (evidence.rating_bias_weight > 0)
    sign, weights = (
        np.where(is_pseudo_labelled, np.sign(scores), sign),
        np.where(is_pseudo_labelled, 0.3, 2 * confidence),
    )
    positive_weights, negative_weights = weights * (1 + sign) / 2, weights * (1 - sign) / 2
    negative_weights *= (
        positive_weights.sum() / negative_weights.sum()
    )  # Balance the classes: rare words do not share reviews' positive skew.
    penalty = np.full(evidence.vectors.shape[1], 0.3)
    return evidence.vectors @ fit_logistic(
        evidence.vectors,
        positive_weights / np.maximum(positive_weights + negative_weights, 1e-9),
        positive_weights + negative_weights,
        penalty,
    )


def _predict_opinion_rate(evidence: WordEvidence, logits: FloatArray, walk_result: FloatArray) -> FloatArray:
    """Predict each word's opinion rate from similar words."""
    classes = np.array([[pos == name for name in PARTS_OF_SPEECH] for _, pos in evidence.words], float)
    signs = np.column_stack([logits / 3, evidence.rating_bias])
    scalar_features = np.column_stack(
        [classes, classes * abs(logits[:, None]) / 3, signs.clip(0), (-signs).clip(0), np.sqrt(walk_result)]
    )
    features = np.column_stack([scalar_features, evidence.vectors])
    penalty = np.r_[np.full(scalar_features.shape[1], 0.1), np.ones(evidence.vectors.shape[1])]
    total = evidence.uses.sum(axis=1)
    rates = (evidence.uses[:, POSITIVE] + evidence.uses[:, NEGATIVE]) / np.maximum(total, 1e-9)
    return special.expit(features @ fit_logistic(features, rates, 3 * total / (total + 2), penalty))


def _compute_strength(
    evidence: WordEvidence, has_sign: NDArray[np.bool_], logits: FloatArray, sign: int
) -> FloatArray:
    """Compute each word's strength given `sign`, scaled to the range of the adjectives with that sign.

    Strength derives mainly from the rating bias, which is noisy and so is smoothed over similar words.
    """
    is_reference = (
        has_sign & (evidence.rating_bias_weight > 0.5) & np.array([pos == "ADJ" for _, pos in evidence.words])
    )
    vectors, rating_bias = evidence.vectors[is_reference], evidence.rating_bias[is_reference]
    ridge = vectors.T @ vectors + 2 * np.eye(vectors.shape[1])
    similar = rating_bias.mean() + evidence.vectors @ np.linalg.solve(
        ridge, vectors.T @ (rating_bias - rating_bias.mean())
    )
    smoothed = similar + OWN_RATING_BIAS_WEIGHT * evidence.rating_bias_weight * (
        evidence.rating_bias - similar
    )
    scores = sign * (
        smoothed / smoothed[is_reference].std() + LOGIT_STRENGTH_WEIGHT * logits / logits[is_reference].std()
    )
    uses = evidence.uses[is_reference, POSITIVE if sign > 0 else NEGATIVE]
    bounds = np.quantile(scores[is_reference], [0.08, 0.95], weights=uses, method="inverted_cdf")
    return np.interp(scores, bounds, [MIN_STRENGTH, 1])


def _compute_posterior_mean(
    successes: FloatArray, trials: FloatArray, prior: FloatArray, prior_trials: float
) -> FloatArray:
    return (successes + prior_trials * prior) / (trials + prior_trials)
