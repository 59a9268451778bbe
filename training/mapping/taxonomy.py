"""WordNet relations between terms: synonymy and hyponymy."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from nltk.corpus import wordnet
from scipy.sparse import csr_array

from training.mapping.vocabulary import VocabularyEntry

_MAX_STEPS = 4
_DECAY = 0.8  # for each step up after the first
# WordNet keeps people and the groups that they make up in separate trees.
_GROUP_BY_MEMBER = {"worker.n.01": "staff.n.01", "administrator.n.01": "staff.n.01"}


def compute_sense_weights(term: VocabularyEntry) -> dict[Any, float]:
    """Weight each noun sense of `term` by rank and count, relative to the most frequent sense."""
    weights: dict[Any, float] = {}
    for form in (term.lemma, term.display_form):
        lemmas = wordnet.lemmas(form.replace(" ", "_"), "n")
        counts = {
            sense.synset(): (sense.count() + 1) / rank
            for rank, sense in enumerate(lemmas, 1)
            if not sense.synset().instance_hypernyms()
        }
        weights |= {synset: count / max(counts.values()) for synset, count in counts.items()}
    return weights


def is_artifact(term: VocabularyEntry) -> bool:
    weights = compute_sense_weights(term)
    return bool(weights) and max(weights, key=weights.__getitem__).lexname() == "noun.artifact"


def is_adjective(word: str) -> bool:
    return wordnet.morphy(word, "a") is not None


def build_sense_matrices(terms: Sequence[VocabularyEntry]) -> tuple[csr_array, csr_array]:
    """Build two term-by-synset matrices: each term's senses, and their hypernyms."""
    columns: dict[Any, int] = defaultdict(lambda: len(columns))
    sense_cells: dict[tuple[int, int], float] = {}
    hypernym_cells: dict[tuple[int, int], float] = defaultdict(float)
    for row, term in enumerate(terms):
        for synset, weight in compute_sense_weights(term).items():
            sense_cells[row, columns[synset]] = weight**0.5
            for ancestor, proximity in _iterate_ancestors(synset):
                cell = row, columns[ancestor]
                hypernym_cells[cell] = max(hypernym_cells[cell], weight**0.5 * proximity)

    def build_matrix(cells: dict[tuple[int, int], float]) -> csr_array:
        values = np.array(list(cells.values()), np.float32)
        return csr_array((values, tuple(np.array(list(cells)).T)), shape=(len(terms), len(columns)))

    return build_matrix(sense_cells), build_matrix(hypernym_cells)


def _iterate_ancestors(synset: Any) -> Iterator[tuple[Any, float]]:
    for ancestor, steps in sorted(synset.hypernym_distances()):
        if 0 < steps <= _MAX_STEPS:
            yield ancestor, _DECAY ** (steps - 1)
        if group := _GROUP_BY_MEMBER.get(ancestor.name()):
            yield wordnet.synset(group), 1.0
