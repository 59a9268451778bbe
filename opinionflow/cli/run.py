"""The `opinionflow run` command."""

import argparse
from typing import Any

from opinionflow.cli.options import add_method_arguments, add_runner_arguments, parse_method
from opinionflow.errors import InputError
from opinionflow.runners.defaults import DEFAULT_MIN_FEATURES
from opinionflow.sources.options import DATE_ORDERS, ROLES, TXT_UNITS


def add_parser(subparsers: Any) -> None:
    """Add the `run` command to `subparsers`."""
    summary = "mine reviews into tables"
    parser = subparsers.add_parser("run", help=summary, description=f"{summary.capitalize()}.")
    add_argument = parser.add_argument
    add_argument(
        "inputs", nargs="*", metavar="INPUT", help="a file, directory or glob: local, gs:// or s3://"
    )
    add_argument("--output", required=True, metavar="DIR", help="the result directory")
    add_argument(
        "--append", action="store_true", help="add new reviews to the result in DIR, with its settings"
    )
    add_argument("--overwrite", action="store_true", help="replace the result in DIR")
    add_runner_arguments(parser)
    add_method_arguments(parser)
    parser.set_defaults(handler=_run_command, method=None)  # an append defaults to the stored method

    add_argument = parser.add_argument_group("review ids").add_argument
    add_argument(
        "--id-prefix", default="", metavar="TEXT", help="prepend TEXT to each id, to separate two sources"
    )
    add_argument(
        "--accept-edits", action="store_true", help="replace reviews by id, even if the texts are unrelated"
    )

    add_argument = parser.add_argument_group("features").add_argument
    add_argument(
        "--features",
        metavar="FILE",
        help="use these features: one per line, optionally `feature: alias, alias`",
    )
    add_argument(
        "--min-features",
        type=int,
        metavar="N",
        help=f"discover at least N features (default: {DEFAULT_MIN_FEATURES})",
    )
    add_argument(
        "--rediscover", action="store_true", help="with --append: discover features again, from all reviews"
    )
    add_argument("--group", metavar="COLUMN", help="discover features for each value of this column")

    add_argument = parser.add_argument_group("input schema, where it cannot be inferred").add_argument
    add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help=f"the column for a role; an empty NAME disables the role; roles: {', '.join(ROLES)}",
    )
    add_argument("--keep", action="append", default=[], metavar="COLUMN", help="copy a column to `reviews`")
    add_argument(
        "--date-order", choices=DATE_ORDERS, help="whether 03/04/2024 has the day or the month first"
    )
    add_argument("--rating-scale", type=float, metavar="N", help="the maximum rating")
    add_argument("--encoding", metavar="NAME", help="the encoding of files that are not Unicode: cp1251")
    add_argument("--txt-unit", choices=TXT_UNITS, help="the part of a .txt file that is one review")


def _run_command(args: argparse.Namespace) -> None:
    from opinionflow.cli.progress import TerminalProgress
    from opinionflow.cli.summary import print_json, print_summary
    from opinionflow.runners.driver.run import run

    has_method_option = any(value is not None for value in (args.method, args.model, args.extractor))
    with TerminalProgress() as progress:
        results = run(
            args.inputs,
            args.output,
            method=parse_method(args) if has_method_option else None,
            features=args.features,
            min_features=args.min_features,
            columns=_parse_column_options(args.column),
            keep=args.keep,
            group=args.group,
            date_order=args.date_order,
            rating_scale=args.rating_scale,
            encoding=args.encoding,
            txt_unit=args.txt_unit,
            workers=args.workers,
            runner=args.runner,
            beam_options=args.beam_options,
            append=args.append,
            rediscover=args.rediscover,
            overwrite=args.overwrite,
            id_prefix=args.id_prefix,
            accept_edits=args.accept_edits,
            progress=progress,
        )
    if args.json:
        print_json(results)
    else:
        print_summary(results, args.output, args.append)


def _parse_column_options(values: list[str]) -> dict[str, str]:
    """Parse the ROLE=NAME `values` of `--column` into column names by role."""
    columns: dict[str, str] = {}
    for value in values:
        role, separator, name = value.partition("=")
        if not separator:
            raise InputError(f"--column {value} must have the form ROLE=NAME, such as text=Comment.")
        if columns.setdefault(role, name) != name:
            raise InputError(f"--column names both {columns[role]!r} and {name!r} for {role}. Choose one.")
    return columns
