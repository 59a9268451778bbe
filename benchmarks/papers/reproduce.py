"""Print each result of the two papers beside opinionflow's, or the reason that it cannot be reproduced."""

import argparse
import sys

from benchmarks.papers import polarity, reliability
from opinionflow.errors import InputError, OpinionflowError
from opinionflow.mining.methods import Method
from opinionflow.results.reader import Results

_RULES_METHOD = Method("rules")


def main(argv: list[str] | None = None) -> int:
    """Print the comparison. Return 0 on success, 2 for invalid input and 1 for any other error."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers.reproduce", description=__doc__)
    parser.add_argument(
        "data", metavar="DATA_DIR", help="the directory that contains hotel-survey/ and triplets/"
    )
    parser.add_argument(
        "--results", required=True, metavar="DIR", help="a --method rules result for hotel reviews"
    )
    parser.add_argument("--products", metavar="DIR", help="a --method rules result for product reviews")
    args = parser.parse_args(argv)
    try:
        hotel_results = _open_rules_result(args.results)
        product_results = _open_rules_result(args.products) if args.products else None
        polarity_sections = polarity.iter_sections(args.data, _RULES_METHOD, hotel_results)
        reliability_sections = reliability.iter_sections(args.data, _RULES_METHOD, product_results)
        for paper, sections in (
            ("Polarity paper (Cataldi, Ballatore and others)", polarity_sections),
            ("Reliability paper (Kamal, Abulaish and Anwar)", reliability_sections),
        ):
            print(f"# {paper}\n")
            for title, body in sections:
                print(f"## {title}\n{body}\n")
    except OpinionflowError as error:
        print(f"reproduce: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


def _open_rules_result(directory: str) -> Results:
    results = Results(directory)
    if (method := results.typed_manifest.settings.method) != _RULES_METHOD.name:
        raise InputError(
            f"{directory} was mined with --method {method}. The comparison requires --method rules."
        )
    return results


if __name__ == "__main__":
    sys.exit(main())
