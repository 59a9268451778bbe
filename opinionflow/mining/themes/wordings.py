"""Reduce a phrase to its wording, and embed it, so that different ways of saying one thing are close."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.embeddings import embed_phrases
from opinionflow.mining.embeddings.tokenizer import split_words
from opinionflow.mining.themes.keys import REQUEST, Key
from opinionflow.mining.themes.words import (
    ABSENCE,
    CURRENCY_WORDS,
    DEPENDENT_WORDS,
    DURATION_WORDS,
    SECONDARY_WORDS,
    VAGUE_SUBJECTS,
    VAGUE_VERBS,
    VERDICT,
    get_stems,
)

Vectors = NDArray[np.float32]

GENERIC_WORDINGS = (VERDICT, ABSENCE)
DURATION_WORDING = "long time wait"  # of "45 minutes" and "two hours"
_AMOUNT_WORDING = "pay"  # of "50 euros"
_LIFETIME_WORDING = "work"  # of a duration in the topic `reliability`: "lasted two months"
_OMITTED_ACTION = re.compile(r"\b(to|able|should|could|would|please|fix|something)$")
_MINOR_STEMS = SECONDARY_WORDS | {"", *GENERIC_WORDINGS}
_VAGUE_WORDINGS = DEPENDENT_WORDS | set(GENERIC_WORDINGS)
_VAGUE_ACTIONS = _VAGUE_WORDINGS | VAGUE_SUBJECTS | VAGUE_VERBS | {DURATION_WORDING}
_QUANTIZATION_STEPS = 128


def list_wordings(keys: Sequence[Key]) -> list[str]:
    """Return the content stems of each key's phrase, a generic wording, or "" if it says nothing."""
    words_by_phrase = {phrase: split_words(phrase) for phrase in {key.phrase for key in keys}}
    stems = get_stems(set().union(*words_by_phrase.values()))
    wordings = {
        phrase: _join_stems(map(stems.__getitem__, words)) for phrase, words in words_by_phrase.items()
    }
    return [_restrict_wording(key, wordings[key.phrase]) for key in keys]


def embed_wordings(wordings: Sequence[str]) -> Vectors:
    """Embed wordings as unit rows, or zero for "". The last two axes are those of `GENERIC_WORDINGS`."""
    vectors = embed_phrases(["" if wording in GENERIC_WORDINGS else wording for wording in wordings])
    axes = np.array([(wording == VERDICT, wording == ABSENCE) for wording in wordings], np.float32)
    return quantize_vectors(np.column_stack([vectors, axes.reshape(-1, 2)]))


def quantize_vectors(vectors: Vectors) -> Vectors:
    """Scale each non-zero row to unit length, and round it to multiples of 1/128.

    Dot products are then exact in float32, so they depend on neither the batch nor the order of summation.
    """
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return np.round(vectors / lengths * _QUANTIZATION_STEPS) / _QUANTIZATION_STEPS


def _join_stems(stems: Iterable[str]) -> str:
    # Negations are dropped, since the kind has the sign: "not working" and "stopped working" are "work".
    stems = dict.fromkeys(stems)
    if main_stems := [stem for stem in stems if stem not in _MINOR_STEMS]:
        return " ".join(main_stems)
    if not DURATION_WORDS.isdisjoint(stems):
        return DURATION_WORDING
    if not CURRENCY_WORDS.isdisjoint(stems):
        return _AMOUNT_WORDING
    ranked_stems = (VERDICT, *sorted(SECONDARY_WORDS.intersection(stems)), ABSENCE)
    return next((stem for stem in ranked_stems if stem in stems), "")


def _restrict_wording(key: Key, wording: str) -> str:
    if key.kind == REQUEST:
        return _restrict_request_wording(key, wording)
    if wording == DURATION_WORDING and key.topic == "reliability" and not key.subject:
        return _LIFETIME_WORDING
    # Without a topic, a generic wording cannot be told from a bare verdict.
    if wording in _VAGUE_WORDINGS and (not key.subject or (not key.topic and wording in GENERIC_WORDINGS)):
        return ""
    return wording


def _restrict_request_wording(key: Key, wording: str) -> str:
    """Return what `key` asks to be done, `ABSENCE` if it asks for its subject, or "" if that is unknown."""
    if key.subject in VAGUE_SUBJECTS:
        return ""
    # Of a thing that does not exist yet, the phrase only asks: "please add", "wish it had".
    if key.subject and not key.is_salient:
        return ABSENCE
    if wording in ("", VERDICT):  # "should be improved"
        return ABSENCE if key.subject and not _OMITTED_ACTION.search(key.phrase) else ""
    return "" if wording in _VAGUE_ACTIONS else wording
