"""Repair mojibake: text that an earlier program decoded with the wrong encoding, such as "didnâ€™t"."""

import re
from collections.abc import Iterator

from opinionflow.mining.cleaning.edits import Edit

# A superset of common mojibake, which spares other text the cost of ftfy: a C1 control, or the first two
# bytes of a UTF-8 sequence as Windows-1252, Mac Roman, Windows-1251 or code page 437 decodes them.
_SUSPECT_SEQUENCE = re.compile(
    "[\x80-\x84\x86-\x9f]|[Â-ô][\xa0-¿Œ-ƒˆ˜–-›€™\ufffd]|[ÂÃ] |‚[ÄÇ]|[√¬][^\x00-\x7f]|вЂ|ΓÇ"
)
# The length limit bounds ftfy's time. It is a multiple of every UTF-8 sequence length.
_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]{1,1200}")
_TRAILING_ASCII = re.compile(r"[\x00-\x7f]*\Z")


def repair_mojibake(text: str) -> Iterator[Edit]:
    """Yield an edit for each run of non-ASCII characters that ftfy repairs, so that offsets stay exact."""
    if text.isascii() or not _SUSPECT_SEQUENCE.search(text):
        return
    from ftfy import fix_encoding

    for match in _NON_ASCII_RUN.finditer(text):
        start, end = match.span()
        # ftfy's heuristic needs the adjacent ASCII characters, which it does not change.
        prefix = _TRAILING_ASCII.findall(text, max(0, start - 2), start)[0]
        suffix = text[end : end + 1] if text[end : end + 1].isascii() else ""
        repaired = fix_encoding(prefix + match[0] + suffix).removeprefix(prefix).removesuffix(suffix)
        if repaired != match[0]:
            yield start, end, repaired
