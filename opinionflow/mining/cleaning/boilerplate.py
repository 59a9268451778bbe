"""Remove text that a review site added: labels, links, and the second language of a translation."""

import re
from collections.abc import Iterator

from opinionflow.mining.cleaning import language
from opinionflow.mining.cleaning.edits import Edit

_TRANSLATION_MARKER = "(Translated by Google)"
_ORIGINAL_MARKER = "(Original)"


def select_translation(text: str) -> Iterator[Edit]:
    """Yield edits that reduce a review with Google's translation to its English version.

    The original either follows `_ORIGINAL_MARKER` or precedes `_TRANSLATION_MARKER`. Google translates into
    the language of the account, so the original can be the English version.
    """
    marker_start = text.find(_TRANSLATION_MARKER)
    if marker_start < 0:
        return
    translation_start = marker_start + len(_TRANSLATION_MARKER)
    if (translation_end := text.find(_ORIGINAL_MARKER, translation_start)) >= 0:
        prefix_end, original = marker_start, slice(translation_end + len(_ORIGINAL_MARKER), len(text))
    else:
        prefix_end, original, translation_end = 0, slice(0, marker_start), len(text)
    translation = slice(translation_start, translation_end)
    kept = original if not _is_english(text[translation]) and _is_english(text[original]) else translation
    yield prefix_end, kept.start, "\n\n"
    yield kept.stop, len(text), ""


def _is_english(text: str) -> bool:
    words = language.tokenize_words(text)
    return bool(words) and not language.is_foreign(words)


_LEADING_LABELS = re.compile(
    r"""(?:\s*+(?:
        # Amazon and Trustpilot. A reviewer's own "4.0 out of 5 stars" continues as a sentence.
        (?:[1-5][.,]0|Rated\ [1-5](?:\.\d)?)\ out\ of\ 5\ stars
        (?![.,!;]|\ (?:for|from|because|but|and|is|as)\b)
      | Reviewed\ in\ [\w\ ]{2,30}?\W{0,5}on\ (?:\w+\ \d\d?,|\d\d?\ \w+)\ \d{4}
      | (?:Verified\ Purchase|Early\ Access\ Review|Product\ received\ for\ free)(?=\ *+(?:\n|\Z))
      | The\ media\ could\ not\ be\ loaded\.
      # Skytrax
      | (?:[✅❎✔]\ufe0f?\ *+)?(?:Trip\ Verified|Not\ Verified|Verified\ Review|Unverified)\ *+\|
      # Airbnb
      | The\ (?:host\ canceled\ this\ reservation|reservation\ was\ canceled)\ [\w\ ]{1,30}\.
        \ This\ is\ an\ automated\ posting\.
    ))++""",
    re.VERBOSE,
)
# Except in upper case, a link counts only where it cannot be the end of the reviewer's last sentence.
_TRAILING_LABEL = re.compile(
    r"""(?:
        (?<![A-Z]\ )READ\ MORE
      | (?:(?<=[^\sA-Z])|(?<=[.!?…)\s]\s)|(?<=\n))(?:(?:Read|Show|See)\ (?:[Mm]ore|[Ll]ess)|Full\ Review)
      | (?:(?<=\.\.\.)|(?<=…))\ ?(?:More|(?:read|show|see)\ more)
      | (?:One\ person|\d[\d,]*+\ people)\ found\ this\ (?:review\ )?helpful\.?(?:\s++(?:Helpful|Report))*+
    )\Z""",
    re.VERBOSE,
)
_TRAILING_WORDS = ("MORE", "More", "more", "Less", "less", "Review", "elpful", "elpful.", "Report")
_MAX_TRAILING_CHARACTERS = 80
_INNER_LABEL = re.compile(
    r"""\[?This\ review\ was\ collected\ as\ part\ of\ a\ promotion\.\]?
      | Review\ collected\ by\ and\ hosted\ on\ G2\.com\.?
      # The lines between the title and the body of a review that was copied from Amazon's page.
      | ^Reviewed\ in\ [\w\ ]{2,30}?\W{0,5}on\ (?:\w+\ \d\d?,|\d\d?\ \w+)\ \d{4}
        (?:(?:\n[\w\ ]{1,20}:\ .{1,80}?)?\s?Verified\ Purchase)?$
    """,
    re.VERBOSE | re.MULTILINE,
)
# The label of a business's reply that was copied with the review, at the start of a line.
_REPLY_LABEL = re.compile(
    r"\n(?:(?:Response|Reply) from the (?:owner|business|seller|developer|host|hotel|property|management)"
    r"|(?:Owner|Business|Seller|Developer|Management)(?:'s)? (?:[Rr]esponse|[Rr]eply))"
    r"(?: ?:| ?\n| (?:an?|\d+) \w+ ago\b)"
)


def strip_site_labels(text: str) -> Iterator[Edit]:
    """Yield edits that delete a site's labels, such as "5.0 out of 5 stars" and "READ MORE"."""
    start, end = 0, len(text)
    if match := _LEADING_LABELS.match(text):
        start = match.end()
        yield 0, start, ""
    if match := _REPLY_LABEL.search(text, start):
        end = match.start()
    while (stripped := text[:end].rstrip()).endswith(_TRAILING_WORDS) and (
        match := _TRAILING_LABEL.search(stripped, max(start, len(stripped) - _MAX_TRAILING_CHARACTERS))
    ):
        end = match.start()
    if " collected " in text or "\nReviewed in " in text:
        yield from ((*match.span(), "\n\n") for match in _INNER_LABEL.finditer(text, start, end))
    if end < len(text):
        yield end, len(text), ""
