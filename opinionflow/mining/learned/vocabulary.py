"""The contents of vocabulary.json, and the network's input codes for a word."""

import re
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from opinionflow.mining.cleaning.stop_words import STOP_WORDS
from opinionflow.mining.learned.schema import DEFAULT_CONVENTION, TAG_KEYS, Tag
from opinionflow.mining.learned.tokens import normalize_word
from opinionflow.mining.word_sets import parse_word_set

FORMAT = 2
PREFIX_LENGTH, PREFIX_ROW_COUNT = 4, 4096
SUFFIX_LENGTH, SUFFIX_ROW_COUNT = 3, 2048
SHAPE_COUNT = 4
CLEAR_SENTIMENT = 0.5  # beyond this mean sentiment, a word has one sign in nearly any context
_CACHE_SIZE = 100_000
# Words that resemble an inflection of another word, which would mislead a reader: "new", "datum", "miss".
_INVARIANT_WORDS = parse_word_set(
    "news lens gas bias alias chaos canvas series christmas gps ios sms dns abs ups pos data media missing"
)
_PLURAL_SUFFIX = re.compile(r"ies$|(?<=ss|sh|ch)es$|(?<=[xz])es$|(?<=[^su])s$")


class Usage(NamedTuple):
    """Statistics of a word in the training corpus. The defaults describe a word without statistics."""

    opinion_share: float = 0.2  # of its occurrences that are in an opinion
    mean_sentiment: float = 0.0  # from -1 to 1, over those that are not negated


class Vocabulary:
    """An extractor's words, lemmas and class names.

    Attributes:
        words: The normalized words that have an embedding.
        lemmas: Maps a key of `TAG_KEYS` and a word to its lemma, where `get_regular_lemma` is wrong.
        usage: Maps a word to the fields of `Usage`.
        conventions: The names that the network's `convention` input indexes.
        topics: The names of the network's `topic` classes. Format 1 has none.
        format_version: The extractor format.
    """

    def __init__(
        self,
        words: Sequence[str],
        lemmas: Mapping[str, Mapping[str, str]],
        usage: Mapping[str, Sequence[float]],
        conventions: Sequence[str] = (DEFAULT_CONVENTION,),
        topics: Sequence[str] = (),
        format_version: int = FORMAT,
    ) -> None:
        self.words, self.lemmas, self.usage = words, lemmas, usage
        self.conventions, self.topics, self.format_version = conventions, topics, format_version
        self._rows = rows = {word: row for row, word in enumerate(words, 1)}
        self.get_codes = lru_cache(_CACHE_SIZE)(lambda word: encode_word(word, rows))

    def get_lemma(self, normalized_word: str, tag: int) -> str:
        """Return the lemma of `normalized_word` as the part of speech `tag`."""
        if normalized_word in _INVARIANT_WORDS:
            return normalized_word
        irregular_lemma = self.lemmas.get(TAG_KEYS[tag], {}).get(normalized_word)
        return irregular_lemma or get_regular_lemma(normalized_word, tag)

    def is_plural(self, normalized_word: str) -> bool:
        """Return whether `normalized_word` is the regular plural of a known word, if it is a noun."""
        if not normalized_word.endswith("s") or normalized_word in STOP_WORDS:
            return False
        singular = self.get_lemma(normalized_word, Tag.PLURAL)
        return singular != normalized_word and singular in self._rows

    def get_usage(self, normalized_word: str) -> Usage:
        """Return the statistics of `normalized_word`."""
        return Usage(*self.usage.get(normalized_word, ())[: len(Usage._fields)])  # format 1 has more

    def is_positive(self, normalized_word: str) -> bool:
        """Return whether `normalized_word` is positive in nearly any context."""
        return self.get_usage(normalized_word).mean_sentiment > CLEAR_SENTIMENT

    def dumps(self) -> str:
        """Serialize to the contents of vocabulary.json."""
        fields = {"format": self.format_version, "words": self.words, "lemmas": self.lemmas}
        fields |= {"usage": self.usage, "conventions": self.conventions, "topics": self.topics}
        return msgspec.json.encode(fields, order="sorted").decode()

    @classmethod
    def loads(cls, content: str | bytes) -> Vocabulary:
        """Parse the contents of vocabulary.json, in format 1 or 2.

        Raises:
            ValueError: `content` is not JSON, has another format, or lacks a key.
        """
        match fields := msgspec.json.decode(content):
            case {"format": version} if version not in (1, FORMAT):
                raise ValueError(f"its format is {version!r}, and this release reads formats 1 and {FORMAT}")
            case {"format": 1, "words": list(words), "lemmas": dict(lemmas), "usage": dict(usage)}:
                return cls(words, lemmas, usage, format_version=1)
            case {
                "words": list(),
                "lemmas": dict(),
                "usage": dict(),
                "conventions": list(),
                "topics": list(),
            }:
                return cls(*(fields[key] for key in ("words", "lemmas", "usage", "conventions", "topics")))
        raise ValueError('it lacks "words", "lemmas", "usage", "conventions" or "topics"')


def encode_word(word: str, rows: Mapping[str, int]) -> tuple[int, int, int, int]:
    """Return the token `word`'s embedding rows: word (0 if not in `rows`), prefix, suffix and shape."""
    key = normalize_word(word)
    shape = 3 if word[:1].isdigit() else 2 if word.isupper() and len(word) > 1 else int(word[:1].isupper())
    prefix_row = _hash_text(key[:PREFIX_LENGTH]) % PREFIX_ROW_COUNT
    return rows.get(key, 0), prefix_row, _hash_text(key[-SUFFIX_LENGTH:]) % SUFFIX_ROW_COUNT, shape


def get_regular_lemma(word: str, tag: int) -> str:
    """Return the singular of a regular plural, and any other `word` unchanged."""
    if tag != Tag.PLURAL or len(word) < 3:
        return word
    return _PLURAL_SUFFIX.sub(lambda suffix: "y" if suffix[0] == "ies" else "", word)


def _hash_text(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
