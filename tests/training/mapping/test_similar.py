import numpy as np
import pytest
from scipy.sparse import csr_array

from training.mapping import similar
from training.mapping.evidence import TermEvidence
from training.mapping.vocabulary import VocabularyEntry

WORDS = ["room", "bedroom", "bathroom", "breakfast room", "pool"]
TERMS = [VocabularyEntry(word, (word,), word) for word in WORDS]
COSINES = np.array([1, 0.8, 0.8, 0.1, 0.3])  # with "room"
EVIDENCE = TermEvidence(
    vectors=np.column_stack([COSINES, np.diag(np.sqrt(1 - COSINES**2))]),
    senses=csr_array(np.diag([1.0, 1, 1, 0, 1])),
    hypernyms=csr_array(([1.0, 1.0], ([1, 2], [0, 0])), shape=(5, 5)),
    context_pmi=csr_array((5, 5)),
    context_confidence=np.zeros(5),
    coordination_rates=csr_array((5, 5)),
    possessive_rate=np.array([0.3, 0.1, 0, 0, 0]),
    max_possessive_rate=np.array([0.3, 0.1, 0.03, 0.01, 0.01]),
)
WEIGHTS = dict.fromkeys(["synonym", "interaction", "context", "confidence", "coordination"], 0) | {
    "cosine": 5,
    "hyponym": 3,
    "bias": -5,
}


def test_hyponym_maps_to_word_unless_possessive_use_differs(monkeypatch):
    monkeypatch.setattr(similar, "is_adjective", lambda word: False)
    table = similar.build_similar_table(EVIDENCE, TERMS, WEIGHTS)
    assert table == {"room": {"bedroom": pytest.approx(5 * 0.8 + 3 - 5), "breakfastroom": -1}}


def test_fit_weights_finds_discriminative_feature():
    labels = {("bedroom", "room"): True, ("room", "bedroom"): False, ("unknown", "room"): True}
    weights = similar.fit_weights(EVIDENCE, TERMS, labels)
    assert weights["hyponym"] > 1
    assert weights["bias"] < -1
    assert weights["context"] == 0
