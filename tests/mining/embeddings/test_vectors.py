import numpy as np
import pytest

from opinionflow.mining.embeddings import embed_phrases


def compute_cosine(left, right):
    vectors = embed_phrases([left, right])
    return float(vectors[0] @ vectors[1])


def test_embed_phrases_returns_unit_rows_independent_of_batch():
    phrases = ["battery life", "zxqvbnk", "can't log in", "4g", "x" * 5000]
    vectors = embed_phrases(phrases)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors == np.vstack([embed_phrases([phrase]) for phrase in phrases])).all()


def test_embed_phrases_without_words():
    assert embed_phrases([]).shape == (0, 128)
    assert not embed_phrases(["", "?!"]).any()
    assert embed_phrases(["", "room", "房间"]).any(axis=1).tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("variant", "phrase"),
    [("Café", "cafe"), ("battrey", "battery"), ("resturant staff", "restaurant staff"), ("can’t", "cant")],
)
def test_embed_phrases_ignores_spelling(variant, phrase):
    assert compute_cosine(variant, phrase) > 0.99


@pytest.mark.parametrize(
    ("phrase", "similar", "unrelated"),
    [("earphone", "headphone", "price"), ("noisy", "loud", "late"), ("unbookable", "book", "noise")],
)
def test_embed_phrases_orders_by_meaning(phrase, similar, unrelated):
    assert compute_cosine(phrase, similar) > compute_cosine(phrase, unrelated) + 0.2
