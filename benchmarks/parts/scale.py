"""Benchmark the job on generated corpora of 1 and `scale_factor` times the size of the hotel corpus."""

from pathlib import Path

import pyarrow.csv

from benchmarks.job import ROW_COUNT_HEADINGS, format_row_counts, measure_job
from benchmarks.markdown import MEMORY_HEADING, MarkdownWriter, format_number
from benchmarks.recombination import Recombiner
from benchmarks.reviews import read_raw_reviews
from benchmarks.settings import BenchmarkSettings


def run_benchmark(writer: MarkdownWriter, settings: BenchmarkSettings) -> None:
    """Print one row per corpus size."""
    _generate_missing_inputs(settings)
    writer.start_table(
        ["Corpus"], ["Input, GB", "Seconds", "Relative time", MEMORY_HEADING, *ROW_COUNT_HEADINGS]
    )
    seconds = {}
    for factor in sorted({1, settings.scale_factor}):
        with writer.write_row(f"{factor}×") as cells:
            input_paths = _list_input_paths(settings)[:factor]
            result_directory = settings.output_directory / f"result-{factor}x"
            cells.append(f"{sum(path.stat().st_size for path in input_paths) / 1e9:.2f}")
            measurement = measure_job(input_paths, result_directory)
            seconds[factor] = measurement.seconds
            ratio = f"{measurement.seconds / seconds[1]:.2f}" if 1 in seconds else ""
            cells += [format_number(measurement.seconds), ratio, f"{measurement.peak_bytes / 1e9:.2f}"]
            cells += format_row_counts(result_directory)
    writer.write_paragraph(
        f"Each row is one run. {settings.output_directory} contains the results, for `commands --result`."
    )


def _generate_missing_inputs(settings: BenchmarkSettings) -> None:
    """Write one replica of the hotel corpus to each input path that does not exist."""
    missing_paths = {
        index: path for index, path in enumerate(_list_input_paths(settings)) if not path.exists()
    }
    if missing_paths:
        recombiner = Recombiner(read_raw_reviews(settings.hotels_directory))
        for index, path in missing_paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary_path = path.with_name(f".{path.name}")
            pyarrow.csv.write_csv(recombiner.generate_reviews(index), temporary_path)
            temporary_path.rename(path)


def _list_input_paths(settings: BenchmarkSettings) -> list[Path]:
    return [
        settings.output_directory / "input" / f"{index + 1:02}.csv" for index in range(settings.scale_factor)
    ]
