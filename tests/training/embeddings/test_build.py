import numpy as np
import pytest

from training.embeddings.__main__ import quantize_vectors, select_tokens


def test_select_tokens_keeps_frequent_words_characters_and_pieces():
    tokens = ["[UNK]", "q", "rare", "room", "hotel", "café", "##ing", "##镇", "!"]
    assert select_tokens(tokens, {"hotel": 9, "room": 5, "rare": 1}, 2) == ["hotel", "room", "q", "##ing"]


def test_quantize_vectors_preserves_direction_and_length():
    vectors = np.array([[0.01, -0.02, 0.005], [30, 10, -20]], np.float32)
    records = quantize_vectors(vectors)
    assert records["direction"] * records["scale"][:, None] == pytest.approx(vectors, rel=0.02)
