"""Reduce a review that fills in a template of checkboxes to the options that its author checked."""

import re
from collections.abc import Iterator

from opinionflow.mining.cleaning.edits import Edit

_UNCHECKED_BOX = r"[☐□▢◻⬜🔲🔳]|\[[ _]?\]"
_CHECKED_BOX = r"[☑☒✅✔✓🗹■◼⬛]|\[ ?[xX✓✔] ?\]"
_UNCHECKED_BOX_PATTERN = re.compile(_UNCHECKED_BOX)
# An option ends at the next box, line or heading, because some exports drop line breaks.
_OPTION = re.compile(
    rf"(?P<box>(?:(?P<checked>{_CHECKED_BOX})|{_UNCHECKED_BOX})\ufe0f? *+)"
    rf"(?:(?!{_CHECKED_BOX}|{_UNCHECKED_BOX}|[-=~]{{3}}).)*+"
)
# A short last line, without its decoration: "---{ Graphics }---".
_HEADING = re.compile(
    r"(?:^|(?=[-=~]{3}))[^\w\n]{0,40}+(?P<name>\w[\w /&'’-]{0,38}\w)[^\w.!]*+\Z", re.MULTILINE
)
_MAX_HEADING_CHARACTERS = 120
_WORD_CHARACTER = re.compile(r"\w")


def resolve_checklists(text: str) -> Iterator[Edit]:
    """Yield edits that delete unchecked options, and join a heading to its option: "Music: Wonderful"."""
    if ("[" not in text and text.isascii()) or not _UNCHECKED_BOX_PATTERN.search(text):
        return
    options = list(_OPTION.finditer(text))
    if not any(option["checked"] for option in options):
        return  # The boxes are bullets.
    position, separator = 0, "\n\n"  # `position` is the end of the last text that is kept
    previous_end = 0
    for option in options:
        if _WORD_CHARACTER.search(text, previous_end, option.start()):
            search_start = max(previous_end, option.start() - _MAX_HEADING_CHARACTERS)
            heading = _HEADING.search(text, search_start, option.start())
            if previous_end:
                yield position, previous_end, "\n\n"
            if heading:
                yield heading.start(), heading.start("name"), "\n\n"
            position, separator = (heading.end("name"), ": ") if heading else (option.start(), "\n\n")
        if option["checked"]:
            yield position, option.end("box"), separator
            position, separator = option.end(), "\n\n"
        previous_end = option.end()
    yield position, previous_end, "\n\n"
