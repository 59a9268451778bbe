"""Variants of passages. An edit can change the meaning, so the teacher labels them afresh."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from opinionflow.mining.learned.tokens import PASSAGE_TOKENS
from training.extractor.datasets import Row
from training.extractor.exclusion import ExclusionIndex
from training.extractor.passages import split_passages, split_sentences
from training.extractor.targets import find_token_slice

UNPUNCTUATED_SHARE = 0.25
NEGATED_SHARE = 0.25
SUBSTITUTED_SHARE = 0.5  # of a labelled passage's spans
_WINDOW_SIZES = (1, 1, 2, 2, 3, 4, 6)  # in sentences
_COPULAS = frozenset({"is", "was", "are", "were"})
_NEGATIONS = (
    ["not"],
    ["not"],
    ["n't"],
    ["n't"],
    ["never"],
    ["not", "very"],
    ["not", "at", "all"],
    ["hardly"],
)


def is_separator(word: str) -> bool:
    """Whether `word` is punctuation that a hurried writer omits."""
    return word[0] in ".,!?;…\n"


def perturb_passage(words: Sequence[str], rng: random.Random) -> Iterator[list[str]]:
    """Yield windows of a few sentences, some with a negation toggled, some unpunctuated in lower case."""
    sentences = split_sentences(words)
    while sentences:
        size = rng.choice(_WINDOW_SIZES)
        window, sentences = list(chain.from_iterable(sentences[:size])), sentences[size:]
        if rng.random() < NEGATED_SHARE:
            window = toggle_negation(window, rng)
        if rng.random() < UNPUNCTUATED_SHARE:
            window = [word.lower() for word in window if not is_separator(word)]
        if window:
            yield window[:PASSAGE_TOKENS]


def toggle_negation(words: list[str], rng: random.Random) -> list[str]:
    """Add a negation after a random copula, or remove the one that is there."""
    indices = [index + 1 for index, word in enumerate(words[:-1]) if word in _COPULAS]
    if not indices:
        return words
    index = rng.choice(indices)
    if words[index] in ("not", "n't", "never"):
        return words[:index] + words[index + 1 :]
    return words[:index] + rng.choice(_NEGATIONS) + words[index:]


def substitute_spans(
    rows: Sequence[Row], exclusions: ExclusionIndex, copy_count: int, rng: random.Random
) -> Iterator[list[str]]:
    """Yield `copy_count` variants of each labelled passage, with spans exchanged for others of their role."""
    templates = []
    substitutes: dict[str, list[list[str]]] = defaultdict(list)
    for row in rows:
        for passage in split_passages(row["text"]):
            if passage.words in exclusions:
                continue
            roles = {}
            for triplet in row["triplets"]:
                for head in ("feature", "opinion"):
                    if span := find_token_slice(passage, triplet[head]):
                        # Spans of one length tend to share a part of speech.
                        length = min(span.stop - span.start, 3) if head == "opinion" else 0
                        roles[span.start, span.stop] = role = f"{head} {length}"
                        substitutes[role].append(passage.words[span])
            templates.append((passage.words, sorted(roles.items(), reverse=True)))
    for original, spans in templates * copy_count:
        words, limit = list(original), len(original)
        for (start, end), role in spans:
            if end <= limit and rng.random() < SUBSTITUTED_SHARE:
                words[start:end], limit = rng.choice(substitutes[role]), start
        if spans:
            yield words[:PASSAGE_TOKENS]
