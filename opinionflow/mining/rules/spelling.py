"""Normalize informal spelling that a parser trained on edited prose would misparse."""

import re
from functools import cache
from importlib import resources

from opinionflow.mining.cleaning.stop_words import STOP_WORDS

_MALFORMED_CONTRACTION = re.compile(r"(?: ['’] ?|['’] |[`´])(s|t|d|m|ll|re|ve)\b(?![-'])", re.IGNORECASE)
_UPPERCASE_SEQUENCE = re.compile(r"[A-Z](?<![A-Z]{2})[A-Z]++(?![a-z])(?:[ ,&'’-]{1,3}[A-Z]++(?![a-z]))*+")
_SENTENCE = re.compile(r"[^.!?\n]+")
_PROSE_WORD = re.compile(r" (?:(?!with|from|near)[a-z]{4}|(?:is|was|are|had|has)\b)")
_CAPITALIZED_SEQUENCE = re.compile(r" [A-Z][a-z]++(?: [A-Z][a-z]++)*+")
_MAX_ACRONYM_LENGTH = 3


def normalize_spelling(text: str) -> str:
    """Repair contractions ("didn ' t") and lowercase common words, which would be tagged as proper nouns.

    The result has the same length as `text`, so offsets remain valid.
    """
    text = _MALFORMED_CONTRACTION.sub(lambda match: f"'{match[1]}".ljust(len(match[0])), text)
    text = _UPPERCASE_SEQUENCE.sub(_lowercase_unless_acronym, text)
    return _SENTENCE.sub(_lowercase_common_words, text)


def is_common_word(word: str) -> bool:
    """Return whether the dictionary lists `word` in lower case, and so not only as a proper noun."""
    return word.lower() in _load_case_sensitive_dictionary()


@cache
def _load_case_sensitive_dictionary() -> frozenset[str]:
    path = resources.files("opinionflow.mining.cleaning").joinpath("data/english-words.txt")
    return frozenset(path.read_text(encoding="ascii").split())


def _lowercase_unless_acronym(match: re.Match[str]) -> str:
    words = match[0]
    is_acronym = len(words) <= _MAX_ACRONYM_LENGTH and (words == "US" or not is_common_word(words))
    return words if is_acronym else words.lower()


def _lowercase_common_words(match: re.Match[str]) -> str:
    """Lowercase all common words of a title. In prose, preserve possible names such as "Central Park"."""
    sentence = match[0]
    sequences = _CAPITALIZED_SEQUENCE.findall(sentence, 1)
    if not sequences:
        return sentence
    is_title = 2 * len(_PROSE_WORD.findall(sentence)) < sum(sequence.count(" ") for sequence in sequences)

    def lowercase_sequence(sequence: re.Match[str]) -> str:
        words = sequence[0].split()
        if is_title:
            return "".join(f" {word.lower() if is_common_word(word) else word}" for word in words)
        # After a missing full stop, a capitalized stop word ("The") is the only marker of a new sentence.
        if len(words) != 1 or words[0].lower() in STOP_WORDS or words[0] in _load_case_sensitive_dictionary():
            return sequence[0]
        return sequence[0].lower() if is_common_word(words[0]) else sequence[0]

    return sentence[0] + _CAPITALIZED_SEQUENCE.sub(lowercase_sequence, sentence[1:])
