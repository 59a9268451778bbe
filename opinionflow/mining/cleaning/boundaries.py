"""Repair sentence boundaries: restore missing spaces and line breaks, and undo hard wrapping."""

import re
from collections.abc import Iterator
from itertools import pairwise

from opinionflow.mining.cleaning.edits import Edit

# Words that often start a sentence and rarely end a camel-case name such as TripAdvisor or FasTrak.
_SENTENCE_OPENER = (
    "(?:The|This|That|There|These|They|We|Our|My|You|I|It|Its|If|When|While|After|As|But|Although|However"
    "|Also|Overall|Very|Would|Pros|Cons|Positives|Negatives|Conclusion)(?![^\\W\\d_])"
)
# Top-level domains and file extensions that are not also English words.
_ADDRESS_SUFFIX = (
    "com?|net|org|gov|edu|info|biz|io|ai|ly|gl|uk|eu|ie|de|fr|es|nl|ch|dk|se|pl|ru|ca|au|nz|cn|hk|jp|sg|ae|br"
    "|html?|php|aspx?|js|exe|dll|apk|pdf|txt|csv|docx?|xlsx?|jpe?g|png|gif|mp[34]|avi|mkv|wav"
)
_ADDRESS = re.compile(
    rf"""(?:\b(?i:https?://|www\.)|\.(?i:{_ADDRESS_SUFFIX})[/?])(?:(?![.!]{_SENTENCE_OPENER}(?![./-]))\S)*+
      | (?<![\w.+-])[\w.+-]++@[\w-]++(?:\.(?!{_SENTENCE_OPENER})[\w-]++)*+
      | (?<![\w.-])(?:[\w-]*+\.(?![A-Z][a-z]++\.))+(?i:{_ADDRESS_SUFFIX})(?:\.[a-z]{{2}})?
        (?![a-z\d]|-\w|(?<=[A-Z])[A-Z])
      | \.(?i:com|net|org|co)\b
      | \b(?i:amazon|ebay|expedia|google|tripadvisor)\.(?:at|be|in|it)\b""",
    re.VERBOSE,
)
# A full stop (except an ellipsis, which tokenizers split), "!", "?" or ")" with no space after it.
_UNSPACED_PUNCTUATION = re.compile(r"""[.!?)](?<!\.\.)(?=["'”’]?+[-*•(“]{0,3}+[^\W_])""")
_PRECEDING_WORD = re.compile(r"[\w'’]*\Z")
_FOLLOWING_WORD = re.compile(r"""(?P<quote>["'”’]?)(?P<prefix>[-*•(“]*)(?P<word>[^\W_]+)""")
_NON_WHITESPACE = re.compile(r"\S*")


def split_joined_sentences(text: str) -> Iterator[Edit]:
    """Yield edits that insert the missing space between two sentences: "image.As I", "great!the room"."""
    position = 0
    while first_match := _UNSPACED_PUNCTUATION.search(text, position):
        # URLs and email addresses contain no whitespace, so search only the enclosing chunk.
        index = first_match.start()
        start = max(position, text.rfind(" ", position, index) + 1, text.rfind("\n", position, index) + 1)
        position = chunk.end() if (chunk := _NON_WHITESPACE.match(text, start)) else len(text)
        address_spans = [match.span() for match in _ADDRESS.finditer(text, start, position)]
        for (_, gap_start), (gap_end, _) in pairwise([(start, start), *address_spans, (position, position)]):
            # The pattern looks up to five characters ahead, possibly into the next address.
            for match in _UNSPACED_PUNCTUATION.finditer(text, gap_start, min(gap_end + 5, position)):
                index = match.start()
                if index < gap_end and (offset := _find_space_offset(text, index)) is not None:
                    yield offset, offset, " "


