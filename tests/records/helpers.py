"""Run deduplication in process on rows that a test defines."""

import pyarrow as pa

from opinionflow.columnar import with_columns
from opinionflow.mining.facts import extract_facts
from opinionflow.records.counts import count_input_records, count_records, sum_record_counts
from opinionflow.records.deduplication import mark_duplicates, read_dedup_keys, select_latest_versions
from tests.record_factories import build_ingested_records, extract_stub_triplets


def deduplicate_rows(*rows):
    """Return the deduplication status of `rows`, in their order."""
    facts = extract_facts(build_ingested_records(*rows), extract_stub_triplets)
    keys = mark_duplicates(select_latest_versions(read_dedup_keys(facts.select))).sort_by("row")
    return with_columns(keys, **{name: facts[name] for name in ("file", "bad_date", "bad_rating")})


def count_rows(*rows):
    """Return the `RecordCounts` of a first run over `rows`."""
    records = with_columns(
        build_ingested_records(*rows),
        ingest_status=["new"] * len(rows),
        lost_id=[False] * len(rows),
        is_id_reformatted=[False] * len(rows),
        renamed_from=pa.nulls(len(rows), pa.string()),
    )
    input_counts = count_input_records(records)
    return sum_record_counts([input_counts, count_records(deduplicate_rows(*rows), run_number=0)])
