"""Argument parsing and terminal output. Each command imports its dependencies lazily, when it runs."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from opinionflow.cli import analyze, crawl, evaluate, export, features, forget, load, report, rising, run
from opinionflow.cli.formatting import escape_unprintable
from opinionflow.errors import InputError, OpinionflowError
from opinionflow.runners.errors import DryRunExit


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, by default `sys.argv`.

    Returns:
        The exit code: 0 on success, 2 for invalid usage or input, and 1 for any other failure.
    """
    args = _parse_arguments(argv)
    # Handle a scheduler's SIGTERM like Ctrl-C, so that cleanup runs.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if result_directory := getattr(args, "result_directory", None):
            _finish_erasure(result_directory)
        args.handler(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except DryRunExit as dry_run:
        print(dry_run, file=sys.stderr)
    except (OpinionflowError, OSError) as error:
        if os.environ.get("OPINIONFLOW_DEBUG"):
            raise
        print("opinionflow:", "\n".join(map(escape_unprintable, str(error).splitlines())), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("opinionflow: Interrupted.", file=sys.stderr)
        return 1
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    return 0


def _finish_erasure(result_directory: str) -> None:
    """Delete the files that remain if a `forget` was killed after its commit."""
    from opinionflow import storage
    from opinionflow.results.compaction import finish_erasure

    with suppress(OSError):  # a reader may lack write access
        finish_erasure(storage.make_absolute(result_directory))


def _parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _build_parser()
    args, unknown_arguments = parser.parse_known_args(argv)
    if "beam_options" in args:
        args.beam_options = unknown_arguments  # the backend rejects those that are not Beam options
    elif unknown_arguments:
        if "to" in args:  # the shell may have split an unquoted database URL inside its password
            unknown_arguments = [
                argument.partition("=")[0] if argument.startswith("--") else "***"
                for argument in unknown_arguments
            ]
        parser.error(f"unrecognized arguments: {' '.join(unknown_arguments)}")
    return args


def _build_parser() -> argparse.ArgumentParser:
    # If abbreviations were allowed, adding an option could change the meaning of a user's script.
    create_parser = partial(argparse.ArgumentParser, allow_abbrev=False)
    parser = create_parser(prog="opinionflow", description="Mine features and opinions from reviews.")
    subparsers = parser.add_subparsers(  # type: ignore[call-overload]
        title="commands", required=True, metavar="COMMAND", parser_class=create_parser
    )
    for command in (run, report, rising, features, forget, analyze, load, export, evaluate, crawl):
        command.add_parser(subparsers)
    return parser
