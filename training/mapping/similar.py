"""Selection of similar term pairs by logistic regression on their features."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from opinionflow.mining.mapping.normalize import normalize_term
from training.mapping.evidence import FloatArray, IndexArray, TermEvidence
from training.mapping.taxonomy import is_adjective
from training.mapping.vocabulary import VocabularyEntry

_THRESHOLD = 0.25  # log odds: a wrong feature is worse than none
_MIN_TRAINING_COSINE = 0.25  # the cosine below which pairs are not fitted, unless WordNet relates them
_MIN_CANDIDATE_COSINE = 0.4  # the cosine below which only WordNet can make a pair
_MIN_WORDNET_OVERLAP = 0.2
_PENALTY = 0.01
_BLOCK_SIZE = 250

SimilarityTable = dict[str, dict[str, float]]  # word -> term -> score


def fit_weights(
    evidence: TermEvidence, terms: Sequence[VocabularyEntry], labels: Mapping[tuple[str, str], bool]
) -> dict[str, float]:
    """Fit a weight for each feature, and a bias. Compounds mostly map like their head, so are skipped."""
    row = {form: row for row, term in enumerate(terms) for form in term.forms}
    labelled_pairs = {
        (row[term], row[word]): label
        for (term, word), label in labels.items()
        if {term, word} <= row.keys() and " " not in term
    }
    labelled_pairs = {pair: label for pair, label in labelled_pairs.items() if pair[0] != pair[1]}
    features = evidence.compute_features(*np.array(list(labelled_pairs)).T)
    is_near = (features["cosine"] > _MIN_TRAINING_COSINE) | _is_wordnet_related(features)
    inputs = np.column_stack([*features.values(), np.ones(len(labelled_pairs))])[is_near]
    targets = np.array(list(labelled_pairs.values()), float)[is_near]

    def compute_loss(weights: FloatArray) -> tuple[float, FloatArray]:
        log_odds, penalised = inputs @ weights, np.append(weights[:-1], 0)
        value = (np.logaddexp(0, log_odds) - targets * log_odds).sum() + _PENALTY * penalised @ penalised
        return value, inputs.T @ (expit(log_odds) - targets) + 2 * _PENALTY * penalised

    weights = minimize(compute_loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", tol=1e-12).x
    return dict(zip([*features, "bias"], weights.round(2).tolist(), strict=True))


def build_similar_table(
    evidence: TermEvidence, terms: Sequence[VocabularyEntry], weights: Mapping[str, float]
) -> SimilarityTable:
    """Map each word to its similar terms with their log odds, and its unrelated compounds to -1."""
    names = [normalize_term(term.lemma) for term in terms]
    table: SimilarityTable = defaultdict(dict)
    for rows, words in _iterate_candidate_pairs(evidence):
        features = evidence.compute_features(rows, words)
        log_odds = _compute_log_odds(features, weights)
        is_mismatch = evidence.has_possessive_mismatch(rows, words) & (features["hyponym"] > 0)
        for pair in np.flatnonzero((log_odds > _THRESHOLD) & ~is_mismatch):
            table[names[words[pair]]][names[rows[pair]]] = float(log_odds[pair])
    for compound, head in _find_non_compositional_compounds(evidence, terms, weights):
        table[names[head]][names[compound]] = -1
    return table


def _find_non_compositional_compounds(
    evidence: TermEvidence, terms: Sequence[VocabularyEntry], weights: Mapping[str, float]
) -> IndexArray:
    row = {normalize_term(term.lemma): row for row, term in enumerate(terms)}
    heads = {
        (compound, row[head])
        for compound, term in enumerate(terms)
        for form in term.forms
        if " " in form and (" " not in term.lemma or form == term.lemma)
        if (head := normalize_term(form.split()[-1])) in row
    }
    pairs = np.array(sorted(heads))
    compounds, words = pairs.T
    features = evidence.compute_features(compounds, words)
    # WordNet lists "hot dog" and "mini bar", but not as hyponyms of dog or bar.
    in_wordnet = evidence.senses[compounds].sum(axis=1) > 0
    idiom = in_wordnet & ~_is_wordnet_related(features) & (_compute_log_odds(features, weights) < 0)
    # "The larger room" also lacks possessives, but an adjective does not change the referent.
    is_noun_compound = np.array(
        [not is_adjective(terms[compound].lemma.split()[0]) for compound in compounds]
    )
    return pairs[
        idiom | (evidence.has_possessive_mismatch(compounds, words) & (in_wordnet | is_noun_compound))
    ]


def _compute_log_odds(features: Mapping[str, FloatArray], weights: Mapping[str, float]) -> FloatArray:
    return np.sum([weights[name] * sign for name, sign in features.items()], axis=0) + weights["bias"]


def _is_wordnet_related(features: Mapping[str, FloatArray]) -> NDArray[np.bool_]:
    return np.maximum(features["synonym"], features["hyponym"]) > _MIN_WORDNET_OVERLAP


def _iterate_candidate_pairs(evidence: TermEvidence) -> Iterator[tuple[IndexArray, IndexArray]]:
    related = evidence.senses.maximum(evidence.hypernyms)
    for start in range(0, len(evidence.vectors), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        is_near = evidence.vectors[block] @ evidence.vectors.T >= _MIN_CANDIDATE_COSINE
        is_near[(related[block] @ evidence.senses.T > _MIN_WORDNET_OVERLAP).nonzero()] = True
        rows, words = np.nonzero(is_near)
        is_distinct = rows + start != words
        yield rows[is_distinct] + start, words[is_distinct]
