"""Read and sample real reviews, for the benchmarks that generate their input."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import plan_input
from opinionflow.sources.reader import read_work_unit

COLUMNS = ["entity", "date", "title", "text"]


def read_raw_reviews(path: Path) -> pa.Table:
    """Read `COLUMNS` of all records at `path`, without cleaning or filtering."""
    return pa.concat_tables(records.select(COLUMNS) for records in read_records(path))


def read_records(path: Path) -> Iterator[pa.Table]:
    """Yield the records at `path` in batches, using the job's planner and readers."""
    for unit in plan_input([str(path)], ReadOptions(), worker_count=1).units:
        yield from read_work_unit(unit)


def sample_evenly(reviews: pa.Table, max_rows: int) -> pa.Table:
    """Return at most `max_rows` evenly spaced rows of `reviews`."""
    row_count = min(max_rows, len(reviews))
    return reviews.take([index * len(reviews) // row_count for index in range(row_count)])


def write_csv(reviews: pa.Table, path: Path) -> Path:
    """Write `reviews` to `path`, and return `path`."""
    pyarrow.csv.write_csv(reviews, path)
    return path
