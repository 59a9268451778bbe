"""Benchmark planning and reading for each input format, in a subprocess."""

import sys
from pathlib import Path

from benchmarks.formats import FORMATS
from benchmarks.markdown import (
    TIMING_HEADINGS,
    MarkdownWriter,
    compute_median_seconds,
    format_number,
    format_timing,
)
from benchmarks.measure import Measurement, measure_commands
from benchmarks.reviews import read_raw_reviews, sample_evenly
from benchmarks.settings import SMALL_REVIEW_COUNT, BenchmarkSettings

_COUNT_RECORDS_SCRIPT = (
    "import sys; from benchmarks.reviews import read_records; print(sum(map(len, read_records(sys.argv[1]))))"
)


def run_benchmark(writer: MarkdownWriter, settings: BenchmarkSettings) -> None:
    """Print each format's read time for a large and a small input."""
    reviews = read_raw_reviews(settings.city_directory)
    writer.write_paragraph(
        f"The input is the {len(reviews):,} records of {settings.city_directory.name} "
        f"({reviews.nbytes / 1e6:.0f} MB of text), read on one core."
    )
    writer.start_table(["Format"], [*TIMING_HEADINGS, "Records read", f"Seconds for {SMALL_REVIEW_COUNT}"])
    for label, (file_name, write_reviews) in FORMATS.items():
        with writer.write_row(label) as cells:
            large_path, small_path = (
                settings.temporary_directory / f"{size}-{file_name}" for size in ("large", "small")
            )
            write_reviews(reviews, large_path)
            write_reviews(sample_evenly(reviews, SMALL_REVIEW_COUNT), small_path)
            runs = _measure_reads(large_path, settings.repeat_count)
            cells += [
                *format_timing(runs),
                f"{int(runs[0].output):,}",
                format_number(compute_median_seconds(_measure_reads(small_path, settings.repeat_count))),
            ]


def _measure_reads(path: Path, repeat_count: int) -> list[Measurement]:
    return [
        measure_commands([[sys.executable, "-c", _COUNT_RECORDS_SCRIPT, path]]) for _ in range(repeat_count)
    ]
