"""Normalize spelling variants of a term to one lookup key."""

import re
import unicodedata

_IGNORED_CHARACTERS = re.compile(r"[\s\-‐–_/.,;:\"'’\u0300-\u036f]+")
_SINGULARIZATION_RULES = [
    (re.compile(plural + "$"), singular)
    for plural, singular in [
        ("(?<!s)s", ""),
        ("([sxzho])es", r"\1"),
        ("ies", "y"),
        ("ves", "f"),
        ("ives", "ife"),
        ("men", "man"),
        ("children", "child"),
        ("feet", "foot"),
        ("teeth", "tooth"),
        ("mice", "mouse"),
    ]
]
_PREPOSITION = re.compile(r" (?:of|for|to) (?:the )?")
_MAX_COMPOUND_WORDS = 6  # counted from the head
_PLURAL_SUFFIXES = ("s", "men", "children", "feet", "teeth", "mice")


def normalize_term(term: str) -> str:
    """Return `term` in lower case without accents or separators: "wifi" for "Wi-Fi" and "wi fi"."""
    if term.isalpha() and term.isascii():
        return term.lower()
    return _IGNORED_CHARACTERS.sub("", unicodedata.normalize("NFKD", term).lower())


def list_candidate_keys(term: str) -> list[str]:
    """Return the key of `term`, followed by its possible singular forms. An invalid form matches nothing."""
    key = normalize_term(term)
    if not key.endswith(_PLURAL_SUFFIXES):
        return [key]
    singulars = (
        plural.sub(singular, key) for plural, singular in _SINGULARIZATION_RULES if plural.search(key)
    )
    return [key, *singulars]


def split_compound(term: str) -> list[str]:
    """Split `term` into words, head last: "quality of food" becomes ["food", "quality"]."""
    head, *modifier = _PREPOSITION.split(term, maxsplit=1)
    return " ".join([*modifier, head]).split()[-_MAX_COMPOUND_WORDS:]


def list_term_keys(term: str) -> list[str]:
    """Return the candidate keys of `term` with its head last, as `split_compound` orders its words."""
    return list_candidate_keys("".join(split_compound(term)))
