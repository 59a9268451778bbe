"""Display the progress of a run on standard error."""

import logging
import math
import time
from collections.abc import Callable
from typing import NamedTuple, Self

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from opinionflow.cli.formatting import escape_unprintable, format_count, format_duration
from opinionflow.runners.driver.progress import Progress
from opinionflow.sources.inference.schema_groups import SchemaGroup, group_files_by_schema
from opinionflow.sources.planner import Plan

_STATUS_INTERVAL_SECONDS = 10  # between status lines, when standard error is not a terminal
_MAX_LISTED_SCHEMAS = 10
_runner_logger = logging.getLogger("opinionflow.runners")


class _Sample(NamedTuple):
    timestamp: float
    record_count: int


class _ProgressLogHandler(logging.Handler):
    """Passes a backend's log messages, such as the URL of its job, to `print_line`."""

    def __init__(self, print_line: Callable[[str], None]) -> None:
        super().__init__()
        self._print_line = print_line

    def emit(self, record: logging.LogRecord) -> None:
        self._print_line(record.getMessage())


class TerminalProgress(Progress):
    """A context manager that shows a progress bar on a terminal, and periodic status lines otherwise."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, soft_wrap=True)
        self._live = Live(console=self._console, transient=True, auto_refresh=False)
        self._total_record_count = 0
        # The rate is measured from the first non-zero count, to exclude the time to load the model.
        self._first_sample: _Sample | None = None
        self._next_status_time = -math.inf
        self._was_mining_done = False
        self._log_handler = _ProgressLogHandler(self._print_line)

    def __enter__(self) -> Self:
        _runner_logger.setLevel(logging.INFO)
        _runner_logger.addHandler(self._log_handler)
        if self._console.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        _runner_logger.removeHandler(self._log_handler)
        self._live.stop()

    def planned(self, plan: Plan) -> None:
        self._total_record_count += plan.record_count
        records, files = format_count(plan.record_count, "record"), format_count(len(plan.files), "file")
        self._print_line(f"Reading {records} from {files}.")
        schema_groups = group_files_by_schema(plan)
        for schema_group in schema_groups[:_MAX_LISTED_SCHEMAS]:
            self._print_line(f"  {_format_schema_group(schema_group)}")
        if (unlisted_count := len(schema_groups) - _MAX_LISTED_SCHEMAS) > 0:
            self._print_line(
                f"  The manifest has the columns of {format_count(unlisted_count, 'more schema')}."
            )

    def remining(self, records: int) -> None:
        self._total_record_count += records
        self._print_line(f"The model has changed: mining {format_count(records, 'stored record')} again.")

    def mined(self, records: int) -> None:
        sample = _Sample(time.monotonic(), records)
        if records and self._first_sample is None:
            self._first_sample = sample
        is_mining_done = records >= self._total_record_count
        status = "Ranking features and scoring pairs." if is_mining_done else self._format_status(sample)
        if self._console.is_interactive:
            self._live.update(self._render_bar(records, status or "Loading the model."), refresh=True)
            return
        is_status_due = not is_mining_done and sample.timestamp >= self._next_status_time
        if status and (is_status_due or is_mining_done != self._was_mining_done):
            self._print_line(status)
            self._next_status_time = sample.timestamp + _STATUS_INTERVAL_SECONDS
            self._was_mining_done = is_mining_done

    def _format_status(self, sample: _Sample) -> str | None:
        """Format the count, rate and remaining time, or return None until the rate can be estimated."""
        if self._first_sample is None:
            return None
        elapsed_seconds = sample.timestamp - self._first_sample.timestamp
        mined_count = sample.record_count - self._first_sample.record_count
        if not mined_count or elapsed_seconds < 1:
            return None
        rate = mined_count / elapsed_seconds
        remaining_time = format_duration((self._total_record_count - sample.record_count) / rate)
        counts = f"{sample.record_count:,} of {self._total_record_count:,} records"
        return f"{counts}, {rate:,.0f} a second, {remaining_time} left"

    def _render_bar(self, record_count: int, status: str) -> RenderableType:
        grid = Table.grid(padding=(0, 1))
        grid.add_row(ProgressBar(self._total_record_count, record_count, width=20), Text(status))
        return grid

    def _print_line(self, line: str) -> None:
        self._console.print(Text(escape_unprintable(line)))


def _format_schema_group(group: SchemaGroup) -> str:
    roles = ", ".join(f"{role} = {' + '.join(names)}" for role, names in group.used_columns.items() if names)
    unused_suffix = f"; left unused: {', '.join(group.unused_columns)}" if group.unused_columns else ""
    count_suffix = f" and {group.file_count - 1:,} more" if group.file_count > 1 else ""
    return f"{group.example_file}{count_suffix} ({group.format}): {roles}{unused_suffix}"
