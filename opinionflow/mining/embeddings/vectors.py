"""Embed a phrase as the normalized sum of its token vectors, as model2vec does."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.embeddings.tokenizer import DATA_DIRECTORY, tokenize_phrase

# One record per token: an int8 `direction`, and the float32 `scale` that restores its length.
VECTORS_PATH = DATA_DIRECTORY / "vectors.npy"


def embed_phrases(phrases: Sequence[str]) -> NDArray[np.float32]:
    """Embed each phrase, independently of the others and of its case and word order.

    Args:
        phrases: Words or short phrases. Misspelt and unknown words are allowed.

    Returns:
        One unit row per phrase, so that a dot product is a cosine. The row of a phrase without Latin letters
        or digits is zero.
    """
    token_lists = [tokenize_phrase(phrase) for phrase in phrases]
    lengths = np.fromiter(map(len, token_lists), np.intp, len(token_lists))
    tokens = _load_vectors()[np.fromiter(chain.from_iterable(token_lists), np.intp)]
    token_vectors = tokens["direction"] * tokens["scale"][:, None]
    vectors = np.zeros((len(phrases), token_vectors.shape[1]), np.float32)
    vectors[lengths > 0] = np.add.reduceat(token_vectors, (lengths.cumsum() - lengths)[lengths > 0])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return vectors


@cache
def _load_vectors() -> NDArray[np.void]:
    return np.asarray(np.load(VECTORS_PATH, mmap_mode="r"))
