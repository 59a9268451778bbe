"""Deduplicate stored facts, so that each review occurs once, in its latest version."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.records.deduplication import (
    DEDUP_STATUS_COLUMNS,
    mark_duplicates,
    read_dedup_keys,
    select_latest_versions,
)
from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.partition import Shuffle
from opinionflow.transforms.shuffle.regroup import RegroupBySourceFile, add_source_position


class Shard(NamedTuple):
    """A facts file, and a spill file with the deduplication status of each of its rows."""

    store: ResultStore
    facts_path: str
    dedup_status_path: str

    def read_records(self, *columns: str) -> pa.Table:
        """Read `columns` and `DEDUP_STATUS_COLUMNS` for all records."""
        status = self.store.read_spill(self.dedup_status_path)
        facts = self.store.read_table(self.facts_path, columns)
        return with_columns(facts, **dict(zip(status.column_names, status.columns, strict=True)))

    def read_reviews(self, *columns: str) -> pa.Table:
        """Read `REVIEW_KEY`, `copy` and `columns` for the records that are not rejected."""
        reviews = self.read_records(*REVIEW_KEY, *columns).filter(pc.field("reason").is_null())
        return reviews.select([*REVIEW_KEY, "copy", *columns])


@dataclass
class DeduplicateReviews(beam.PTransform):
    """Map the path of each facts file to a `Shard`. Only the key columns are shuffled."""

    store: ResultStore
    partition_count: int

    def expand(self, facts_paths: beam.PCollection) -> beam.PCollection:
        store = self.store
        return (
            facts_paths
            | beam.Map(_read_keys, store)
            | "By review" >> Shuffle(store, REVIEW_KEY, self.partition_count)
            | beam.Map(select_latest_versions)
            | "By fingerprint" >> Shuffle(store, ["fingerprint"], self.partition_count)
            | beam.Map(mark_duplicates)
            | RegroupBySourceFile(store, DEDUP_STATUS_COLUMNS)
            | beam.MapTuple(lambda path, status: Shard(store, path, store.write_spill(status)))
        )


def _read_keys(facts_path: str, store: ResultStore) -> pa.Table:
    return add_source_position(read_dedup_keys(partial(store.read_table, facts_path)), facts_path)
