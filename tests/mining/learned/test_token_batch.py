from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.learned.token_batch import find_distinct, tokenize_batch
from opinionflow.mining.learned.tokens import find_sentence_bounds, tokenize


@given(st.lists(st.text("n't' s.-\n\t😡a1"), max_size=5))
def test_tokenize_batch_matches_tokenize(texts):
    batch = tokenize_batch(texts)
    for text, (first, last) in zip(texts, pairwise(batch.text_bounds), strict=True):
        words = [batch.forms[index] for index in batch.ids[first:last]]
        assert (words, batch.starts[first:last].tolist(), batch.ends[first:last].tolist()) == tokenize(text)
        bounds = [bound - first for bound in batch.sentence_bounds if first <= bound <= last]
        assert bounds == find_sentence_bounds(words)
    assert set(batch.text_bounds) <= set(batch.passage_bounds)


def test_find_distinct_returns_values_and_indices():
    values, indices = find_distinct(np.array([[7, 2], [2, 5]]), 9)
    assert (values.tolist(), indices.tolist()) == ([2, 5, 7], [[2, 0], [0, 1]])
