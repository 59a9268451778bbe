"""Build the rows of `reviews` and `rejects`, and count the records."""

from dataclasses import dataclass

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.records.counts import COUNTED_COLUMNS, RecordCounts, count_records, sum_record_counts
from opinionflow.records.deduplication import format_source
from opinionflow.sources.records import TABLE_NAME_PREFIX
from opinionflow.transforms import metrics
from opinionflow.transforms.deduplication import Shard


class ListReviews(beam.PTransform):
    """Map each `Shard` to its rows of `reviews`."""

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return shards | beam.Map(_build_review_rows)


class ListRejects(beam.PTransform):
    """Map each `Shard` to its rows of `rejects`."""

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return shards | beam.Map(_build_reject_rows)


@dataclass
class CountRecords(beam.PTransform):
    """Reduce `Shard`s and `input_counts` to one `RecordCounts`."""

    input_counts: beam.PCollection
    run_number: int = 0  # identifies the records that this run ingested

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        shard_counts = shards | beam.Map(_count_shard_records, self.run_number)
        return (shard_counts, self.input_counts) | beam.Flatten() | beam.CombineGlobally(sum_record_counts)


def _count_shard_records(shard: Shard, run_number: int) -> RecordCounts:
    counts = count_records(shard.read_records(*COUNTED_COLUMNS), run_number)
    metrics.RECORDS_REJECTED.inc(counts.rejected_count)
    return counts


def _build_review_rows(shard: Shard) -> pa.Table:
    reviews = shard.read_reviews("file", "row", "group", "date", "rating", "rating_scale", "text", "kept")
    kept_columns = {
        name: pc.list_element(reviews["kept"], index)
        for index, name in enumerate(shard.store.output_schema.kept_columns)
    }
    is_table_row = pc.starts_with(reviews["file"], TABLE_NAME_PREFIX)
    row_indices = pc.if_else(is_table_row, pc.subtract(reviews["row"], 1), None)
    return with_columns(
        reviews, **{"source": format_source(reviews), "row_index": row_indices, **kept_columns}
    )


def _build_reject_rows(shard: Shard) -> pa.Table:
    rejects = shard.read_records(*REVIEW_KEY, "file", "row", "text").filter(pc.field("reason").is_valid())
    return with_columns(rejects, source=format_source(rejects))
