"""The reader for the OpinRank corpus: a file per hotel, and a tab-separated line per review."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, ClassVar

from opinionflow.sources.decoding import read_lines
from opinionflow.sources.inference.column_aliases import is_text_column_name, match_role
from opinionflow.sources.rows import Row, SplitPoint, build_malformed_error

_REVIEW_LINE = re.compile(r"(?P<date>[A-Z][a-z]{2} \d\d? \d{4} ?)?\t[^\t]*\t[^\t]*+(?P<trailing_tab>\t?)\s*$")


@dataclass(frozen=True)
class TripAdvisorReader:
    """A `RowReader` for one hotel's file."""

    format: ClassVar[str] = "tripadvisor"
    seek_interval_rows: ClassVar[int] = 1

    encoding: str
    entity: str
    has_trailing_tabs: bool  # true in the original corpus, which makes truncation detectable

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        for position, number, text, error in read_lines(stream, self.encoding, start):
            if not text.strip():
                continue
            fields = text.split("\t")
            if len(fields) < 3 or "".join(fields[3:]).strip():
                detail = f"{len(fields)} fields, not a date, a title and a body"
                error = error or build_malformed_error(detail, text)
            elif self.has_trailing_tabs and len(fields) == 3 and not text.endswith(("\n", "\r")):
                error = error or build_malformed_error("the file ends in the middle of this review", text)
            if error:
                yield Row(position, number, {}, error)
            else:
                cells = {"entity": self.entity, "date": fields[0], "title": fields[1], "text": fields[2]}
                yield Row(position, number, cells)


def detect_tripadvisor_format(
    head_lines: list[str], encoding: str, file_name: str
) -> TripAdvisorReader | None:
    """Return a reader if the non-blank `head_lines` are in the OpinRank format. `file_name` is the entity."""
    line_matches = list(map(_REVIEW_LINE.match, head_lines))
    review_matches = list(filter(None, line_matches))
    if 2 * len(review_matches) < len(head_lines):
        return None
    # A line before the first date is either a TSV header or an undated review with a title such as "Review".
    for line, match in zip(head_lines, line_matches, strict=True):
        if match and match["date"]:
            break
        fields = line.split("\t")
        is_undated_review = match and match["trailing_tab"] and not match_role(fields[2])
        if any(map(is_text_column_name, fields)) and not is_undated_review:
            return None
    if not any(match["date"] or match["trailing_tab"] for match in review_matches):
        return None
    return TripAdvisorReader(encoding, file_name, has_trailing_tabs=bool(review_matches[0]["trailing_tab"]))
