"""Texts to passages of tokens, cleaned and split as the job does it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from opinionflow.mining.cleaning.markup import clean_text, clean_with_offsets
from opinionflow.mining.learned.tokens import find_passage_bounds, find_sentence_bounds, tokenize


class Passage(NamedTuple):
    """Parallel lists. Offsets are into the raw text."""

    words: list[str]
    starts: list[int]
    ends: list[int]


def split_words(text: str) -> list[list[str]]:
    """Return the words of each passage of the raw `text`."""
    words = tokenize(clean_text(text)).words
    return [
        words[first:last] for first, last in pairwise(find_passage_bounds(words, find_sentence_bounds(words)))
    ]


def split_passages(text: str) -> Iterator[Passage]:
    """Yield the passages of the raw `text`, with each token's offsets."""
    cleaned = clean_with_offsets(text)
    words, starts, ends = tokenize(cleaned.text)
    spans = list(map(cleaned.raw_span, starts, ends, strict=True))
    for first, last in pairwise(find_passage_bounds(words, find_sentence_bounds(words))):
        raw_starts, raw_ends = zip(*spans[first:last], strict=True)
        yield Passage(words[first:last], list(raw_starts), list(raw_ends))


def split_sentences(words: Sequence[str]) -> list[list[str]]:
    """Return the words of each sentence."""
    return [list(words[first:last]) for first, last in pairwise(find_sentence_bounds(words))]
