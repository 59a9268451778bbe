"""The `opinionflow export` command."""

import argparse

from opinionflow.cli.formatting import escape_unprintable, format_count


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Register the `export` command."""
    parser = commands.add_parser(
        "export",
        help="write a table as CSV, XLSX or JSON Lines",
        description="Write a table as CSV, XLSX or JSON Lines.",
    )
    parser.set_defaults(handler=_run_export)
    parser.add_argument("result_directory", metavar="DIR", help="the output directory of a finished run")
    parser.add_argument("table", metavar="TABLE", help="a table name, such as themes, summary or reviews")
    parser.add_argument(
        "--output", required=True, metavar="FILE", help="a file with the extension .csv, .xlsx or .jsonl"
    )
    parser.add_argument(
        "--by",
        metavar="COLUMN",
        help="for summary, trends and topic_summary: aggregate by a kept column instead of entity",
    )


def _run_export(args: argparse.Namespace) -> None:
    from opinionflow.exports.exporter import export_table
    from opinionflow.results.reader import Results

    summary = export_table(Results(args.result_directory), args.table, args.output, args.by)
    sheet_suffix = f", on {summary.sheet_count} sheets" if summary.sheet_count > 1 else ""
    print(
        escape_unprintable(f"Wrote {format_count(summary.row_count, 'row')} to {args.output}{sheet_suffix}.")
    )
