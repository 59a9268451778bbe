"""Measure one `opinionflow run` command."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import opinionflow
from benchmarks.measure import Measurement, measure_opinionflow
from benchmarks.settings import WORKER_COUNT
from opinionflow.mining.methods import DEFAULT_METHOD
from opinionflow.runners.executor import get_cpu_count

ROW_COUNT_HEADINGS = ("Reviews", "Triplets", "Nouns", "Pairs")


def measure_job(
    inputs: Sequence[Path],
    output_directory: Path,
    method: str = DEFAULT_METHOD,
    worker_count: int = WORKER_COUNT,
) -> Measurement:
    """Measure a run on `inputs`. Delete `output_directory` first, so that the run reuses no stored facts."""
    if output_directory.exists():
        shutil.rmtree(output_directory)
    # Prefer the default worker count, which starts fewer workers for a small input.
    options = [] if worker_count == get_cpu_count() else ["--workers", str(worker_count)]
    return measure_opinionflow("run", *inputs, "--output", output_directory, "--method", method, *options)


def format_row_counts(result_directory: Path) -> list[str]:
    """Return the table cells for `ROW_COUNT_HEADINGS`."""
    results = opinionflow.open(result_directory)
    columns = {"reviews": "copy", "triplets": "negated", "features": "salient", "pairs": "negated"}
    return [f"{sum(map(len, results.parts(table, [column]))):,}" for table, column in columns.items()]
