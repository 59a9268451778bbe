"""Define the settings that all benchmarks share."""

from pathlib import Path
from typing import NamedTuple

WORKER_COUNT = 2
SMALL_REVIEW_COUNT = 100


class BenchmarkSettings(NamedTuple):
    hotels_directory: Path  # the TripAdvisor corpus, with one subdirectory per city
    city_directory: Path
    products_path: Path
    result_directory: Path | None  # an existing result for the `commands` benchmark
    warehouse_urls: list[str]
    output_directory: Path  # persists after the benchmarks exit
    temporary_directory: Path
    repeat_count: int
    scale_factor: int  # the input size of the `scale` benchmark, as a multiple of the corpus
