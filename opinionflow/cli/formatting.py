"""Format values for terminal output."""

import io
import sys
from collections.abc import Container, Sequence


def escape_unprintable(text: str) -> str:
    """Escape the non-printable characters in `text`, so that a terminal does not interpret them."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def format_count(count: int, noun: str) -> str:
    """Format `count` followed by the singular or plural of `noun`, as in "1,200 reviews"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_duration(seconds: float) -> str:
    """Format `seconds` in at most two units, as in "3 min 20 s"."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def render_table(
    rows: Sequence[Sequence[str]], right_aligned_columns: Container[int], column_gap: int
) -> list[str]:
    """Render a table as plain lines, which are never wrapped or truncated.

    Args:
        rows: The cells of each row, starting with the header. Non-printable characters are escaped.
        right_aligned_columns: The indices of the columns to align right. The others are aligned left.
        column_gap: The number of spaces between columns.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, column_gap))
    for index in range(len(rows[0])):
        grid.add_column(justify="right" if index in right_aligned_columns else "left")
    for row in rows:
        # `Text` stops rich from interpreting markup and emoji codes in users' text.
        grid.add_row(*(Text(escape_unprintable(cell)) for cell in row))
    buffer = io.StringIO()
    Console(file=buffer, width=sys.maxsize, color_system=None).print(grid)
    return [line.rstrip() for line in buffer.getvalue().splitlines()]
