"""Text edits, and the mapping from offsets in an edited text to those in its source."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

# (start, end, replacement) for text[start:end]. A rule yields sorted, non-overlapping edits.
Edit = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class OffsetMap:
    """One rule's edits, and the start offset of each replacement in the rule's output."""

    edits: list[Edit]
    output_starts: list[int]

    def get_source_start(self, offset: int) -> int:
        index = bisect_right(self.output_starts, offset) - 1
        if index < 0:
            return offset
        start, end, replacement = self.edits[index]
        distance = offset - self.output_starts[index] - len(replacement)
        return end + distance if distance >= 0 else start

    def get_source_end(self, offset: int) -> int:
        index = bisect_left(self.output_starts, offset) - 1
        if index < 0:
            return offset
        _, end, replacement = self.edits[index]
        return end + max(0, offset - self.output_starts[index] - len(replacement))


def apply_edits(edits: list[Edit], text: str) -> tuple[str, OffsetMap]:
    """Return `text` with `edits` applied, and the map from its offsets to those of `text`."""
    segments, output_starts, position, output_length = [], [], 0, 0
    for start, end, replacement in edits:
        output_length += start - position
        output_starts.append(output_length)
        output_length += len(replacement)
        segments += [text[position:start], replacement]
        position = end
    return "".join(segments) + text[position:], OffsetMap(edits, output_starts)
