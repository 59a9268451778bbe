"""The noise filter for empty, unreadable and non-English text, and fingerprints for deduplication."""

import hashlib
import re
import unicodedata

import regex

from opinionflow.mining.cleaning import language

# Below this many UTF-8 bytes of letters and digits, two authors may write the same text independently.
SHORT_TEXT_BYTES = 35

# "O.K.", "A-M-A-Z-I-N-G"
_SPELLED_OUT_WORD = re.compile(r"\b[A-Za-z]([-. ])[A-Za-z]\b(?:\1[A-Za-z]\b)*+")


def get_reject_reason(text: str) -> str | None:
    """Return "empty", "unreadable" or "not_english" if the cleaned `text` is rejected, otherwise None."""
    if not text.strip():
        return "empty"
    if language.has_english_prefix(text):
        return None
    words = language.tokenize_words(_SPELLED_OUT_WORD.sub(lambda match: match[0][::2], text))
    if not words:  # A few question marks are punctuation: "👎??"
        return "unreadable" if "???" in text or "\ufffd" in text else "empty"
    if _is_mostly_placeholders(text, words) or _is_gibberish(words):
        return "unreadable"
    if language.is_foreign(words):
        return "not_english"
    return "unreadable" if language.has_few_dictionary_words(words) else None


def get_reject_detail(text: str, reason: str) -> str | None:
    """Return the `detail` of the cleaned `text`, which was rejected for `reason`, or None if it has none."""
    if reason == "not_english":
        return language.detect_language(language.tokenize_words(text))
    return "no words" if reason == "empty" and text.strip() else None


# The placeholders that a codec substitutes for characters that it cannot encode or decode.
_PLACEHOLDER = re.compile(r"[?\ufffd]")
_QUESTION = re.compile(r"\b([A-Za-z]++)[ !.]{0,3}\?++")


def _is_mostly_placeholders(text: str, words: list[str]) -> bool:
    """Return whether `text` has more encoding placeholders than `words` has letters."""
    placeholder_count = len(_PLACEHOLDER.findall(text))
    if not _PLACEHOLDER.match(text):  # The question marks of "Why??????" are not placeholders.
        dictionary = language.load_dictionary()
        questions = (match for match in _QUESTION.finditer(text) if match[1].lower() in dictionary)
        placeholder_count -= sum(match[0].count("?") for match in questions)
    return placeholder_count > sum(map(len, words))


# Adjacent keyboard keys, five consecutive consonants, or one repeated syllable.
_GIBBERISH = re.compile(
    r"asdf|sdfg|dfgh|fghj|hjkl|qwer|uiop|zxcv|abcd|[b-df-hj-np-tv-xz]{5}|\A(.{1,4})\1{2,}\Z"
)
_REPEATED_CHARACTER = re.compile(r"(.)\1+")
_CONSONANT_CLUSTER = re.compile(r"t?sch|ch|ck|[dgst]h|[cprs]z")


def _is_gibberish(words: list[str]) -> bool:
    """Return whether most letters are in unpronounceable words, which "Grrrreat" and "schlecht" are not."""
    dictionary = language.load_dictionary()
    if sum(dictionary.get(word, False) for word in words) >= 3:
        return False
    gibberish_words = (
        word for word in words if word.isascii() and word not in dictionary and _is_unpronounceable(word)
    )
    return sum(map(len, gibberish_words)) > 0.5 * sum(map(len, words))


def _is_unpronounceable(word: str) -> bool:
    if len(set(word)) > 1:
        word = _CONSONANT_CLUSTER.sub("c", _REPEATED_CHARACTER.sub(r"\1", word))
    return _GIBBERISH.search(word) is not None


def compute_fingerprint(text: str) -> bytes:
    """Return a 16-byte hash of `text` that ignores case, whitespace and punctuation."""
    return hashlib.blake2b(_normalize_text(text), digest_size=16).digest()


def is_short(text: str) -> bool:
    """Return whether `text` is too short for an equal text to count as a duplicate or a copy."""
    return len(_normalize_text(text)) < SHORT_TEXT_BYTES


# Unicode normalization is quadratic in the length of a sequence of combining marks.
_LONG_COMBINING_SEQUENCE = regex.compile(r"\p{M}{9,}")
_NON_ASCII_SYMBOL = re.compile(r"[^\x00-\x7f](?<!\w)")
_ASCII_SYMBOLS = bytes(byte for byte in range(128) if not chr(byte).isalnum())


def _normalize_text(text: str) -> bytes:
    """Return the case-folded letters and digits of `text`, encoded as UTF-8."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _LONG_COMBINING_SEQUENCE.sub("", text.casefold()))
        text = _NON_ASCII_SYMBOL.sub("", text)
    return text.lower().encode().translate(None, _ASCII_SYMBOLS)
