"""Extract the sentence around an opinion from a review's text."""

import re

Span = tuple[int, int]

_MAX_UNTRIMMED_CHARACTERS = 160  # a review up to this length is quoted in full
_MAX_CONTEXT_CHARACTERS = 100  # on either side of a highlight
# The character class precedes the lookbehinds, so that the regex engine can scan for it directly.
_SENTENCE_END = re.compile(
    r"[.!?\n](?:(?<=\n)|(?<!\bMr.)(?<!\bMrs.)(?<!\bMs.)(?<!\bDr.)(?<!\bSt.)[.!?]*[\"'”’)]*(?=\s|$))"
)


def extract_excerpt(text: str, opinion: Span, feature: Span | None) -> list[str]:
    """Split the sentence around `opinion` into plain and highlighted substrings.

    The page receives substrings and not offsets, because JavaScript indexes strings by UTF-16 code unit.

    Args:
        text: The review's text.
        opinion: The opinion's offsets in `text`.
        feature: The feature's offsets in `text`, or None if the feature is implicit.

    Returns:
        `[text, feature, text, opinion, text]`. If the opinion precedes the feature, items 1 and 2 are empty
        and `[feature, text]` is appended, so that a feature has index 1 or 5 and the opinion has index 3.
    """
    if feature is None or (feature[0] < opinion[1] and opinion[0] < feature[1]):
        feature = opinion[0], opinion[0]  # the feature is implicit, or overlaps the opinion
    (start, first_end), (second_start, end) = sorted((feature, opinion))
    prefix, infix, suffix = text[:start], text[first_end:second_start], text[end:]
    if len(text) > _MAX_UNTRIMMED_CHARACTERS:
        prefix, suffix = _trim_prefix(prefix), _trim_suffix(suffix)
    if len(infix) > 2 * _MAX_CONTEXT_CHARACTERS:
        infix = f"{_take_first_words(infix)} … {_take_last_words(infix)}"
    if feature < opinion:
        return [prefix, text[slice(*feature)], infix, text[slice(*opinion)], suffix]
    return [prefix, "", "", text[slice(*opinion)], infix, text[slice(*feature)], suffix]


def _trim_prefix(prefix: str) -> str:
    context = prefix[-_MAX_CONTEXT_CHARACTERS:]
    # A period adjacent to the highlight is inside a word, as in "booking.com".
    sentence_ends = [
        match.end()
        for match in _SENTENCE_END.finditer(context)
        if match.end() < len(context) or match[0] == "\n"
    ]
    if sentence_ends:
        return context[sentence_ends[-1] :].lstrip()
    return prefix if len(prefix) <= _MAX_CONTEXT_CHARACTERS else f"… {_take_last_words(prefix)}"


def _trim_suffix(suffix: str) -> str:
    match = _SENTENCE_END.search(suffix[: _MAX_CONTEXT_CHARACTERS + 1])
    if match and match.end() <= _MAX_CONTEXT_CHARACTERS:
        return suffix[: match.end()].rstrip()
    return suffix if len(suffix) <= _MAX_CONTEXT_CHARACTERS else f"{_take_first_words(suffix)} …"


def _take_first_words(text: str) -> str:
    return text[:_MAX_CONTEXT_CHARACTERS].rsplit(" ", 1)[0]


def _take_last_words(text: str) -> str:
    return text[-_MAX_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
