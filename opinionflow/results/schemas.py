"""Schemas of the result tables. docs/tables.md documents each column."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

_STRING, _FLOAT, _BOOLEAN = pa.string(), pa.float64(), pa.bool_()
_COUNT, _OFFSET = pa.int64(), pa.int32()
_REVIEW_KEY_COLUMNS = {"review_id": _STRING, "entity": _STRING}
_SCOPE_COLUMNS = {"entity": _STRING, "group": _STRING}
_POLARITY_COLUMNS = {
    "positive": _COUNT,
    "negative": _COUNT,
    "polarity": _FLOAT,
    "polarity_low": _FLOAT,
    "polarity_high": _FLOAT,
    "complaints": _COUNT,
    "praises": _COUNT,
}
_SUMMARY_COLUMNS = {"reviews": _COUNT, **_POLARITY_COLUMNS}

# Table and column names are public, and part of the stored format.
TABLE_COLUMNS = {
    "reviews": {
        **_REVIEW_KEY_COLUMNS,
        "group": _STRING,
        "date": pa.date32(),
        "rating": _FLOAT,
        "rating_scale": _FLOAT,
        "text": _STRING,
        "source": _STRING,
        "copy": _BOOLEAN,  # a review of another entity has the same text, and is the one that is counted
        "row_index": _COUNT,
    },
    "rejects": {
        **_REVIEW_KEY_COLUMNS,
        "source": _STRING,
        "reason": _STRING,
        "detail": _STRING,
        "text": _STRING,
    },
    "triplets": {
        **_REVIEW_KEY_COLUMNS,
        "feature": _STRING,
        "modifier": _STRING,
        "opinion": _STRING,
        "negated": _BOOLEAN,
        "polarity": _FLOAT,
        "salient_feature": _STRING,
        "feature_start": _OFFSET,
        "feature_end": _OFFSET,
        "opinion_start": _OFFSET,
        "opinion_end": _OFFSET,
        "rule": _STRING,
        "phrase": _STRING,
        "topic": _STRING,
        "request": _BOOLEAN,
        "theme": _STRING,
        "term_feature": _STRING,
    },
    "features": {
        "group": _STRING,
        "feature": _STRING,
        "phi": _FLOAT,  # the augmented term frequency, summed over reviews
        "rank": _COUNT,
        "salient": _BOOLEAN,
        "reviews": _COUNT,
        "opined": _COUNT,  # reviews in which the noun is the target of an opinion
        **_POLARITY_COLUMNS,
        "aliases": _STRING,  # separated by ", "
    },
    "polarities": {
        **_REVIEW_KEY_COLUMNS,
        "feature": _STRING,
        "polarity": _FLOAT,
        "opinions": _COUNT,
        "complaint": _BOOLEAN,
        "praise": _BOOLEAN,
    },
    "pairs": {
        "feature": _STRING,
        "opinion": _STRING,
        "negated": _BOOLEAN,
        "modifiers": pa.list_(_STRING),
        "reviews": _COUNT,
        "polarity": _FLOAT,
        "hub": _FLOAT,
        "reliability": _FLOAT,
        "percentile": _FLOAT,
    },
    "authorities": {**_REVIEW_KEY_COLUMNS, "authority": _FLOAT},
    "summary": {**_SCOPE_COLUMNS, "feature": _STRING, **_SUMMARY_COLUMNS},
    "trends": {**_SCOPE_COLUMNS, "feature": _STRING, "month": pa.date32(), **_SUMMARY_COLUMNS},
    "topic_summary": {**_SCOPE_COLUMNS, "topic": _STRING, **_SUMMARY_COLUMNS},
    "themes": {
        "group": _STRING,
        "theme": _STRING,
        "kind": _STRING,
        "rank": _COUNT,
        "feature": _STRING,
        "topic": _STRING,
        "reviews": _COUNT,
        "share": _FLOAT,
        "polarity": _FLOAT,
        "rating_gap": _FLOAT,
        "reliability": _FLOAT,
        "rising": _BOOLEAN,
        "recent_since": pa.date32(),
        "recent_share": _FLOAT,
        "earlier_share": _FLOAT,
        "q_value": _FLOAT,
    },
}


class OutputSchema(NamedTuple):
    """The optional columns that `--group` and `--keep` add to the tables."""

    has_group: bool = False
    kept_columns: tuple[str, ...] = ()  # from `get_kept_column_names`

    def get_table_schema(self, table_name: str) -> pa.Schema:
        """Return the Arrow schema of `table_name`, including the optional columns."""
        columns = dict(TABLE_COLUMNS[table_name])
        if not self.has_group:
            columns.pop("group", None)
        if table_name == "reviews":
            columns |= dict.fromkeys(self.kept_columns, _STRING)
        return pa.schema(columns)


def get_kept_column_names(input_names: Sequence[str]) -> tuple[str, ...]:
    """Return the names in `reviews` of the `--keep` columns. A name that collides gets the prefix `kept_`."""
    used_names, output_names = set(TABLE_COLUMNS["reviews"]), []
    for name in input_names:
        while name.lower() in used_names:  # warehouse column names are case-insensitive
            name = f"kept_{name}"
        used_names.add(name.lower())
        output_names.append(name)
    return tuple(output_names)
