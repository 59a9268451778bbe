"""Detect praise that is worded as a negation: "could not have been nicer", "can't recommend it enough".

The network misclassifies many of these, because they differ from a complaint by a single word: "could have
been nicer", "can't recommend it".
"""

import re
from collections.abc import Callable

from opinionflow.mining.word_sets import parse_word_set

PRAISE_POLARITY = 1.0
_MAX_DISTANCE = 60  # characters, from an opinion to either end of a construction that overlaps it
_CONSTRUCTION = re.compile(
    r"""\b(?:could|can?)\ ?(?:not|n\ ?['’]?\ ?t)\b (?:\ (?:possibly|really))? (?:
        (?:\ have|\ of|['’]ve)? \ (?:be|been|(?:ask|hope|wish)e?d?\ for) (?:\ an?|\ any)?
        \ (?: more\ (?P<adjective>\w+) | (?P<comparative>\w+er)\b )
      | \ (?:recommend|praise|thank|compliment|rave|speak|say|do) (?:\ [\w'’]+){0,4}?
        \ (?:enough|more\ highly)\b (?!\ (?:bad|negative|terrible|horrible|awful|how|to)\b)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_POSITIVE_COMPARATIVES = parse_word_set(
    """better nicer friendlier happier kinder sweeter warmer lovelier cleaner fresher tastier easier simpler
    smoother quicker faster closer quieter comfier prettier"""
)
# An opinion without one of these lemmas in or before it needs no search.
MODALS = parse_word_set("can ca cant cannot could couldnt")


def find_negated_praise(
    text: str, span: tuple[int, int], is_positive: Callable[[str], bool]
) -> tuple[int, int] | None:
    """Return `span` extended over the negated praise that it overlaps in `text`, or None if there is none.

    Args:
        text: The cleaned text.
        span: An opinion's offsets.
        is_positive: Returns whether a lower-case adjective is positive in nearly any context.
    """
    start, end = span
    for match in _CONSTRUCTION.finditer(text, max(start - _MAX_DISTANCE, 0), end + _MAX_DISTANCE):
        adjective, comparative = match["adjective"], match["comparative"]
        if (
            match.start() < end
            and start < match.end()
            and (not adjective or is_positive(adjective.lower()))
            and (not comparative or comparative.lower() in _POSITIVE_COMPARATIVES)
        ):
            return min(start, match.start()), max(end, match.end())
    return None
