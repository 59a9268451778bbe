"""Benchmark the commands that operate on a result, and the latency of the interactive ones."""

import shutil
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa

import opinionflow
from benchmarks.job import measure_job
from benchmarks.markdown import (
    TIMING_HEADINGS,
    MarkdownWriter,
    compute_median_seconds,
    format_median_and_range,
    format_number,
    format_timing,
)
from benchmarks.measure import Command, Measurement, measure_opinionflow
from benchmarks.reviews import read_raw_reviews, sample_evenly, write_csv
from benchmarks.settings import SMALL_REVIEW_COUNT, BenchmarkSettings

_BATCH_REVIEW_COUNT = 1000
_SAMPLE_REVIEW = "The room was lovely but the wifi was slow."


def run_benchmark(writer: MarkdownWriter, settings: BenchmarkSettings) -> None:
    """Print each command's time on a large and a small result, and then the latency table."""
    reviews, directory = read_raw_reviews(settings.city_directory), settings.temporary_directory
    small_result, large_result = directory / "small", settings.result_directory or directory / "large"
    measure_job(
        [write_csv(sample_evenly(reviews, SMALL_REVIEW_COUNT), directory / "small.csv")], small_result
    )
    if not settings.result_directory:
        measure_job([settings.city_directory], large_result)
    products = read_raw_reviews(settings.products_path)
    large_runs = _measure_result_commands(
        large_result, sample_evenly(products, _BATCH_REVIEW_COUNT), settings
    )
    small_runs = _measure_result_commands(small_result, sample_evenly(products, SMALL_REVIEW_COUNT), settings)

    review_count = opinionflow.open(large_result).typed_manifest.counts.review_count
    writer.write_paragraph(
        f"The result has {review_count:,} reviews, and the append adds {_BATCH_REVIEW_COUNT:,}. "
        f"In the last column, both counts are {SMALL_REVIEW_COUNT}."
    )
    writer.start_table(["Command"], [*TIMING_HEADINGS, f"Seconds for {SMALL_REVIEW_COUNT}"])
    for name, runs in large_runs.items():
        with writer.write_row(name) as cells:
            cells += [*format_timing(runs), format_number(compute_median_seconds(small_runs[name]))]
    _write_latency_table(writer, reviews["text"].to_pylist(), settings)


def _measure_result_commands(
    result_directory: Path, appended_reviews: pa.Table, settings: BenchmarkSettings
) -> dict[str, list[Measurement]]:
    runs, directory = defaultdict(list), settings.temporary_directory / "commands"
    for _ in range(settings.repeat_count):
        shutil.copytree(result_directory, directory / "result", symlinks=True)
        write_csv(appended_reviews, directory / "append.csv")
        for name, arguments in _iter_commands(directory, settings.warehouse_urls):
            runs[name].append(measure_opinionflow(*arguments))
        shutil.rmtree(directory)
    return runs


def _iter_commands(directory: Path, warehouse_urls: Sequence[str]) -> Iterator[tuple[str, Command]]:
    result_directory, schema = directory / "result", f"benchmark_{uuid.uuid4().hex[:8]}"
    load_commands = {
        urlsplit(url).scheme: ["load", result_directory, "--to", url, "--schema", schema]
        for url in (f"duckdb:///{directory}/reviews.duckdb", *warehouse_urls)
    }
    yield "`report`", ["report", result_directory, "--output", directory / "report.html"]
    for table, extension in (("summary", "xlsx"), ("triplets", "csv"), ("reviews", "jsonl")):
        yield (
            f"`export` of `{table}`, {extension}",
            ["export", result_directory, table, "--output", directory / f"out.{extension}"],
        )
    yield from ((f"`load`, {scheme}", command) for scheme, command in load_commands.items())
    yield "`run --append`", ["run", directory / "append.csv", "--output", result_directory, "--append"]
    yield from ((f"Incremental `load`, {scheme}", command) for scheme, command in load_commands.items())


def _write_latency_table(writer: MarkdownWriter, texts: list[str], settings: BenchmarkSettings) -> None:
    repeat_count = settings.repeat_count
    writer.start_table(["Operation"], ["Milliseconds", "Range"])
    for name, arguments in (("`--help`", ["--help"]), ("`analyze`, cold", ["analyze", _SAMPLE_REVIEW])):
        with writer.write_row(name) as cells:
            runs = [measure_opinionflow(*arguments) for _ in range(repeat_count)]
            cells += format_median_and_range([1000 * run.seconds for run in runs])
    opinionflow.analyze(_SAMPLE_REVIEW)
    with writer.write_row(f"`opinionflow.analyze`, warm: {SMALL_REVIEW_COUNT} calls of one review") as cells:
        cells += format_median_and_range(
            [_measure_analyze_ms([text]) for text in texts[-SMALL_REVIEW_COUNT:]]
        )
    with writer.write_row(
        f"`opinionflow.analyze`, warm: one call of {_BATCH_REVIEW_COUNT:,} reviews"
    ) as cells:
        batches = (texts[offset::repeat_count][:_BATCH_REVIEW_COUNT] for offset in range(repeat_count))
        cells += format_median_and_range(list(map(_measure_analyze_ms, batches)))


def _measure_analyze_ms(texts: list[str]) -> float:
    start = time.perf_counter()
    opinionflow.analyze(texts)
    return 1000 * (time.perf_counter() - start)
