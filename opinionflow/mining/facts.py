"""Conversion of records to facts: the per-review data from which every result table is derived."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import pyarrow as pa

from opinionflow.mining.aggregation.noun_frequency import score_nouns
from opinionflow.mining.cleaning.fields import TEXT_FIELDS as TEXT_FIELDS
from opinionflow.mining.cleaning.fields import clean_fields
from opinionflow.mining.cleaning.filters import compute_fingerprint, get_reject_detail, is_short
from opinionflow.mining.extraction import filter_and_extract
from opinionflow.mining.pros_cons import FIELD_POLARITY, build_field_triplets
from opinionflow.mining.reliability.edges import compute_edges
from opinionflow.mining.types import MAX_BATCH_TEXTS, ExtractionResult, Extractor, split_into_batches

_RAW_COLUMNS = (*TEXT_FIELDS, "reason", "detail")

TRIPLET_TYPE = pa.struct(
    [
        ("feature", pa.string()),
        ("modifier", pa.string()),
        ("opinion", pa.string()),
        ("negated", pa.bool_()),
        ("polarity", pa.float64()),
        ("feature_start", pa.int32()),
        ("feature_end", pa.int32()),
        ("opinion_start", pa.int32()),
        ("opinion_end", pa.int32()),
        ("rule", pa.string()),
        ("sentence", pa.int32()),
        ("phrase", pa.string()),
        ("topic", pa.string()),
        ("request", pa.bool_()),
    ]
)
_NOUN_TYPE = pa.struct([("feature", pa.string()), ("phi", pa.float64()), ("opined", pa.bool_())])
_EDGE_TYPE = pa.struct(
    [
        ("feature", pa.string()),
        ("opinion", pa.string()),
        ("negated", pa.bool_()),
        ("weight", pa.float64()),
        ("polarity", pa.float64()),
        ("modifiers", pa.list_(pa.string())),
    ]
)
# Facts have the record's columns plus these. The `raw` struct stores `_RAW_COLUMNS` for re-mining.
_EXTRACTED_SCHEMA = pa.schema(
    [
        ("text", pa.string()),  # cleaned, or the raw text if the record is rejected
        ("reason", pa.string()),
        ("detail", pa.string()),
        ("fingerprint", pa.binary()),  # null if the text is too short to identify a duplicate
        ("triplets", pa.list_(TRIPLET_TYPE)),
        ("nouns", pa.list_(_NOUN_TYPE)),
        ("edges", pa.list_(_EDGE_TYPE)),
    ]
)


def extract_facts(
    records: pa.Table, extractor: Extractor, on_progress: Callable[[int], object] = lambda count: None
) -> pa.Table:
    """Clean, filter and extract each record.

    Args:
        records: Input records with their ids.
        extractor: The loaded extractor.
        on_progress: Called after each batch with the batch's record count.

    Returns:
        One row of facts for each record. A rejected record has a non-null `reason`.
    """
    raw = records.select(_RAW_COLUMNS)
    tables = [_EXTRACTED_SCHEMA.empty_table()]
    rows = (row for chunk in raw.to_batches(MAX_BATCH_TEXTS) for row in chunk.to_pylist())
    for batch in split_into_batches(rows, lambda row: sum(len(row[field] or "") for field in TEXT_FIELDS)):
        tables.append(pa.Table.from_pylist(_mine_isolating_failures(batch, extractor), _EXTRACTED_SCHEMA))
        on_progress(len(batch))
    facts = records.drop_columns(list(_RAW_COLUMNS)).append_column("raw", raw.to_struct_array())
    return pa.table(
        [*facts.columns, *pa.concat_tables(tables).columns], [*facts.column_names, *_EXTRACTED_SCHEMA.names]
    )


def _mine_isolating_failures(records: Sequence[dict[str, Any]], extractor: Extractor) -> list[dict[str, Any]]:
    """Mine a batch. If it raises, retry each record alone, so that only the failing ones are rejected."""
    try:
        return _mine_batch(records, extractor)
    except MemoryError:
        raise  # Caused by the machine, so the record must not be rejected.
    except Exception as error:
        if len(records) == 1:
            return [_build_rejected_row(records[0], "failed", f"{type(error).__name__}: {error}"[:200])]
        return [row for record in records for row in _mine_isolating_failures([record], extractor)]


def _mine_batch(records: Sequence[dict[str, Any]], extractor: Extractor) -> list[dict[str, Any]]:
    cleaned_records = [{} if record["reason"] else clean_fields(record) for record in records]
    texts = ["\n".join(fields.values()) for fields in cleaned_records]
    results = filter_and_extract(texts, extractor, [record["reason"] for record in records])
    return [
        _build_rejected_row(record, result, record["detail"] or get_reject_detail(text, result))
        if isinstance(result, str)
        else _build_mined_row(fields, text, result)
        for record, fields, text, result in zip(records, cleaned_records, texts, results, strict=True)
    ]


def _build_mined_row(fields: dict[str, str], text: str, result: ExtractionResult) -> dict[str, Any]:
    triplets = list(result.triplets)
    starts = accumulate((len(field_text) + 1 for field_text in fields.values()), initial=0)
    for (field, field_text), start in zip(fields.items(), starts, strict=False):
        if field in FIELD_POLARITY:
            triplets += build_field_triplets(text, result, field, start, start + len(field_text))
    return {
        "text": text,
        "fingerprint": None if is_short(text) else compute_fingerprint(text),
        "triplets": triplets,
        "nouns": score_nouns(result._replace(triplets=triplets)),
        "edges": compute_edges(result),
    }


def _build_rejected_row(record: dict[str, Any], reason: str, detail: str | None) -> dict[str, Any]:
    text = "\n".join(record[field] for field in TEXT_FIELDS if record[field])
    return {"text": text, "reason": reason, "detail": detail}
