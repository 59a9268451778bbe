"""Hashes of records and ids. They are stored as ids and tombstones, so they must never change."""

import hashlib
import re

import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.mining.facts import TEXT_FIELDS

HASH_LENGTH = 16  # hex digits
# From this many bytes of normalised text, two authors are unlikely to write the same text independently.
LONG_TEXT_BYTES = 35
_NON_ASCII_SYMBOL = re.compile(r"[^\x00-\x7f](?<!\w)")
_ASCII_SYMBOLS = bytes(byte for byte in range(128) if not chr(byte).isalnum())

type Column = pa.Array | pa.ChunkedArray


def normalize_text(text: str) -> bytes:
    """Return the case-folded letters and digits of `text`, as UTF-8.

    Cleaning has a similar function, which may change between releases.
    """
    if not text.isascii():
        text = _NON_ASCII_SYMBOL.sub("", text.casefold())
    return text.encode().lower().translate(None, _ASCII_SYMBOLS)


def hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:HASH_LENGTH]


def join_columns(*columns: Column | str) -> Column:
    """Join the values of each row into one string. A `str` argument is a constant, and null is ""."""
    strings = (column if isinstance(column, str) else column.cast(pa.string()) for column in columns)
    return pc.binary_join_element_wise(*strings, "\x1f", null_handling="replace")


def hash_columns(*columns: Column | str) -> pa.Array:
    """Hash each row of `join_columns(*columns)`."""
    return pa.array(map(hash_bytes, join_columns(*columns).cast(pa.binary()).to_pylist()), pa.string())


def hash_content(records: pa.Table, entities: Column) -> pa.Array:
    """Hash `entities` with the date and raw text of `records`. This is the id of a record that has none."""
    return hash_columns(entities, *(records[name] for name in ("date", *TEXT_FIELDS)))


def hash_review_keys(reviews: pa.Table) -> pa.Array:
    """Hash the `entity` and `review_id` of each row."""
    return hash_columns(reviews["entity"], reviews["review_id"])


def join_text_fields(records: pa.Table) -> list[str]:
    """Return the raw text fields of each record as one string."""
    texts: list[str] = pc.binary_join_element_wise(*records.select(TEXT_FIELDS).columns, " ").to_pylist()
    return texts
