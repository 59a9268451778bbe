"""Split a review into passages, which are parsed independently.

The length limits keep parsing linear: spaCy's tokenizer is quadratic in the length of a chunk (a sequence of
non-whitespace characters), and its parser in the length of a sentence.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_CHUNK_LENGTH = 100
MAX_PASSAGE_LENGTH = 2000

# Split an overlong chunk at a word boundary if it has one, as in "clean,quiet,cheap".
_CHUNK = re.compile(rf"\S{{1,{MAX_CHUNK_LENGTH}}}(?:(?!\w)|(?<!\w))|\S{{{MAX_CHUNK_LENGTH}}}")
# Four letters before the full stop exclude "Mr." and "St.".
_LAST_SENTENCE_END = re.compile(r".*[^\W\d]{4}[.!?]+(?= )")


class ParsedPassage(NamedTuple):
    """Parallel lists over a passage's tokens, as in `Parse`."""

    words: list[str]
    tags: list[str]
    pos: list[str]
    lemmas: list[str]
    heads: list[int]
    deps: list[str]
    is_sentence_start: list[bool]


def split_passages(text: str) -> Iterator[str]:
    """Yield the lines of `text`, single-spaced and split at the length limits. Only whitespace changes."""
    for raw_line in text.splitlines():
        line = " ".join(_CHUNK.findall(raw_line))
        start = 0
        while len(line) - start > MAX_PASSAGE_LENGTH:
            limit = start + MAX_PASSAGE_LENGTH
            match = _LAST_SENTENCE_END.match(line, start, limit)
            end = match.end() if match else line.rindex(" ", start, limit)
            yield line[start:end]
            start = end + 1
        if line:
            yield line[start:]
