"""Features that indicate whether a term maps to a word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from training.mapping.corpus import TokenCorpus
from training.mapping.taxonomy import build_sense_matrices, is_artifact
from training.mapping.vocabulary import VocabularyEntry

_CONFIDENCE_MIDPOINT = 300  # the mention count at which `context_confidence` is 0.5
_PSEUDO_COUNT = 20  # added to each rate's denominator, to shrink the rates of rare terms
_HIGH_POSSESSIVE_RATE = 0.2
_LOW_POSSESSIVE_RATE = 0.05

FloatArray = NDArray[np.floating]
IndexArray = NDArray[np.integer]


class TermEvidence(NamedTuple):
    """One row for each term. The methods take pairs, as an array of terms and an array of words."""

    vectors: FloatArray
    senses: csr_array
    hypernyms: csr_array
    context_pmi: csr_array  # of unit length
    context_confidence: FloatArray  # from 0 to 1
    coordination_rates: csr_array  # each other term's share of its "and" and "or" coordinations
    possessive_rate: FloatArray  # lower bound on the rate of "my" or "our" against "the"
    max_possessive_rate: FloatArray  # upper bound

    def compute_features(self, terms: IndexArray, words: IndexArray) -> dict[str, FloatArray]:
        cosine = np.einsum("ij,ij->i", self.vectors[terms], self.vectors[words])
        synonym, hyponym = (
            _compute_overlap(side[terms], self.senses[words]) for side in (self.senses, self.hypernyms)
        )
        return {
            "cosine": cosine,
            "synonym": synonym,
            "hyponym": hyponym,
            "interaction": cosine
            * np.maximum(synonym, hyponym),  # The encoder and WordNet are partly redundant.
            "context": self.context_pmi[terms].multiply(self.context_pmi[words]).sum(axis=1),
            "confidence": np.minimum(self.context_confidence[terms], self.context_confidence[words]),
            # Coordinated terms ("breakfast and lunch") are distinct, however similar.
            "coordination": np.maximum(
                self.coordination_rates[terms, words], self.coordination_rates[words, terms]
            ),
        }

    def has_possessive_mismatch(self, terms: IndexArray, words: IndexArray) -> NDArray[np.bool_]:
        """Detect differing possessive use: "our room" and "our double room", but "the bathroom"."""
        return (self.possessive_rate[words] >= _HIGH_POSSESSIVE_RATE) & (
            self.max_possessive_rate[terms] <= _LOW_POSSESSIVE_RATE
        )


def collect_evidence(
    corpus: TokenCorpus, terms: Sequence[VocabularyEntry], vectors: FloatArray
) -> TermEvidence:
    starting, ending = corpus.find_mentions(
        {form: row for row, term in enumerate(terms) for form in term.forms}
    )
    context_pmi, mention_counts = corpus.compute_context_pmi(starting, ending, len(terms))
    coordination_rates = corpus.count_coordinations(starting, ending, len(terms))
    possessive_counts, definite_counts = (
        corpus.count_mentions_after(words, starting, len(terms)) for words in (["my", "our"], ["the"])
    )
    return TermEvidence(
        vectors,
        *build_sense_matrices(terms),
        context_pmi=_divide_rows(context_pmi, np.sqrt(context_pmi.power(2).sum(axis=1)).clip(1e-9)),
        context_confidence=mention_counts / (mention_counts + _CONFIDENCE_MIDPOINT),
        coordination_rates=_divide_rows(coordination_rates, coordination_rates.sum(axis=1) + _PSEUDO_COUNT),
        # Artifacts only: "to my taste" does not distinguish taste from flavour.
        possessive_rate=possessive_counts
        / (possessive_counts + definite_counts + _PSEUDO_COUNT)
        * [is_artifact(term) for term in terms],
        max_possessive_rate=(possessive_counts + 1) / (possessive_counts + definite_counts + 1),
    )


def _compute_overlap(left: csr_array, right: csr_array) -> FloatArray:
    return left.multiply(right).max(axis=1).toarray()


def _divide_rows(matrix: csr_array, divisors: FloatArray) -> csr_array:
    return csr_array(diags_array(1 / divisors) @ matrix)
