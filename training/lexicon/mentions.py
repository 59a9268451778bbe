"""Counts of each word's positive, negative and neutral uses in labelled reviews."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from opinionflow.mining.lexicon.senses import WordKey
from opinionflow.mining.rules.parse import Parse
from training.lexicon.propagation import FloatArray
from training.lexicon.wordnet import PARTS_OF_SPEECH

POSITIVE, NEGATIVE, NEUTRAL = range(3)  # the columns of a table of uses

# The labelled texts are pre-tokenised: "didn ' t", "don 't".
NEGATIONS = {"not", "no", "never", "n't", "'t", "t", "nt", "cannot", "without", "nothing", "none", "nor"}
NEGATIONS |= {"neither", "hardly", "barely", "less", "zero"}
NEGATION_WINDOW = 4
CLAUSE_ENDS = frozenset([*",.;!?()-", "but", "and"])

# The weight, per additional word, of a span being a phrase with no single opinion word: "a short walk away".
PHRASE_WEIGHT = 0.15
_EM_ITERATIONS = 8
_SIGNS = {"positive": 1, "negative": -1, "neutral": 0}


class Mention(NamedTuple):
    """An adjective, noun, verb or adverb in a labelled text."""

    word: WordKey
    domain: str
    context: list[str]  # its sentence's lemmas
    span: Hashable | None  # id of the shortest non-neutral opinion span that contains it
    sign: int  # of that opinion, inverted if the word is negated; 0 outside any span


def read_mentions(path: Path, parser: Callable[[Sequence[str]], list[Parse]]) -> list[Mention]:
    """Read the mentions in a `<domain>.train.jsonl` file of triplets."""
    domain = path.name.partition(".")[0]
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    parses = parser([row["text"] for row in rows])
    return [
        mention
        for row_index, (row, parse) in enumerate(zip(rows, parses, strict=True))
        for mention in find_mentions(parse, row["triplets"], domain, row_index)
    ]


def find_mentions(parse: Parse, triplets: list[dict[str, Any]], domain: str, row: int) -> Iterator[Mention]:
    """Yield the mentions in one parsed text, with the opinion span of `triplets` that contains each."""
    signs = {
        tuple(triplet["opinion"]): sign for triplet in triplets if (sign := _SIGNS[triplet["sentiment"]])
    }
    spans = sorted(signs, key=lambda span: span[1] - span[0])
    words = [word.lower() for word in parse.words]
    for _, group in groupby(range(len(words)), parse.sentences.__getitem__):
        tokens = list(group)
        context = [parse.lemmas[index] for index in tokens]
        for index in tokens:
            if parse.pos[index] not in PARTS_OF_SPEECH or not _has_own_polarity(words, index):
                continue
            word = (parse.lemmas[index], parse.pos[index])
            if span := next(
                ((start, end) for start, end in spans if start <= parse.starts[index] < end), None
            ):
                yield Mention(
                    word,
                    domain,
                    context,
                    (domain, row, span),
                    signs[span] * _compute_negation_sign(words[:index]),
                )
            else:
                yield Mention(word, domain, context, None, 0)


def estimate_opinion_probabilities(mentions: Sequence[Mention]) -> FloatArray:
    """Return each mention's probabilities that it is a positive opinion, a negative one or none.

    A span's words share one opinion in proportion to each word's estimated opinion rate (expectation
    maximisation), so "works great" credits "great" and "easy to use" credits "easy".
    """
    words, spans = (
        _assign_ids(mention.word for mention in mentions),
        _assign_ids(mention.span for mention in mentions),
    )
    signs = np.array([mention.sign for mention in mentions])
    columns = np.where(signs > 0, POSITIVE, NEGATIVE)
    lengths = np.bincount(spans, [mention.word[1] != "ADV" for mention in mentions])
    phrase_weights = PHRASE_WEIGHT * np.maximum(lengths - 1, 0)
    weights = np.full(len(mentions), 0.1)
    for _ in range(_EM_ITERATIONS):
        shares = (signs != 0) * weights / (np.bincount(spans, weights) + phrase_weights)[spans]
        expected_counts = np.bincount(2 * words + columns, shares)[2 * words + columns]
        weights = (expected_counts + 0.05) / (np.bincount(words)[words] + 1)
    return np.column_stack([shares * (signs > 0), shares * (signs < 0), 1 - shares])


def count_uses(mentions: Sequence[Mention], probabilities: FloatArray) -> dict[WordKey, FloatArray]:
    """Sum each word's positive, negative and neutral probabilities."""
    uses: dict[WordKey, FloatArray] = defaultdict(lambda: np.zeros(3))
    for mention, shares in zip(mentions, probabilities, strict=True):
        uses[mention.word] += shares
    return dict(uses)


def _has_own_polarity(words: list[str], index: int) -> bool:
    """Return False for a negation, part of one, or a word after "too", which is always negative."""
    word = words[index]
    if word in NEGATIONS or len(word) < 2 or not word.replace("-", "").isalpha():
        return False
    before, after = words[max(index - 1, 0) : index], words[index + 1 : index + 3]
    return before != ["too"] and after != ["'", "t"] and after[:1] != ["'t"]


def _compute_negation_sign(before: list[str]) -> int:
    sign = 1
    for word in reversed(before[-NEGATION_WINDOW:]):
        if word in CLAUSE_ENDS:
            break
        if word in NEGATIONS:
            sign = -sign
    return sign


def _assign_ids(keys: Iterable[Hashable]) -> np.ndarray:
    ids: dict[Hashable, int] = {}
    return np.array([ids.setdefault(key, len(ids)) for key in keys])
