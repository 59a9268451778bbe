"""The `opinionflow analyze` command."""

import argparse
import io
import json
import sys
from typing import TYPE_CHECKING, Any

from opinionflow.cli.formatting import escape_unprintable
from opinionflow.cli.options import add_method_arguments, parse_method
from opinionflow.errors import InputError
from opinionflow.sources.limits import MAX_REVIEW_CHARACTERS

if TYPE_CHECKING:
    from opinionflow.analysis import Analysis

_STYLES = {
    "feature": "bold",
    "positive": "blue underline",
    "negative": "red underline",
    "neutral": "underline",
}
_REJECT_MESSAGES = {
    "empty": "has no words",
    "unreadable": "is garbled",
    "not_english": "is not English",
    "too_long": f"has over {MAX_REVIEW_CHARACTERS:,} characters",
}
_MAX_INPUT_BYTES = 64 << 20


def add_parser(commands: Any) -> None:
    """Register the command on the argparse subparsers `commands`."""
    summary = "show the triplets of one review"
    parser = commands.add_parser("analyze", help=summary, description=f"{summary.capitalize()}.")
    parser.set_defaults(handler=_run_analyze)
    add = parser.add_argument
    add(
        "text", nargs="?", default="-", metavar="TEXT", help="the review, in quotes (default: standard input)"
    )
    add("--lines", action="store_true", help="take each line as a review of its own")
    add("--json", action="store_true", help="print a JSON object for each review")
    add("--features", metavar="FILE", help="map each triplet to one of these, as `run` does")
    add_method_arguments(parser)


def _run_analyze(args: argparse.Namespace) -> None:
    from opinionflow.analysis import analyze

    text = _read_standard_input() if args.text == "-" else args.text
    texts = [line.removesuffix("\n") for line in io.StringIO(text, None)] if args.lines else [text]
    analyses = analyze(texts, method=parse_method(args), features=args.features)
    if not args.lines and (reason := analyses[0].reason):
        raise InputError(f"The text {_REJECT_MESSAGES[reason]}.")
    for analysis in analyses:
        if args.json:
            triplets = [triplet._asdict() for triplet in analysis.triplets]  # The field names are public.
            print(json.dumps({"text": analysis.text, "triplets": triplets, "reason": analysis.reason}))
        else:
            _print_analysis(analysis)


def _read_standard_input() -> str:
    from opinionflow import storage

    if sys.stdin.isatty():
        print("Type a review, and end it with Ctrl-D.", file=sys.stderr)
    data = sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)
    if len(data) > _MAX_INPUT_BYTES:
        raise InputError(
            f"Standard input is over {_MAX_INPUT_BYTES >> 20} MB. Pass a corpus to `opinionflow run`."
        )
    return storage.decode_text(data)


def _print_analysis(analysis: Analysis) -> None:
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    from opinionflow.analysis.render import format_labels, get_sentiment, split_into_segments

    console, text = Console(), Text()
    for segment, style in split_into_segments(analysis):
        lines = segment.replace("\r\n", "\n").replace("\t", " ").split("\n")
        text.append("\n".join(map(escape_unprintable, lines)), _STYLES.get(style or ""))
    text.rstrip()
    console.print(text, soft_wrap=True)
    table = Table.grid(padding=(0, 2))
    for triplet in analysis.triplets:
        mapping_suffix = (
            f" → {triplet.salient_feature}" if triplet.salient_feature not in (None, triplet.feature) else ""
        )
        table.add_row(
            Text(
                escape_unprintable(f"{triplet.feature or '(implicit)'}{mapping_suffix}"), _STYLES["feature"]
            ),
            Text(escape_unprintable(triplet.phrase)),
            Text(f"{triplet.polarity:+.2f}", _STYLES[get_sentiment(triplet)].replace("underline", "")),
            Text(escape_unprintable(format_labels(triplet)), "dim"),
        )
    if analysis.triplets:
        console.print(Padding(table, (0, 0, 0, 2), expand=False))
    else:
        print(
            f"  This text {_REJECT_MESSAGES[analysis.reason]}." if analysis.reason else "  No opinion found."
        )
