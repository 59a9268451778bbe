"""Predicates on the sampled values of a single column."""

import re

from opinionflow.sources.inference.person_names import is_business_name, is_person_name
from opinionflow.sources.inference.profile import ColumnProfile
from opinionflow.sources.inference.sentiment import compute_sentiment

_NUMBER_OR_BOOLEAN = re.compile(r"[\d\s.,:/%+-]+|true|false|yes|no", re.IGNORECASE)
_COMMON_PROSE_WORD = re.compile(
    r"\b(?:is|was|are|were|very|not|but|it|I|we|my|our|this|too|[Gg]reat|[Gg]ood|[Ll]oved?)\b"
)
_PROMPT = re.compile(r"[?:]\s*(?:\(.*\))?$|^(?:please|tell us|describe|what|how|why)\b", re.IGNORECASE)
_PERSONAL_EXPERIENCE = re.compile(
    r"\b(?:I|[Mm]y|me|[Ww]e [a-z]+ed"
    r"|(?:was|were)(?! (?:[a-z]+ly )?(?:built|made|born|[a-z]+ed (?:in|by|for))))\b"
)
# Phrases with which a business addresses a reviewer.
_REPLY_PHRASE = re.compile(
    r"thank(?:s| you)(?: so much| very much)?,?(?: \w+,?)? for (?:taking the time|staying|choosing|visiting"
    r"|dining|sharing|reaching out|letting us know|bringing this"
    r"|(?:your|the) (?:[\w-]+ ){0,2}(?:review|feedback|words|rating|comments?|stars)\b)"
    r"|\bwe(?:['’]re| are)(?: \w+)? (?:sorry|glad|delighted|thrilled|pleased|happy) "
    r"(?:to (?:hear|read|learn|know)|(?:that )?your?\b)"
    r"|\bwe(?: \w+)? (?:apologi[sz]e|appreciate your)|^we(?:['’]re| are)(?: \w+)? sorry\b"
    r"|\bsorry (?:to hear|(?:for|about) (?:the|any|your) (?:inconvenience|trouble|experience))"
    r"|\b(?:please|kindly) (?:contact|email|reach out to) us\b"
    r"|\b(?:welcom(?:e|ing)|see(?:ing)?) you (?:back|again)\b"
    r"|^(?:dear|hi|hello) (?!sir|madam|team|all\b)[\w. ]{1,30}[,!]\s+"
    r"(?:(?:many )?thank(?:s| you) for|sorry|we(?:['’]re| are) )"
    r"|\bwe(?:['’]ll| will| have|['’]ve)? (?:\w+ )?(?:share|pass|forward)\w* (?:on )?your\b"
    r"|\bglad (?:that )?you (?:enjoyed|liked|loved|had)\b"
    r"|^(?:thank you|thanks|sorry)\b[^.!]{0,20}[.!,] our (?:\w+ )?(?:team|staff|manager)\b",
    re.IGNORECASE,
)


def contains_words(column: ColumnProfile) -> bool:
    """Return whether over 10% of the values are text. `likes` or `reviews` can be a count or a flag."""
    return column.compute_match_fraction(_NUMBER_OR_BOOLEAN.fullmatch) < 0.9


def contains_single_words(column: ColumnProfile) -> bool:
    """Return whether over 90% of the values have no space, as in a column of categories."""
    return column.compute_match_fraction(lambda value: " " in value) < 0.1


def is_prose(value: str) -> bool:
    """Return whether `value` has three or more words, including a common one."""
    return value.count(" ") > 1 and bool(_COMMON_PROSE_WORD.search(value))


def contains_prose(column: ColumnProfile) -> bool:
    """Return whether at least 30% of the values are prose."""
    return column.compute_match_fraction(is_prose) >= 0.3


def contains_questions(column: ColumnProfile) -> bool:
    """Return whether nearly all values are questions, such as the prompts of a review form."""
    return column.compute_match_fraction(lambda value: value.endswith("?")) >= 0.9


def contains_personal_experience(column: ColumnProfile) -> bool:
    """Return whether 30% of the values use the first person or the past tense, unlike a catalogue."""
    return column.compute_match_fraction(_PERSONAL_EXPERIENCE.search) >= 0.3


def contains_replies(column: ColumnProfile, threshold: float = 0.5) -> bool:
    """Return whether the fraction of values that are a business's replies to reviews exceeds `threshold`."""
    return column.compute_match_fraction(_REPLY_PHRASE.search, max_count=15) > threshold


def contains_person_names(column: ColumnProfile) -> bool:
    """Return whether at least 30% of the values are evidently names of people."""
    return column.compute_match_fraction(is_person_name) >= 0.3


def contains_business_names(column: ColumnProfile) -> bool:
    """Return whether at least 30% of the values are evidently names of businesses."""
    return column.compute_match_fraction(is_business_name) >= 0.3


def contains_opinions(column: ColumnProfile) -> bool:
    """Return whether at least half of the values have an opinion word, as review titles do."""
    return column.compute_match_fraction(compute_sentiment, max_count=30) >= 0.5


def is_prose_header(column: ColumnProfile) -> bool:
    """Return whether the column's name looks like a review, as it does in a file without a header."""
    return is_prose(column.name) and len(column.name) > 15 and not _PROMPT.search(column.name)
