"""Print Markdown tables row by row, so that a failed measurement does not discard the other rows."""

import math
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import median

from benchmarks.measure import Measurement

MEMORY_HEADING = "Peak memory, GB"
TIMING_HEADINGS = ("Seconds", "Range", "Runs", MEMORY_HEADING)


class MarkdownWriter:
    """A writer of Markdown to stdout that records the names of failed measurements in `failures`."""

    def __init__(self) -> None:
        self.failures: list[str] = []
        self._column_count = 0

    def write_paragraph(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def start_table(self, label_headings: Sequence[str], value_headings: Sequence[str]) -> None:
        """Print a table header with left-aligned label columns and right-aligned value columns."""
        self._column_count = len(label_headings) + len(value_headings)
        print()
        self._print_cells([*label_headings, *value_headings])
        self._print_cells(["---"] * len(label_headings) + ["---:"] * len(value_headings))

    @contextmanager
    def write_row(self, *labels: str) -> Iterator[list[str]]:
        """Yield a list of cells for the caller to extend, and print it on exit, even after an exception."""
        cells = list(labels)
        previous_failure_count = len(self.failures)
        with self.catch_failures(", ".join(labels)):
            yield cells
        self._print_cells(cells + ["failed"] * (len(self.failures) - previous_failure_count))

    @contextmanager
    def catch_failures(self, name: str) -> Iterator[None]:
        """Suppress an exception, print its traceback, and append `name` to `failures`."""
        try:
            yield
        except Exception:
            self.failures.append(name)
            print(f"Failed: {name}\n{traceback.format_exc()}", file=sys.stderr, flush=True)

    def _print_cells(self, cells: Sequence[str]) -> None:
        print("|", " | ".join([*cells, *[""] * (self._column_count - len(cells))]), "|", flush=True)


def format_timing(runs: Sequence[Measurement]) -> list[str]:
    """Return the table cells for `TIMING_HEADINGS`."""
    peak_bytes = max(run.peak_bytes for run in runs)
    return [
        *format_median_and_range([run.seconds for run in runs]),
        str(len(runs)),
        f"{peak_bytes / 1e9:.2f}",
    ]


def compute_median_seconds(runs: Sequence[Measurement]) -> float:
    return median(run.seconds for run in runs)


def format_median_and_range(values: Sequence[float]) -> list[str]:
    """Return two table cells. The range is empty for a single value."""
    value_range = f"{format_number(min(values))}–{format_number(max(values))}" if len(values) > 1 else ""
    return [format_number(median(values)), value_range]


def format_number(value: float) -> str:
    """Format `value` with three significant digits, or with all its integer digits if it has more."""
    decimals = 2 - math.floor(math.log10(value)) if value else 0
    return f"{value:,.{max(decimals, 0)}f}"
