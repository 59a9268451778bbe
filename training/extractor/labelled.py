"""Labelled sets to training examples."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from opinionflow.errors import InputError
from training.extractor.augmentation import is_separator
from training.extractor.corpus import Corpus, Indices
from training.extractor.datasets import LabelledSet
from training.extractor.exclusion import ExclusionIndex
from training.extractor.passages import Passage, split_passages
from training.extractor.targets import Targets, build_pos_targets, build_triplet_targets

# How many times an epoch shows a passage, on average.
SAMPLING_RATES = {"default": 1.0, "dmaste": 0.75, "semeval": 1.0, "oats": 0.5}
OTHER_SAMPLING_RATE = 0.2
UNPUNCTUATED_SAMPLING_RATE = 0.1


class LabelledExamples(NamedTuple):
    corpus: Corpus
    targets: Targets
    sampling_rates: NDArray[np.float64]  # the probability that an epoch shows each passage

    def extend(self, other: Self) -> Self:
        """Return these examples followed by `other`."""
        return type(self)(
            Corpus.concatenate([self.corpus, other.corpus]),
            Targets.concatenate([self.targets, other.targets]),
            np.concatenate([self.sampling_rates, other.sampling_rates]),
        )

    def sample_indices(self, rng: np.random.Generator) -> Indices:
        """Return the passages of one epoch."""
        return np.flatnonzero(rng.random(len(self.sampling_rates)) < self.sampling_rates)


class _Example(NamedTuple):
    words: list[str]
    convention: str
    targets: Targets
    sampling_rate: float


def build_examples(sets: Iterable[LabelledSet], exclusions: ExclusionIndex) -> LabelledExamples:
    """Return the passages of `sets` that are not in `exclusions`.

    Raises:
        InputError: No passage is left.
    """
    examples = [example for labelled_set in sets for example in _generate_examples(labelled_set, exclusions)]
    if not examples:
        raise InputError("No labelled passage is left to train on: each is empty or also in a dev set.")
    return LabelledExamples(
        Corpus.from_passages((example.words, example.convention) for example in examples),
        Targets.concatenate([example.targets for example in examples]),
        np.array([example.sampling_rate for example in examples]),
    )


def _generate_examples(labelled_set: LabelledSet, exclusions: ExclusionIndex) -> Iterator[_Example]:
    convention = labelled_set.convention
    rate = SAMPLING_RATES.get(convention, OTHER_SAMPLING_RATE)
    for row in labelled_set.rows:
        for passage in split_passages(row["text"]):
            if passage.words in exclusions:
                continue
            if "triplets" not in row:
                yield _Example(
                    passage.words, convention, build_pos_targets(row, passage), OTHER_SAMPLING_RATE
                )
                continue
            yield _Example(passage.words, convention, build_triplet_targets(row, passage), rate)
            if convention == "default" and (stripped := _remove_punctuation(passage)).words:
                targets = build_triplet_targets(row, stripped)
                yield _Example(stripped.words, convention, targets, UNPUNCTUATED_SAMPLING_RATE)


def _remove_punctuation(passage: Passage) -> Passage:
    indices = [index for index, word in enumerate(passage.words) if not is_separator(word)]
    return Passage(
        [passage.words[index].lower() for index in indices],
        [passage.starts[index] for index in indices],
        [passage.ends[index] for index in indices],
    )
