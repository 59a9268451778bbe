"""Passages as flat arrays of token ids, and their division into batches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from training.extractor.schema import CONVENTIONS

type Indices = NDArray[np.int64]
_PASSAGE_OVERHEAD = 4  # tokens that the teacher adds to each passage
_MIN_CHARGED_LENGTH = 16  # limits the row count of a batch of very short passages


@dataclass(frozen=True)
class Corpus:
    words: list[str]  # distinct surface forms, by token id; id 0 is padding
    token_ids: NDArray[np.int32]  # of all passages, concatenated
    lengths: Indices
    conventions: Indices

    @classmethod
    def from_passages(cls, passages: Iterable[tuple[Sequence[str], str]]) -> Self:
        """Build a corpus from each passage's words and convention."""
        word_ids = {"": 0}
        token_ids, lengths, conventions = [], [], []
        for words, convention in passages:
            token_ids += [word_ids.setdefault(word, len(word_ids)) for word in words]
            lengths.append(len(words))
            conventions.append(CONVENTIONS.index(convention))
        arrays = np.array(token_ids, np.int32), np.array(lengths, np.int64), np.array(conventions, np.int64)
        return cls(list(word_ids), *arrays)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join `parts` in order, and renumber their words."""
        word_ids, token_ids = {"": 0}, []
        for part in parts:
            mapping = np.array([word_ids.setdefault(word, len(word_ids)) for word in part.words], np.int32)
            token_ids.append(mapping[part.token_ids])
        lengths = np.concatenate([part.lengths for part in parts])
        conventions = np.concatenate([part.conventions for part in parts])
        return cls(list(word_ids), np.concatenate(token_ids), lengths, conventions)

    @property
    def offsets(self) -> Indices:
        """The index of each passage's first token."""
        return np.cumsum(self.lengths) - self.lengths


def plan_unpadded_batches(lengths: Indices, indices: Indices, batch_tokens: int) -> list[Indices]:
    """Split `indices` into batches of one length each, and keep their order within a length."""
    ordered = indices[np.argsort(lengths[indices].astype(np.int16), kind="stable")]
    batches = []
    for group in np.split(ordered, np.flatnonzero(np.diff(lengths[ordered])) + 1):
        if len(group):
            token_count = len(group) * max(lengths[group[0]], _MIN_CHARGED_LENGTH)
            batches += np.array_split(group, min(-(-token_count // batch_tokens), len(group)))
    return batches


def plan_padded_batches(
    lengths: Indices, indices: Indices, batch_tokens: int, rng: np.random.Generator
) -> list[Indices]:
    """Split `indices` into batches of similar lengths. Jitter mixes the sets, at the cost of some padding."""
    ordered = indices[np.argsort(lengths[indices] * rng.uniform(0.85, 1.15, len(indices)))]
    batch_ids = np.cumsum(lengths[ordered] + _PASSAGE_OVERHEAD) // batch_tokens
    return [batch for batch in np.split(ordered, np.flatnonzero(np.diff(batch_ids)) + 1) if len(batch)]


def shuffle_batches(batches: Sequence[Indices], rng: np.random.Generator) -> list[Indices]:
    """Return `batches` in random order."""
    return [batches[index] for index in rng.permutation(len(batches))]
