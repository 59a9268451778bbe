"""The tokens of many texts as flat arrays, so that string operations run once for each distinct token."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, count, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.learned.tokens import (
    find_passage_bounds,
    find_sentence_bounds,
    split_spaced_tokens,
    strip_spaces,
)

type Indices = NDArray[np.int64]


class TokenBatch(NamedTuple):
    """Concatenated tokens. Each `bounds` array has every first token's index, followed by the token count."""

    forms: list[str]  # the tokens as written, by id
    ids: Indices
    starts: Indices  # offsets into the token's own text
    ends: Indices
    text_bounds: Indices
    sentence_bounds: Indices
    passage_bounds: Indices


def tokenize_batch(texts: Sequence[str]) -> TokenBatch:
    """Split `texts` into tokens, sentences and passages."""
    spaced_tokens = list(map(split_spaced_tokens, texts))
    text_bounds = list(accumulate(map(len, spaced_tokens), initial=0))
    ids_by_token: dict[str, int] = defaultdict(count().__next__)
    ids = np.fromiter(map(ids_by_token.__getitem__, chain.from_iterable(spaced_tokens)), np.int64)
    forms = list(map(strip_spaces, ids_by_token))

    offsets = np.append(0, np.fromiter(map(len, ids_by_token), np.int64)[ids].cumsum())
    ends = offsets[1:] - offsets[text_bounds[:-1]].repeat(np.diff(text_bounds))
    starts = ends - np.fromiter(map(len, forms), np.int64)[ids]

    all_words = np.array(forms, object)[ids].tolist()
    sentence_bounds, passage_bounds = [0], [0]
    for first, last in pairwise(text_bounds):
        words = all_words[first:last]
        bounds = find_sentence_bounds(words)
        sentence_bounds += map(first.__add__, bounds[1:])
        passage_bounds += map(first.__add__, find_passage_bounds(words, bounds)[1:])
    return TokenBatch(
        forms, ids, starts, ends, np.array(text_bounds), np.array(sentence_bounds), np.array(passage_bounds)
    )


def find_distinct(values: Indices, value_limit: int) -> tuple[Indices, Indices]:
    """Return the distinct `values`, which are below `value_limit`, and the index of each value among them."""
    indices = np.zeros(value_limit, np.int64)  # Unlike `np.unique`, this needs no sort.
    indices[values] = 1
    distinct_values = indices.nonzero()[0]
    indices[distinct_values] = np.arange(len(distinct_values))
    return distinct_values, indices[values]
