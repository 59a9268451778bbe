"""Normalization of an opinion's span into a triplet's `phrase`."""

import re
from functools import lru_cache

from opinionflow.mining.modifiers import DENIALS, IMPLICIT_NEGATIONS

_SPACED_CONTRACTION = re.compile(r" ?n ?' ?t\b| ?' ?(?:s|ve|ll|re|d|m)\b")
_PARTIAL_CONTRACTIONS = {"n't": "not", "'s": "", "'re": "", "'m": "", "'ve": "", "'ll": "will", "'d": "would"}
_WORD = re.compile(r"[\w']+")
_IMPLICIT_NEGATION_STEMS = tuple(IMPLICIT_NEGATIONS)


@lru_cache(50_000)
def normalize_phrase(span_text: str, negated: bool) -> str:
    """Normalize the case, spacing and apostrophes of an opinion's span.

    Args:
        span_text: The span of the cleaned text.
        negated: Whether the opinion is negated. If the negation is outside the span, "not" is prepended,
            so that the phrase never states the opposite of the review.
    """
    phrase = " ".join(span_text.lower().replace("’", "'").split())
    if "'" in phrase:
        phrase = _SPACED_CONTRACTION.sub(lambda match: match[0].replace(" ", ""), phrase)
        first_word, _, remainder = phrase.partition(" ")
        phrase = f"{_PARTIAL_CONTRACTIONS.get(first_word, first_word)} {remainder}".strip() or phrase
    if negated and not any(map(_is_denial, _WORD.findall(phrase))):
        return f"not {phrase}"
    return phrase


def _is_denial(word: str) -> bool:
    return word in DENIALS or word.removesuffix("s") in DENIALS or word.startswith(_IMPLICIT_NEGATION_STEMS)
