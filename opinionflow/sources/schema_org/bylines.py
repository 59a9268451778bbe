"""Remove the author's name from a review's title, where templates often put it."""

import re
from html import unescape

_SEPARATOR = r"[\s,:|(\-–—]"
# "Review by Jane" and "Customer review of the Inn by Jane" name a person even if the page marks up no author.
_GENERATED_TITLE = re.compile(
    r"(?i)(?:(?:a|customer|guest|user) )?review(?:ed)?(?: (?:of|for) .+)? (?:by|from) .+"
)
_GENERATED_REMAINDER = re.compile(r"(?i)(?:(?:review(?:ed|s)?|rated|posted|written)(?: (?:of|for|on) .+)?)?")
_MAX_TITLE_LENGTH = 500  # longer text is no generated title, and the patterns are quadratic


def remove_byline(title: str, author: str) -> str:
    """Return `title` without its attribution to `author`, or "" if it says nothing else."""
    text, name = unescape(title), re.escape(re.sub(r"(?i)^by\b\W*", "", author))
    if len(text) > _MAX_TITLE_LENGTH:
        return title
    if _GENERATED_TITLE.fullmatch(text):
        return ""
    byline = (
        rf"(?i)^{name}(?:$|['’]s(?= review)| reviewed .*| says\b|\s*[:|]|\s+[-–—]){_SEPARATOR}*"
        rf"|(?:{_SEPARATOR}*\b(?:review(?:ed)? )?(?:by|from) |\s+[-–—|]\s*){name}(?!\w)\)?"
    )
    remainder, match_count = re.subn(byline, "", text) if name else (text, 0)
    if not match_count:
        return title
    return "" if _GENERATED_REMAINDER.fullmatch(remainder.strip()) else remainder.strip()
