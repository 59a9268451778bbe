"""Define the `opinionflow report` command."""

import argparse
from typing import Any

from opinionflow.cli.formatting import escape_unprintable


def add_parser(commands: Any) -> None:
    """Register the `report` command with the `commands` subparsers."""
    summary = "write a result as one web page, to explore offline or to mail"
    parser = commands.add_parser("report", help=summary, description=f"{summary.capitalize()}.")
    parser.set_defaults(handler=_handle_report)
    parser.add_argument("result_directory", metavar="DIR", help="the output directory of `opinionflow run`")
    parser.add_argument(
        "--output", required=True, metavar="FILE.html", help="the path of the HTML file to write"
    )
    parser.add_argument(
        "--entity",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME",
        help="report only on these entities",
    )
    parser.add_argument(
        "--by", metavar="COLUMN", help="compare the values of a --keep column instead of entities"
    )
    parser.add_argument("--since", metavar="DATE", help="the first day to include, as YYYY-MM-DD")
    parser.add_argument("--until", metavar="DATE", help="the last day to include, as YYYY-MM-DD")


def _handle_report(args: argparse.Namespace) -> None:
    from opinionflow.report.render import write_report

    write_report(
        args.result_directory,
        args.output,
        entities=args.entity,
        by=args.by,
        since=args.since,
        until=args.until,
    )
    print(escape_unprintable(f"Report: {args.output} (open it in a browser)"))
