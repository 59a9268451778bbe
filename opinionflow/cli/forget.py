"""The `opinionflow forget` command."""

import argparse
from typing import TYPE_CHECKING, Any

from opinionflow.cli.formatting import escape_unprintable, format_count
from opinionflow.cli.options import add_runner_arguments

if TYPE_CHECKING:
    from opinionflow.results.reader import Results

_MAX_LISTED_REVIEWS = 20


def add_parser(subparsers: Any) -> None:
    """Add the `forget` command to `subparsers`."""
    summary = "erase reviews from a result, and exclude them from later runs"
    parser = subparsers.add_parser("forget", help=summary, description=f"{summary.capitalize()}.")
    parser.set_defaults(handler=_run_command)
    parser.add_argument("directory", metavar="DIR", help="the result directory")
    parser.add_argument("review_ids", nargs="+", metavar="REVIEW_ID", help="as in `reviews` or `rejects`")
    parser.add_argument("--entity", metavar="NAME", help="the reviews' entity, if several share an id")
    add_runner_arguments(parser)


def _run_command(args: argparse.Namespace) -> None:
    from opinionflow.cli.progress import TerminalProgress
    from opinionflow.cli.summary import print_json
    from opinionflow.runners.driver.forget import forget

    with TerminalProgress() as progress:
        results = forget(
            args.directory,
            args.review_ids,
            entity=args.entity,
            workers=args.workers,
            runner=args.runner,
            beam_options=args.beam_options,
            progress=progress,
        )
    if args.json:
        print_json(results)
    else:
        _print_erasure_summary(results)


def _print_erasure_summary(results: Results) -> None:
    erased_count = results.typed_changes.erased_count
    same_text_reviews = results.typed_changes.same_text_reviews or []
    print(
        f"Erased {format_count(erased_count, 'review')}." if erased_count else "Already forgotten.", end=" "
    )
    print(f"The result has {format_count(results.typed_manifest.counts.review_count, 'review')}.")
    if same_text_reviews:
        print(f"The same text stays in {format_count(len(same_text_reviews), 'other review')}:")
        for review in same_text_reviews[:_MAX_LISTED_REVIEWS]:
            print(escape_unprintable(f"  {review['review_id']} of {review['entity'] or 'no entity'}"))
    if len(same_text_reviews) > _MAX_LISTED_REVIEWS:
        print(f"  and {len(same_text_reviews) - _MAX_LISTED_REVIEWS:,} more")
    print("A warehouse or a report keeps its copy until it is reloaded or regenerated.")
