"""The reader for a saved HTML page."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, ClassVar

from opinionflow.sources.decoding import read_all_text
from opinionflow.sources.limits import MAX_HTML_BYTES
from opinionflow.sources.rows import NoReviewsError, Row, SplitPoint, build_malformed_error


@dataclass(frozen=True)
class HtmlReader:
    """A `RowReader` for the schema.org reviews in an HTML page."""

    format: ClassVar[str] = "html"
    seek_interval_rows: ClassVar[None] = None

    encoding: str

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        from opinionflow.sources.schema_org.extract import extract_review_fields

        size_error_message = f"the page exceeds the limit of {MAX_HTML_BYTES >> 20} MB."
        html = read_all_text(stream, self.encoding, MAX_HTML_BYTES, size_error_message)
        error_details: list[str] = []
        reviews = extract_review_fields(html, error_details.append)
        rows = [Row(index, index + 1, {"text": "", **fields}) for index, fields in enumerate(reviews)]
        rows += [
            Row(index, index + 1, {}, build_malformed_error(detail, ""))
            for index, detail in enumerate(error_details, len(rows))
        ]
        if not rows:
            raise NoReviewsError("a page without schema.org reviews")
        yield from islice(rows, start.position, None)
