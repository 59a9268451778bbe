"""Define the warehouse tables: the result tables with their primary keys, and two metadata tables."""

from typing import NamedTuple

import pyarrow as pa

from opinionflow.keys import PAIR_KEY, REVIEW_KEY

# `group` is part of a key only if the result has that column. `rejects` and `triplets` may repeat rows.
_PRIMARY_KEYS = {
    "reviews": REVIEW_KEY,
    "features": ("group", "feature"),
    "polarities": (*REVIEW_KEY, "feature"),
    "pairs": PAIR_KEY,
    "authorities": REVIEW_KEY,
    "summary": ("entity", "group", "feature"),
    "trends": ("entity", "group", "feature", "month"),
    "topic_summary": ("entity", "group", "topic"),
    "themes": ("group", "theme"),
}
# For these tables, only the rows of new or changed reviews are sent.
INCREMENTAL_TABLE_NAMES = ("reviews", "triplets", "polarities")


class TableSpec(NamedTuple):
    """The definition of one warehouse table."""

    name: str
    schema: pa.Schema
    primary_key: tuple[str, ...] = ()


def build_table_spec(name: str, schema: pa.Schema) -> TableSpec:
    """Define the result table `name`, whose primary key is limited to the columns in `schema`."""
    primary_key = tuple(column for column in _PRIMARY_KEYS.get(name, ()) if column in schema.names)
    return TableSpec(name, schema, primary_key)


_REVIEW_KEY_TYPES = dict.fromkeys(REVIEW_KEY, pa.string())
DIGESTS_TABLE = TableSpec(
    "opinionflow_digests", pa.schema(_REVIEW_KEY_TYPES | {"digest": pa.int64()}), REVIEW_KEY
)
LOADS_TABLE = TableSpec(
    "opinionflow_loads",
    pa.schema(
        {
            "number": pa.int64(),
            "loaded_at": pa.timestamp("us", "UTC"),
            "result_id": pa.string(),
            "result_commit": pa.string(),
            "result_sequence": pa.int64(),
            "reviews_sent": pa.int64(),
            "reviews_removed": pa.int64(),
            "contents": pa.string(),  # JSON: the column names and row count of each table
        }
    ),
    ("number",),
)
# A staging table only: the keys of the reviews whose rows must be deleted.
STALE_KEYS_TABLE = TableSpec("stale", pa.schema(_REVIEW_KEY_TYPES))