def _find_space_offset(text: str, index: int) -> int | None:
    """Return the offset at which to insert a space, or None if `text[index]` does not end a sentence."""
    preceding = _PRECEDING_WORD.search(text, max(0, index - 4), index)
    following = _FOLLOWING_WORD.match(text, index + 1)
    assert preceding is not None
    assert following is not None
    punctuation, left, right = text[index], preceding[0], following["word"]
    if not right[0].isascii() and not right[0].isupper() and not right[0].islower():
        return None  # Caseless scripts use no space between sentences.
    if punctuation == ")":
        ends_sentence = (
            right.istitle() and right.isalpha() and not following["quote"] and not following["prefix"]
        )
    elif right[0].isdigit():  # "3.5", "No.5", "Rs.500"
        ends_sentence = punctuation == "!" or (len(left) == 4 and left.isalpha() and left.islower())
    elif len(left) == 1 and left.isalpha():  # "e.g.", "v.nice", "P!nk", but "5 p.m.The"
        ends_sentence = (len(right) > 1 and right.istitle()) or (right == "I" and left.islower())
    elif len(right) == 1:  # "Ph.D", "2.x", "didn?t"
        ends_sentence = right in "IiAa" and not text.startswith(".", following.end())
    elif following["prefix"] == "-":  # "Dec.-Jan", but "clean.-Friendly staff"
        ends_sentence = not left.istitle()
    else:  # A "?" in a word may replace an unencodable character: "we?ve".
        ends_sentence = punctuation != "?" or len(right) > 2 or right[0].isupper()
    if not ends_sentence:
        return None
    opens_quote = following["quote"] == '"' and text.count('"', max(0, index - 500), index) % 2 == 0
    return index + 1 if opens_quote else following.end("quote")


_CAPITAL_IN_WORD = re.compile(r"[A-Z](?<=[a-z]{2}[A-Z])")
_JOINED_LINE_END = re.compile(r"(?:(?<!\S)(?P<lower>[a-z]{5,})|(?<![\w/])[A-Za-z][a-z]+)\Z")
_JOINED_LINE_START = re.compile(rf"(?:(?P<opener>{_SENTENCE_OPENER})|[A-Z][a-z]{{3,}}+)(?=[:,'’]| \w)")


def split_joined_lines(text: str) -> Iterator[Edit]:
    """Yield edits that restore the line break after a line without a full stop: "sun loungersThe pool"."""
    for capital in _CAPITAL_IN_WORD.finditer(text):
        offset = capital.start()
        right = _JOINED_LINE_START.match(text, offset)
        left = right and _JOINED_LINE_END.search(text, max(0, offset - 20), offset)
        if left and right and (left["lower"] or right["opener"]):
            yield offset, offset, "\n"


# The line widths at which editors and email clients hard-wrap text.
_WRAP_WIDTHS = range(40, 133)
_CONTINUATION_WORD = re.compile(r"\b(?:a|an|the|and|or|but|of|very|was|were|is|are|our|my)\Z")
_LIST_ITEM = re.compile(r"[-+*•–·]|\d{1,2}[.)] |\w+:")


def unwrap_lines(text: str) -> Iterator[Edit]:
    """Yield edits that replace line breaks inside a sentence with spaces, preserving lists and headings."""
    if "\n" not in text:
        return
    lines = text.split("\n")
    width = max(len(line.rstrip()) for line in lines)
    full_line_breaks, mid_sentence_breaks = [], []
    continuation_count, offset = 0, -1
    for line, next_line in pairwise(lines):
        offset += len(line) + 1
        line, next_line = line.rstrip(), next_line.strip()
        if not line or not next_line or line[-1] in ".!?:…" or _LIST_ITEM.match(next_line):
            continue
        if next_line[0].islower() and _CONTINUATION_WORD.search(line, max(0, len(line) - 5)):
            mid_sentence_breaks.append(offset)
        # A line was wrapped only if the next word would not have fitted on it.
        if width in _WRAP_WIDTHS and len(line) + 1 + len(next_line.partition(" ")[0]) > 0.9 * width:
            full_line_breaks.append(offset)
            continuation_count += next_line[0].islower()
    # Require more lower-case continuations if the author does not capitalize sentences.
    is_hard_wrapped = continuation_count >= (3 if text.lstrip()[:1].islower() else 1)
    wrap_offsets = {*mid_sentence_breaks, *full_line_breaks} if is_hard_wrapped else mid_sentence_breaks
    for offset in sorted(wrap_offsets):
        yield offset, offset + 1, " "
