"""Convert raw review text to extractor input, in which a line break always ends a sentence."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html.entities import html5

from opinionflow.mining.cleaning.boilerplate import select_translation, strip_site_labels
from opinionflow.mining.cleaning.boundaries import split_joined_lines, split_joined_sentences, unwrap_lines
from opinionflow.mining.cleaning.checklists import resolve_checklists
from opinionflow.mining.cleaning.edits import Edit, OffsetMap, apply_edits
from opinionflow.mining.cleaning.mojibake import repair_mojibake


@dataclass(frozen=True, slots=True)
class CleanedText:
    """A cleaned text with a mapping from its offsets to those of the raw text."""

    text: str
    _offset_maps: tuple[OffsetMap, ...]

    def raw_span(self, start: int, end: int) -> tuple[int, int]:
        """Map a span of the cleaned text to the raw text.

        Args:
            start: The span's start offset in `text`, in code points.
            end: The span's exclusive end offset in `text`.

        Returns:
            The start and exclusive end of the raw text from which `text[start:end]` was produced.
        """
        for offset_map in reversed(self._offset_maps):
            start, end = offset_map.get_source_start(start), offset_map.get_source_end(end)
        return start, max(start, end)


def clean_text(raw: str) -> str:
    """Return `raw` without markup, HTML entities or control characters, and with its sentences separated."""
    return clean_with_offsets(raw).text


def clean_with_offsets(raw: str) -> CleanedText:
    """Remove markup, boilerplate and control characters, and repair encoding and sentence boundaries.

    Args:
        raw: A review's text as it appears in the input.

    Returns:
        The cleaned text in `.text`, and `.raw_span` to map its offsets to `raw`.
    """
    text, offset_maps = raw, []
    for rule in _RULES:
        if edits := list(rule(text)):
            text, offset_map = apply_edits(edits, text)
            offset_maps.append(offset_map)
    return CleanedText(text, tuple(offset_maps))


# Require the semicolon, or the "&reg" of "bed&regular" would be decoded. It is optional only for entity
# names that are not a prefix of a word. Text is often escaped twice ("&amp;quot;").
_ENTITY = re.compile(
    r"&(?:amp;){0,3}(?:(?P<name>#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31}) ?;"
    r"|(?P<bare>quot(?![ae]|ing)|nbsp|(?<![a-z]&)amp\b(?!=)))"
)


def _decode_entities(text: str) -> Iterator[Edit]:
    for match in _ENTITY.finditer(text):
        name = match["name"] or match["bare"]
        if name.startswith("#") or f"{name};" in html5:
            yield match.start(), match.end(), html.unescape(f"&{name};")
        elif match[0].startswith("&amp;"):  # "B&amp;Bs; hotels"
            yield match.start(), match.start("name"), "&"


_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|br|center|d[dlt]|div|figcaption|figure|footer|h[1-6r]|head|header"
    "|html|li|main|[ou]l|p|pre|section|t[dhr]|table|tbody|thead|title"
)
_INLINE_TAGS = (
    "[abiqsu]|abbr|big|button|cite|code|del|em|font|iframe|img|input|ins|label|link|mark|meta|o:p|small"
    "|source|span|strike|strong|su[bp]|time|tt|video|wbr"
)
# A tag has a standard HTML name and, if anything follows the name, an attribute with a value, so "<3",
# "<sigh>" and "a <b and c> d" are text. Each branch stops at its next opening delimiter, to stay linear.
_MARKUP = re.compile(
    rf"""<(?:
        (?:\ ?/|\ (?=[^<>=]{{1,40}}="))?(?:(?P<block>{_BLOCK_TAGS})|{_INLINE_TAGS})
        (?:(?:\s++[\w:-]++){{1,3}}\s*+=[^<>]*+)?\s*+/?\s*+>
      | (?P<hidden>script|style)\b(?:[^<]++|<(?!/?(?P=hidden)\b))*+</(?P=hidden)\s*+>
      | !--(?:(?!<!--|-->).)*+-->
      | !doctype[^<>]*+>
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# Amazon's markers for an attached video and for a link to a product, whose name is preserved.
_AMAZON_MARKUP = re.compile(r"\[\[(?:VIDEOID:\w++|ASIN:\w++ ?+(?P<product>[^\[\]]*+))\]\]")

_BBCODE = re.compile(
    r"""\[(?:
        (?P<media>img|previewyoutube)(?:=[^\[\]]*+)?\][^\[\]]*+\[/(?P=media)
      | /?(?:(?P<block>h[1-6r]|o?list|[ou]l|li|\*|p|quote|code|center|table|t[dhr])
            |[bisu]|strike|spoiler|noparse|url|colou?r|size|font)(?:(?:=|\ \w++=)[^\[\]]*+)?
    )\]""",
    re.IGNORECASE | re.VERBOSE,
)


def _strip_tags(text: str) -> Iterator[Edit]:
    # A block tag becomes an empty line, which `unwrap_lines` does not join.
    return ((*match.span(), "\n\n" if match["block"] else "") for match in _MARKUP.finditer(text))


def _strip_bbcode(text: str) -> Iterator[Edit]:
    # Without a closing tag, "[i]" and "[b]" number the items of a list.
    if "[" in text and ("[/" in text or "[*]" in text or "[h" in text):
        yield from ((*match.span(), "\n\n" if match["block"] else "") for match in _BBCODE.finditer(text))


def _strip_amazon_markers(text: str) -> Iterator[Edit]:
    for match in _AMAZON_MARKUP.finditer(text):
        if match["product"]:
            yield match.start(), match.start("product"), ""
            yield match.end("product"), match.end(), ""
        else:
            yield match.start(), match.end(), " "


_LINE_BREAKS = "\r\u2028\u2029"
_INVISIBLE_CHARACTERS = "\xad\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"
_SPACE_RANGES = r"\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\xa0\u1680\u2000-\u200b\u202f\u205f\u3000"
_SPECIAL_CHARACTER = re.compile(rf"[{_LINE_BREAKS}{_INVISIBLE_CHARACTERS}{_SPACE_RANGES}\ud800-\udfff]")


def _replace_special_characters(text: str) -> Iterator[Edit]:
    if text.replace("\n", " ").isprintable():
        return
    for match in _SPECIAL_CHARACTER.finditer(text):
        character, (start, end) = match[0], match.span()
        if character in _INVISIBLE_CHARACTERS or text.startswith("\r\n", start):
            yield start, end, ""
        elif character in _LINE_BREAKS:
            yield start, end, "\n"
        else:  # Includes lone surrogates, as in a truncated emoji, which UTF-8 cannot encode.
            yield start, end, " "


_REDUNDANT_WHITESPACE = re.compile(r"[ \n](?:[ \n]++|\Z|(?<=\A[ \n]))")


def _collapse_whitespace(text: str) -> Iterator[Edit]:
    if "  " not in text.replace("\n", " ") and text == text.strip():
        return
    for match in _REDUNDANT_WHITESPACE.finditer(text):
        start, end = match.span()
        yield start, end, "" if start == 0 or end == len(text) else "\n" if "\n" in match[0] else " "


# Decode entities first, because exports often contain escaped tags ("&lt;br /&gt;").
_RULES: tuple[Callable[[str], Iterator[Edit]], ...] = (
    _decode_entities,
    repair_mojibake,
    _strip_tags,
    _strip_bbcode,
    _strip_amazon_markers,
    _replace_special_characters,
    select_translation,
    strip_site_labels,
    resolve_checklists,
    unwrap_lines,
    _collapse_whitespace,
    split_joined_sentences,
    split_joined_lines,
)
