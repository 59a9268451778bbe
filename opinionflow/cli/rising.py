"""The `opinionflow rising` command."""

import argparse
import json

from opinionflow.cli.formatting import escape_unprintable


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Register the `rising` command."""
    summary = "list the themes that are rising, by date or between two values of a kept column"
    parser = commands.add_parser("rising", help=summary, description=f"{summary.capitalize()}.")
    parser.set_defaults(handler=_print_rising)
    parser.add_argument("result_directory", metavar="DIR", help="the output directory of a finished run")
    parser.add_argument(
        "--by",
        nargs=3,
        metavar=("COLUMN", "EARLIER", "RECENT"),
        help="compare two values of a kept column, such as `version 4.1 4.2`, instead of dates",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object per theme")


def _print_rising(args: argparse.Namespace) -> None:
    from opinionflow.analysis.rising_themes import compare_themes
    from opinionflow.cli.rankings import format_rising
    from opinionflow.results.reader import Results

    directory = args.result_directory
    themes = compare_themes(directory, *args.by) if args.by else Results(directory).table("themes")
    rows = (
        themes.filter(themes["rising"])
        .sort_by([("q_value", "ascending"), ("theme", "ascending")])
        .to_pylist()
    )
    if args.json:
        lines = [json.dumps(row, default=str) for row in rows]
    elif rows:
        lines = format_rising(
            "Rising",
            [row | {"theme": " of ".join(filter(None, (row["theme"], row.get("group"))))} for row in rows],
        )
    elif themes["rising"].null_count < len(themes):
        lines = ["No theme is clearly rising."]
    else:
        lines = ["No theme could be tested. That needs themes, and both earlier and recent reviews."]
    for line in lines:
        print(escape_unprintable(line))
