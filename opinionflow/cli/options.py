"""Command-line options that several commands share."""

import argparse

from opinionflow.mining.methods import DEFAULT_METHOD, METHODS, Method
from opinionflow.runners.defaults import DEFAULT_RUNNER, RUNNERS


def add_method_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--method`, `--model` and `--extractor` to `parser`."""
    group = parser.add_argument_group("method")
    group.add_argument(
        "--method",
        choices=METHODS,
        default=DEFAULT_METHOD,
        help=f"the extraction method (default: {DEFAULT_METHOD})",
    )
    group.add_argument("--model", metavar="NAME", help="for rules: an installed spaCy model, or a directory")
    group.add_argument("--extractor", metavar="DIR", help="for learned: a model that you trained")


def parse_method(args: argparse.Namespace) -> Method:
    """Build the `Method` that the options of `add_method_arguments` select."""
    return Method(args.method or DEFAULT_METHOD, args.model, args.extractor)


def add_runner_arguments(parser: argparse.ArgumentParser) -> None:
    """Add `--workers`, `--runner` and `--json` to `parser`, and accept unknown arguments as Beam options."""
    parser.set_defaults(beam_options=[])
    parser.add_argument(
        "--workers", type=int, metavar="N", help="worker processes (default: one per core or cluster slot)"
    )
    parser.add_argument(
        "--runner", choices=RUNNERS, default=DEFAULT_RUNNER, help="the Beam runner (default: %(default)s)"
    )
    parser.add_argument("--json", action="store_true", help="print the summary as JSON, for a scheduler")
