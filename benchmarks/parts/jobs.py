"""Compare `opinionflow run` end to end with the baseline, on several inputs.

The baseline only parses the accepted reviews. It uses en_core_web_sm without NER, `nlp.pipe` with a batch
size of 16, and two single-threaded processes.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pyarrow.compute as pc

import opinionflow
from benchmarks import arithmetic
from benchmarks.job import measure_job
from benchmarks.markdown import (
    TIMING_HEADINGS,
    MarkdownWriter,
    compute_median_seconds,
    format_number,
    format_timing,
)
from benchmarks.measure import Measurement, measure_commands
from benchmarks.reviews import read_raw_reviews, sample_evenly, write_csv
from benchmarks.settings import SMALL_REVIEW_COUNT, WORKER_COUNT, BenchmarkSettings
from opinionflow.mining.learned.tokens import tokenize
from opinionflow.mining.methods import DEFAULT_METHOD, METHODS
from opinionflow.mining.rules import spacy_model
from opinionflow.runners.defaults import SINGLE_THREAD_ENVIRONMENT

BASELINE_VARIANT, SINGLE_WORKER_VARIANT = "baseline", f"{DEFAULT_METHOD}, one worker"
_LONG_REVIEW_COUNT = 1000


def run_benchmark(writer: MarkdownWriter, settings: BenchmarkSettings) -> None:
    """Print one row per input and variant."""
    writer.start_table(
        ["Input", "Method"], [*TIMING_HEADINGS, "Speedup over baseline", "Fraction of peak throughput"]
    )
    for name, input_path in _prepare_inputs(settings).items():
        with writer.catch_failures(name):
            runs_by_variant, texts = run_interleaved(input_path, settings)
            baseline_seconds = compute_median_seconds(runs_by_variant[BASELINE_VARIANT])
            token_count = sum(len(tokenize(text).words) for text in texts)
            label = f"{name}: {len(texts):,} reviews of {token_count // len(texts):,} tokens"
            for variant, runs in runs_by_variant.items():
                with writer.write_row(label, variant) as cells:
                    seconds = compute_median_seconds(runs)
                    cells += [*format_timing(runs), format_number(baseline_seconds / seconds)]
                    if core_count := {DEFAULT_METHOD: WORKER_COUNT, SINGLE_WORKER_VARIANT: 1}.get(variant):
                        cells.append(arithmetic.format_efficiency(core_count * seconds / token_count))
                label = ""


def run_interleaved(
    input_path: Path, settings: BenchmarkSettings
) -> tuple[dict[str, list[Measurement]], list[str]]:
    """Measure the variants in interleaved order, so that drift in machine speed affects them equally.

    Returns:
        The measurements of each variant, and the texts of the accepted reviews.
    """
    model_path = spacy_model.locate_model(None)  # download the model before any measurement
    output_directory, runs = settings.temporary_directory / "result", defaultdict(list)
    for repeat_index in range(settings.repeat_count):
        for method in METHODS:
            runs[method].append(measure_job([input_path], output_directory, method))
        if input_path == settings.city_directory:
            runs[SINGLE_WORKER_VARIANT].append(measure_job([input_path], output_directory, worker_count=1))
        texts = opinionflow.open(output_directory).table("reviews")["text"].to_pylist()
        if repeat_index % 3 == 0:
            command = [sys.executable, Path(__file__).parents[1] / "baseline.py", model_path]
            commands = [[*command, path] for path in write_shards(texts, settings.temporary_directory)]
            runs[BASELINE_VARIANT].append(measure_commands(commands, SINGLE_THREAD_ENVIRONMENT))
    return runs, texts


def write_shards(texts: Sequence[str], directory: Path) -> list[Path]:
    """Write `texts` in order to `WORKER_COUNT` JSON Lines files, balanced by character count."""
    shards: list[list[str]] = [[] for _ in range(WORKER_COUNT)]
    sizes = [0] * WORKER_COUNT
    for text in texts:
        smallest_index = sizes.index(min(sizes))
        shards[smallest_index].append(json.dumps(text) + "\n")
        sizes[smallest_index] += len(text)
    paths = [directory / f"texts-{index}.jsonl" for index in range(WORKER_COUNT)]
    for path, lines in zip(paths, shards, strict=True):
        path.write_text("".join(lines), encoding="utf-8")
    return paths


def _prepare_inputs(settings: BenchmarkSettings) -> dict[str, Path]:
    reviews, directory = read_raw_reviews(settings.hotels_directory), settings.temporary_directory
    length_order = pc.array_sort_indices(pc.binary_length(reviews["text"]), order="descending")
    return {
        settings.city_directory.name.title(): settings.city_directory,
        "Products": settings.products_path,
        "Long": write_csv(reviews.take(length_order[:_LONG_REVIEW_COUNT]), directory / "long.csv"),
        "Small": write_csv(sample_evenly(reviews, SMALL_REVIEW_COUNT), directory / "small.csv"),
    }
