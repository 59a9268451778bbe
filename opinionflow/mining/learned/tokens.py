"""Split text into tokens, sentences and passages, identically in training and in extraction."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

PASSAGE_TOKENS = 96  # the network's maximum input length
_LIMIT_STEP = 3  # tokens by which the length limit is raised when passages are balanced

# Matches a token with its leading spaces, so offsets follow from the lengths of the matches. Spacing does
# not change the tokens: pre-tokenized data ("didn ' t") gives the same ones as reviews ("didn't").
_SPACED_TOKEN = re.compile(
    r"""[^\S\n]*+ (?:
      [A-Za-z]++ (?= [,.] | \ [A-Za-z] )  # a fast path for most words, which the next branches also match
    | (?i: [a-z]{2,6}(?=n\ ?['’]\ ?t\b) | n\ ?['’]\ ?t\b )
    | \d+(?:[.,:]\d+)+
    | [^\W_]+(?:[\u0300-\u036f]+[^\W_]*)*
    | ['’]\ ?(?i:s|ve|ll|re|d|m)\b
    | [.!?…]+ | -+ | \n | \S
    | \Z  # consumes trailing spaces, which would otherwise be rescanned from each position
    )""",
    re.VERBOSE,
)
_TERMINATORS = frozenset(".!?…\n")
_CLOSERS = _TERMINATORS | frozenset(")]”’")
_ANAPHORIC_PRONOUNS = frozenset({"it", "its", "they"})
_ABBREVIATIONS = frozenset({"mr", "mrs", "ms", "dr", "st", "vs", "approx", "incl"})


class Tokens(NamedTuple):
    """Parallel lists with an item for each token. A line break is a token."""

    words: list[str]
    starts: list[int]
    ends: list[int]


def tokenize(text: str) -> Tokens:
    """Return the tokens of `text`, with their offsets."""
    spaced_tokens = split_spaced_tokens(text)
    words = list(map(strip_spaces, spaced_tokens))
    ends = list(accumulate(map(len, spaced_tokens)))
    return Tokens(words, [end - len(word) for word, end in zip(words, ends, strict=True)], ends)


def split_spaced_tokens(text: str) -> list[str]:
    """Return the tokens of `text`, each with the spaces that precede it."""
    spaced_tokens = _SPACED_TOKEN.findall(text)
    while spaced_tokens and not strip_spaces(spaced_tokens[-1]):
        spaced_tokens.pop()
    return spaced_tokens


def strip_spaces(spaced_token: str) -> str:
    """Return the token in an item of `split_spaced_tokens`."""
    return "\n" if spaced_token.endswith("\n") else spaced_token.lstrip()


def normalize_word(word: str) -> str:
    """Return `word` in lower case, without spaces and with a straight apostrophe."""
    return word.lower().replace(" ", "").replace("’", "'")


def find_sentence_bounds(words: Sequence[str]) -> list[int]:
    """Return the index of each sentence's first token, followed by the token count."""
    bounds, token_count = [0], len(words)
    for index in [index for index, word in enumerate(words) if word[0] in _TERMINATORS]:
        if index < bounds[-1] or _ends_abbreviation(words, index):
            continue
        end = index + 1
        while end < token_count and words[end][0] in _CLOSERS:
            end += 1
        bounds.append(end)
    return bounds if bounds[-1] == token_count else [*bounds, token_count]


def find_passage_bounds(words: Sequence[str], sentence_bounds: Sequence[int]) -> list[int]:
    """Group sentences into the fewest passages, of similar lengths so that each has context.

    Returns:
        The index of each passage's first token, followed by the token count.
    """
    token_count = len(words)
    if token_count <= PASSAGE_TOKENS:
        return [0, token_count] if token_count else [0]
    split_points = _find_split_points(words, sentence_bounds)
    bounds = _pack_greedily(split_points, PASSAGE_TOKENS)
    max_segment_length = max(end - start for start, end in pairwise(split_points))
    min_limit = max(max_segment_length, token_count // (len(bounds) - 1) + _LIMIT_STEP)
    for limit in range(min_limit, PASSAGE_TOKENS, _LIMIT_STEP):
        if len(balanced_bounds := _pack_greedily(split_points, limit)) == len(bounds):
            return balanced_bounds
    return bounds


def _ends_abbreviation(words: Sequence[str], index: int) -> bool:
    if words[index] != "." or not 0 < index < len(words) - 1:
        return False
    before, after = words[index - 1], words[index + 1]
    # "5 p.m. on" and "U.S.", but not "5 p.m. The"
    is_initial = len(before) == 1 and before.isalpha() and not (len(after) > 1 and after[0].isupper())
    return is_initial or before.lower() in _ABBREVIATIONS


def _find_split_points(words: Sequence[str], sentence_bounds: Sequence[int]) -> list[int]:
    """Return the indices at which a passage may start or end. Only an overlong sentence is split."""
    split_points: list[int] = []
    for start, end in pairwise(sentence_bounds):
        # "It was spotless" stays with the sentence that has the antecedent.
        is_anaphoric = not _ANAPHORIC_PRONOUNS.isdisjoint(map(str.lower, words[start : start + 2]))
        if is_anaphoric and split_points and end - split_points[-1] <= PASSAGE_TOKENS:
            continue
        split_points.append(start)
        if end - start > PASSAGE_TOKENS:
            part_count = -(-(end - start) // PASSAGE_TOKENS)
            split_points += [start + (end - start) * part // part_count for part in range(1, part_count)]
    return [*split_points, len(words)]


def _pack_greedily(split_points: Sequence[int], limit: int) -> list[int]:
    bounds = [0]
    while bounds[-1] < split_points[-1]:
        bounds.append(split_points[bisect_right(split_points, bounds[-1] + limit) - 1])
    return bounds
