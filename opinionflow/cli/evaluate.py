"""The `opinionflow evaluate` command."""

import argparse
import json
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from opinionflow.cli import score_tables
from opinionflow.cli.formatting import escape_unprintable
from opinionflow.cli.options import add_method_arguments, parse_method
from opinionflow.errors import InputError
from opinionflow.mining.methods import Method


def add_parser(commands: Any) -> None:
    """Register the command and its measures on the argparse subparsers `commands`."""
    summary = "score results against labelled data"
    parser = commands.add_parser("evaluate", help=summary, description=f"{summary.capitalize()}.")
    measures = parser.add_subparsers(
        title="measures",
        required=True,
        metavar="MEASURE",
        parser_class=partial(argparse.ArgumentParser, allow_abbrev=False),
    )

    triplets = measures.add_parser("triplets", help="precision, recall and F1 of triplets")
    triplets.add_argument(
        "gold", nargs="+", metavar="GOLD", help="labelled files, or a directory of *.dev.jsonl"
    )
    triplets.add_argument("--predictions", metavar="FILE", help="score these triplets of another system")
    triplets.add_argument(
        "--convention",
        metavar="NAME",
        help="mark spans as a public set does: dmaste, oats or semeval (default: as `run` does)",
    )

    survey = measures.add_parser("survey", help="feature polarities against people's ratings of reviews")
    survey.add_argument("gold", metavar="GOLD", help="the survey's directory, or a results file in it")

    ratings = measures.add_parser("ratings", help="hotels' polarities against their guests' stars")
    ratings.add_argument("gold", metavar="GOLD", help="the ratings directory, or one city's file")
    source = ratings.add_mutually_exclusive_group(required=True)
    source.add_argument("--results", metavar="DIR", help="a finished run on the hotels' reviews")
    source.add_argument("--reviews", nargs="+", metavar="INPUT", help="the hotels' reviews, to mine first")

    for measure, handler in (
        (triplets, _evaluate_triplets),
        (survey, _evaluate_survey),
        (ratings, _evaluate_ratings),
    ):
        measure.add_argument("--json", action="store_true", help="print JSON instead of tables")
        add_method_arguments(measure)
        measure.set_defaults(handler=handler)


def _evaluate_triplets(args: argparse.Namespace) -> None:
    from opinionflow.evaluation.datasets.labelled_texts import read_labelled_sets, read_predictions
    from opinionflow.evaluation.triplets import predict_triplets, score_sets

    sets, method = read_labelled_sets(args.gold), parse_method(args)
    if args.convention is not None:
        if args.predictions is not None or method.name != "learned":
            raise InputError("--convention is only for the learned method. Omit --predictions and --method.")
        from opinionflow.mining.learned.extractor import load_extractor

        scores = score_sets(
            sets, partial(predict_triplets, load_extractor(method.extractor, args.convention))
        )
    elif args.predictions is None:
        scores = score_sets(sets, partial(predict_triplets, method.load()))
    elif method == Method():
        scores = score_sets(sets, partial(read_predictions, args.predictions))
    else:
        raise InputError("--predictions scores another system. Omit --method, --model and --extractor.")
    name = method.name if args.predictions is None else "predictions"
    tables = f"{score_tables.format_triplet_table(scores)}\n\n{score_tables.format_opinion_table(scores)}"
    _print_scores(args, name, scores, tables)


def _evaluate_survey(args: argparse.Namespace) -> None:
    from opinionflow.evaluation import survey
    from opinionflow.evaluation.datasets.questionnaire import read_questionnaires

    questionnaires, method = read_questionnaires(args.gold), parse_method(args)
    scores = {
        questionnaire.name: survey.score_survey(questionnaire, survey.predict_answers(method, questionnaire))
        for questionnaire in questionnaires
    }
    tables = "\n\n".join(score_tables.format_survey_tables(name, score) for name, score in scores.items())
    _print_scores(args, method.name, {"questionnaires": scores}, tables)


def _evaluate_ratings(args: argparse.Namespace) -> None:
    from opinionflow.evaluation import ratings
    from opinionflow.evaluation.datasets.hotel_ratings import read_city_ratings
    from opinionflow.results.reader import Results

    cities, method = read_city_ratings(args.gold), parse_method(args)
    if args.results is None:
        from opinionflow.cli.progress import TerminalProgress
        from opinionflow.runners.driver.run import run

        with TemporaryDirectory(prefix="opinionflow-") as output_directory:
            with TerminalProgress() as progress:
                results = run(
                    args.reviews,
                    output_directory,
                    method=method,
                    features=ratings.HOTEL_FEATURES,
                    progress=progress,
                )
            scores = ratings.score_ratings(cities, results)
    else:
        results = Results(args.results)
        if method not in (Method(), Method(results.typed_manifest.settings.method)):
            raise InputError(
                f"{args.results} is already mined. Omit --method, --model and --extractor, "
                "or give the reviews to --reviews."
            )
        scores = ratings.score_ratings(cities, results)
    _print_scores(
        args, results.typed_manifest.settings.method, scores, score_tables.format_rating_table(scores)
    )


def _print_scores(args: argparse.Namespace, method: str, scores: object, tables: str) -> None:
    if args.json:
        print(json.dumps({"method": method, **msgspec.to_builtins(scores)}, indent=1, allow_nan=False))
    else:
        print(*map(escape_unprintable, f"Method: {method}\n\n{tables}".split("\n")), sep="\n")
