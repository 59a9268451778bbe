"""Split phrases into the tokens of the packaged vocabulary."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_lowercase

DATA_DIRECTORY = Path(__file__).parent / "data"
# One token per line: words by descending frequency in reviews, then the word pieces.
VOCABULARY_PATH = DATA_DIRECTORY / "vocabulary.txt"
PIECE_PREFIX = "##"  # marks a token that continues a word

_WORD = re.compile(r"[a-z0-9]{1,30}")  # the length limit bounds the cost of `_tokenize_word`
_IGNORED_CHARACTERS = re.compile(r"['’\u0300-\u036f]")
_CORRECTABLE_WORD = re.compile(r"[a-z]{5,30}")  # a shorter word is within one edit of too many others


def split_words(phrase: str) -> list[str]:
    """Return the lower-case ASCII words of `phrase`, without accents or apostrophes."""
    return _WORD.findall(_IGNORED_CHARACTERS.sub("", unicodedata.normalize("NFKD", phrase).lower()))


def tokenize_phrase(phrase: str) -> list[int]:
    """Return the vocabulary indices of the tokens of `phrase`, which are empty if it has no word."""
    return [token_id for word in split_words(phrase) for token_id in _tokenize_word(word)]


@lru_cache(maxsize=100_000)
def correct_spelling(word: str) -> str:
    """Return the most frequent known word within one edit of an unknown `word`, or else `word` itself."""
    vocabulary = _load_vocabulary()
    if word in vocabulary or not _CORRECTABLE_WORD.fullmatch(word):
        return word
    return min(vocabulary.keys() & _iterate_edits(word), key=vocabulary.__getitem__, default=word)


def get_frequency_rank(word: str) -> int:
    """Return the rank of `word` by frequency in reviews of many domains. An unknown word ranks last."""
    vocabulary = _load_vocabulary()
    return vocabulary.get(word, len(vocabulary))


@lru_cache(maxsize=100_000)
def _tokenize_word(word: str) -> tuple[int, ...]:
    """Split the corrected `word` greedily into the longest tokens, as WordPiece does."""
    vocabulary, word = _load_vocabulary(), correct_spelling(word)
    token_ids: list[int] = []
    while word:  # Every single character is a token, so each pass consumes a prefix.
        prefix = PIECE_PREFIX if token_ids else ""
        length = next(length for length in range(len(word), 0, -1) if prefix + word[:length] in vocabulary)
        token_ids.append(vocabulary[prefix + word[:length]])
        word = word[length:]
    return tuple(token_ids)


def _iterate_edits(word: str) -> Iterator[str]:
    """Yield the strings at Damerau-Levenshtein distance 1. Typos seldom change the first letter."""
    for index in range(1, len(word) + 1):
        head, tail = word[:index], word[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


@cache
def _load_vocabulary() -> dict[str, int]:
    return {token: index for index, token in enumerate(VOCABULARY_PATH.read_text(encoding="ascii").split())}
