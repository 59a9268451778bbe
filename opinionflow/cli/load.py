"""The `opinionflow load` command."""

import argparse
import json

from opinionflow.cli.formatting import escape_unprintable, format_count, format_duration


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Register the `load` command."""
    parser = commands.add_parser(
        "load",
        help="synchronise a database with a result",
        description="Synchronise a database with a result.",
    )
    parser.set_defaults(handler=_run_load)
    parser.add_argument("result_directory", metavar="DIR", help="the output directory of a finished run")
    parser.add_argument(
        "--to",
        metavar="URL",
        help="duckdb:///file.db, postgresql://user@host/database or bigquery://project/dataset "
        "(default: $OPINIONFLOW_WAREHOUSE_URL)",
    )
    parser.add_argument(
        "--schema", metavar="NAME", help="the target schema (default: the database's default)"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="send every row, and replace tables from other sources"
    )
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")


def _run_load(args: argparse.Namespace) -> None:
    import msgspec

    from opinionflow.warehouse.loader import load

    summary = load(args.result_directory, args.to, schema=args.schema, overwrite=args.overwrite)
    destination = escape_unprintable(f"{summary.warehouse} (schema {summary.schema})")
    if args.json:
        print(json.dumps(msgspec.to_builtins(summary)))
    elif summary.changed:
        print(
            f"Loaded {destination} in {format_duration(summary.seconds)}: sent {summary.reviews_sent:,} of "
            f"{format_count(summary.reviews, 'review')}, and removed {summary.reviews_removed:,}."
        )
    else:
        print(f"Nothing to load: {destination} already contains this result.")
