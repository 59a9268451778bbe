"""The `opinionflow features` command."""

import argparse

from opinionflow.cli.formatting import escape_unprintable


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Register the `features` command."""
    parser = commands.add_parser(
        "features",
        help="print a result's feature list, to edit and pass to --features",
        description="Print a result's feature list in the format of --features, with each feature's terms.",
    )
    parser.set_defaults(handler=_print_features)
    parser.add_argument("result_directory", metavar="DIR", help="the output directory of a finished run")


def _print_features(args: argparse.Namespace) -> None:
    from opinionflow.exports.feature_list import format_feature_list
    from opinionflow.results.reader import Results

    for line in format_feature_list(Results(args.result_directory)).splitlines():
        print(escape_unprintable(line))
