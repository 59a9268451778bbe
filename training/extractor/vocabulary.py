"""The student's words, their embedding rows and their pretrained vectors."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from opinionflow.mining.learned.tokens import normalize_word
from opinionflow.mining.learned.vocabulary import encode_word
from training.extractor.corpus import Corpus

if TYPE_CHECKING:  # fine-tuning does not need transformers, which takes seconds to import
    from training.extractor.teacher import Teacher

VOCABULARY_SIZE = 48_000
_ENCODER_WORD_BONUS = 25  # added to the count of the encoder's whole words, which serve unseen domains
_VECTOR_WIDTH = 384


def build_vocabulary(corpus: Corpus, teacher: Teacher) -> tuple[list[str], Tensor]:
    """Return the student's words, and their vectors from the embedding of `teacher`'s encoder."""
    words = select_words(corpus, list(teacher.tokenizer.get_vocab()))
    piece_ids = teacher.split_pieces([f" {word}" for word in words])
    return words, compute_word_vectors(piece_ids, teacher.encoder.get_input_embeddings().weight)


def select_words(pool: Corpus, encoder_pieces: Sequence[str]) -> list[str]:
    """Return the most frequent normalised words of `pool`, sorted."""
    counts: Counter[str] = Counter()
    for word, count in zip(pool.words[1:], np.bincount(pool.token_ids)[1:].tolist(), strict=True):
        counts[normalize_word(word)] += count
    for piece in sorted(encoder_pieces):
        word = piece.removeprefix("Ġ")  # byte-level BPE's mark for a leading space
        if word != piece and word.isascii() and word.isalpha() and word.islower():
            counts[word] += _ENCODER_WORD_BONUS
    return sorted(word for word, _ in counts.most_common(VOCABULARY_SIZE))


def compute_word_vectors(piece_ids: Sequence[list[int]], piece_vectors: Tensor) -> Tensor:
    """Return the whitened mean of each word's piece vectors, after a zero row for unknown words."""
    table = piece_vectors.detach().float().cpu().numpy()
    vectors = np.stack([table[ids].mean(0) for ids in piece_ids])
    vectors -= vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    vectors = vectors @ (axes / np.sqrt(np.maximum(variances, variances.mean() / 20)))[:, -_VECTOR_WIDTH:]
    return torch.tensor(np.pad(vectors, ((1, 0), (0, 0)))).float()


def encode_words(words: Sequence[str], vocabulary: Sequence[str]) -> NDArray[np.int64]:
    """Return each surface form's word row (0 if unknown), prefix row, suffix row and shape."""
    rows = {word: row for row, word in enumerate(vocabulary, 1)}
    return np.array([encode_word(word, rows) for word in words], np.int64)
