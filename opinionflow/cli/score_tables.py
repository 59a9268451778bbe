"""Formatting of evaluation scores as plain-text tables."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import msgspec

from opinionflow.cli.formatting import render_table

if TYPE_CHECKING:
    from opinionflow.evaluation.ratings import RatingScores
    from opinionflow.evaluation.survey import SurveyScores
    from opinionflow.evaluation.triplets import SetScores

Cell = str | int | float | None

_RATER_LABELS = {"system": "ours", "authors": "authors' system", "mean_person": "mean person"}


def format_table(header: Sequence[str], rows: Iterable[Sequence[Cell]], digits: int = 3) -> str:
    """Format plain text with right-aligned numbers. Floats have `digits` decimals, and None is "-"."""

    def format_cell(cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return "-" if cell is None else cell
        return f"{cell:,.{digits if isinstance(cell, float) else 0}f}"

    all_rows = [header, *rows]
    numeric_columns = {
        index for row in all_rows for index, cell in enumerate(row) if isinstance(cell, int | float)
    }
    cells = [[format_cell(cell) for cell in row] for row in all_rows]
    return "\n".join(render_table(cells, numeric_columns, column_gap=2))


def format_triplet_table(scores: SetScores) -> str:
    """Format one row of percentages for each labelled set, and their mean."""
    sets = [(name, msgspec.to_builtins(score)) for name, score in scores.sets.items()]
    if len(sets) > 1:
        sets.append(("mean", scores.mean))
    columns = [
        (measure, metric) for measure in ("overlap", "exact") for metric in ("precision", "recall", "f1")
    ]
    columns += [("pairs_overlap", "f1"), ("pairs_exact", "f1")]
    header = [
        "set",
        "gold",
        "predicted",
        "overlap P",
        "R",
        "F1",
        "exact P",
        "R",
        "F1",
        "pairs: overlap F1",
        "exact F1",
    ]
    rows = (
        [
            name,
            score.get("gold"),
            score.get("predicted"),
            *(100 * score[measure][metric] for measure, metric in columns),
        ]
        for name, score in sets
    )
    return format_table(header, rows, digits=1)


def format_opinion_table(scores: SetScores) -> str:
    """Format the opinion measures, times 100, for each labelled set and for all texts together."""
    sets = [(name, score.opinions) for name, score in scores.sets.items()]
    if len(sets) > 1:
        sets.append(("all", scores.opinions))
    header = ["set", "complaint R", "P", "topic accuracy", "request F1", "polarity correlation"]
    rows = (
        [name, *(None if value is None else 100 * value for value in msgspec.structs.astuple(score))]
        for name, score in sets
    )
    return format_table(header, rows, digits=1)


def format_survey_tables(name: str, scores: SurveyScores) -> str:
    """Format the answers and agreement measures of questionnaire `name`."""
    kappa, sign_kappa = (
        "-" if value is None else f"{value:.3f}" for value in (scores.kappa, scores.kappa_of_signs)
    )
    answers = (msgspec.structs.astuple(answer) for answer in scores.answers)
    cosines = [getattr(scores, rater).cosine for rater in _RATER_LABELS]
    sections = [
        f"Questionnaire {name}: {scores.item_count} items, {scores.person_count} people\n"
        f"Fleiss' kappa: {kappa} over the five answers, {sign_kappa} over their signs",
        format_table(["review", "feature", "people", "authors' system", "ours"], answers, digits=2),
        "Polarity recall, by the share of people who may disagree\n"
        + format_threshold_table(scores, "recall"),
        "Sign precision, by the same\n" + format_threshold_table(scores, "sign_precision"),
        "Cosine against the people's mean\n" + format_table([*_RATER_LABELS.values()], [cosines]),
    ]
    return "\n\n".join(sections)


def format_threshold_table(scores: SurveyScores, measure: str) -> str:
    """Format `measure` ("recall" or "sign_precision") by rater and threshold."""
    rows = (
        [label, *getattr(getattr(scores, rater), measure).values()] for rater, label in _RATER_LABELS.items()
    )
    return format_table(["", *(f"{threshold:.1f}" for threshold in scores.system.recall)], rows, digits=2)


def format_rating_table(scores: RatingScores) -> str:
    """Format the correlations by city and aspect."""
    cities = dict(scores.cities)
    if len(cities) > 1:
        cities["all cities"] = scores.aspects | {"mean": scores.mean}
    rows: list[list[Cell]] = []
    for name, city in cities.items():
        rows.append([name, city["mean"].hotel_count, "ours", *(aspect.system for aspect in city.values())])
        rows.append(["", "", "VADER", *(aspect.vader for aspect in city.values())])
    sections = [
        "Spearman correlation with guests' stars\n"
        + format_table(["city", "hotels", "", *scores.aspects, "mean"], rows)
    ]
    if scores.excluded_cities:
        sections.append(f"Excluded, with too few hotels in the run: {', '.join(scores.excluded_cities)}")
    return "\n\n".join(sections)
