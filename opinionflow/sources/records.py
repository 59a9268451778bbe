"""The output schema of input reading: one row for each input record, valid or rejected."""

import datetime

import pyarrow as pa
from msgspec import Struct

# The `file` of the records of an in-memory table is "<table N>", where N is the commit's sequence number.
TABLE_NAME_PREFIX = "<table "

RECORD_SCHEMA = pa.schema(
    [
        ("file", pa.string()),
        ("row", pa.int64()),  # 1-based: the record's first line, or its row number or position
        ("review_id", pa.string()),  # the id in the input, or null
        ("entity", pa.string()),  # "" rather than null if absent, because it is a join key
        ("date", pa.date32()),
        ("rating", pa.float64()),
        ("rating_scale", pa.float64()),
        # The text fields, decoded but not cleaned; "" if absent.
        ("title", pa.string()),
        ("text", pa.string()),
        ("pros", pa.string()),
        ("cons", pa.string()),
        ("group", pa.string()),  # "" without --group
        ("kept", pa.list_(pa.string())),  # the values of the --keep columns, in option order
        ("bad_date", pa.bool_()),
        ("bad_rating", pa.bool_()),
        # Null unless the record is rejected, in which case `text` contains its raw content.
        ("reason", pa.string()),  # "malformed", "too_long" or "reply"
        ("detail", pa.string()),  # for example, "7 fields where the header has 5"
    ]
)


class InputRecord(Struct, frozen=True, kw_only=True, gc=False):
    """One row of `RECORD_SCHEMA`. Each attribute has the name of its column."""

    file: str
    row: int
    review_id: str | None
    entity: str
    date: datetime.date | None
    rating: float | None
    rating_scale: float | None
    title: str
    text: str
    pros: str
    cons: str
    group: str
    kept: list[str]
    bad_date: bool
    bad_rating: bool
    reason: str | None
    detail: str | None
