"""The `opinionflow crawl` command."""

import argparse
import math
from pathlib import Path

from opinionflow.cli.formatting import escape_unprintable
from opinionflow.errors import InputError, OpinionflowError


def add_parser(commands: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    """Register the `crawl` command."""
    parser = commands.add_parser(
        "crawl",
        help="collect reviews from web pages",
        description="Collect the reviews of paginated web pages, as input for `run`.",
    )
    parser.add_argument("urls", nargs="+", metavar="URL", help="the first page of a review listing")
    parser.add_argument("--output", required=True, metavar="FILE.jsonl", help="a local file")
    parser.add_argument("--append", action="store_true", help="append new reviews to an existing file")
    parser.add_argument(
        "--max-pages", type=int, metavar="N", help="page limit per URL (default: fail after 100)"
    )
    parser.add_argument(
        "--delay", type=float, default=1.0, metavar="SECONDS", help="delay between requests (default: 1)"
    )
    parser.add_argument(
        "--select",
        action="append",
        default=[],
        metavar="ROLE=CSS",
        help="for pages without schema.org reviews: review=.review, text=p, rating=.stars@title; "
        "also review_id, entity, title, pros, cons, date, rating_scale, url, and next (the next page's link)",
    )
    parser.set_defaults(handler=_run_crawl)


def _run_crawl(args: argparse.Namespace) -> None:
    from rich.console import Console

    from opinionflow.crawler.client import CrawlLimits
    from opinionflow.crawler.crawler import crawl_reviews

    _validate_arguments(args)
    selectors = dict(selector_argument.split("=", 1) for selector_argument in args.select)
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    with console.status("Crawling") as status:
        stats = crawl_reviews(
            args.urls,
            Path(args.output).expanduser(),
            selectors=selectors,
            limits=CrawlLimits(max_pages=args.max_pages or CrawlLimits.max_pages, delay_seconds=args.delay),
            append=args.append,
            # Warnings quote text from the site, which may contain terminal control sequences.
            on_warning=lambda message: console.print("warning:", escape_unprintable(message)),
            on_progress=lambda stats: status.update(
                f"{stats.page_count:,} pages, {stats.written_review_count:,} reviews"
            ),
        )
    print(
        f"Reviews written: {stats.written_review_count:,}. Pages read: {stats.page_count:,}. "
        f"File: {args.output}"
    )
    if stats.aborted_urls:
        raise OpinionflowError(
            f"The crawl of {', '.join(stats.aborted_urls)} did not finish: see the warnings."
        )
    if not stats.extracted_review_count:
        raise InputError(
            "No review with a text matches --select."
            if "review" in selectors
            else "The pages contain no valid schema.org reviews. Specify CSS selectors with --select."
        )
    if stats.failed_page_count:
        raise OpinionflowError(
            f"Failed pages: {stats.failed_page_count:,}. To retry them, run with --append."
        )
    if stats.reached_page_limit and args.max_pages is None:
        raise OpinionflowError(
            f"A listing has more than {CrawlLimits.max_pages} pages. "
            "To read the rest, run with --append and a higher --max-pages."
        )


def _validate_arguments(args: argparse.Namespace) -> None:
    if "://" in args.output:
        raise InputError(
            f"--output must be a local file, not {args.output}, because it is appended to after each page."
        )
    if args.max_pages is not None and args.max_pages < 1:
        raise InputError(f"--max-pages must be 1 or more, not {args.max_pages}.")
    if not 0 <= args.delay < math.inf:
        raise InputError(f"--delay must be 0 or more seconds, not {args.delay}.")
    for selector_argument in args.select:
        if "=" not in selector_argument:
            raise InputError(f"--select takes ROLE=CSS, such as review=.review, not {selector_argument!r}.")
