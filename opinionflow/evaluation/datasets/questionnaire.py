"""Reader of the questionnaires of the polarity paper's survey."""

import csv
import math
import posixpath
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.discovery import find_dataset_files, get_file_stem, list_matching_files

SCALE = {"very negative": -1.0, "negative": -0.5, "positive": 0.5, "very positive": 1.0}

Answers = NDArray[np.float64]  # NaN is "not available"


class SurveyItem(NamedTuple):
    review: str
    feature: str


class Questionnaire(NamedTuple):
    name: str
    items: list[SurveyItem]
    human_answers: Answers  # shape (items, people)
    author_answers: Answers  # the answers of the paper's system
    texts: dict[str, str]  # by review


def read_questionnaires(location: str) -> list[Questionnaire]:
    """Read the questionnaire in a results file, or each one in the survey's directory.

    Raises:
        InputError: A header or answer is invalid, or a rated review's text is missing.
    """
    return [_read_questionnaire(file) for file in find_dataset_files(location, "survey_results*")]


def _read_questionnaire(file: str) -> Questionnaire:
    lines = csv.reader(storage.read_text(file).splitlines(), delimiter="\t")
    header = [cell.strip().upper() for cell in next(lines, [])]
    human_columns = [column for column, name in enumerate(header) if name.startswith("HUMAN")]
    if header[:2] != ["REVIEW_ID", "FEATURE"] or len(human_columns) < 2 or "SYSTEM" not in header:
        raise InputError(
            f"{file} is not a survey results file: it must begin with the tab-separated columns REVIEW_ID "
            "and FEATURE, then two or more HUMAN_ columns, and System."
        )
    items, answers = [], []
    for cells in lines:
        cells = [cell.strip() for cell in cells] + [""] * len(header)
        if not cells[1]:  # Rows about the people, such as GENDER, name no feature.
            continue
        items.append(SurveyItem(re.sub(r"(?i)\W*feature\W*\d*$", "", cells[0]).lower(), cells[1].lower()))
        position = f"{file}, line {lines.line_num}"
        answers.append([_parse_answer(cells[column], position, on_scale=True) for column in human_columns])
        answers[-1].append(_parse_answer(cells[header.index("SYSTEM")], position, on_scale=False))
    if not items:
        raise InputError(f"{file} has a header and no answers.")
    name = get_file_stem(file).rpartition("_")[2]
    table = np.array(answers)
    return Questionnaire(name, items, table[:, :-1], table[:, -1], _read_review_texts(file, name, items))


def _parse_answer(cell: str, position: str, *, on_scale: bool) -> float:
    if cell.upper() in ("NA", "N/A"):
        return math.nan
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not (value in SCALE.values() if on_scale else math.isfinite(value)):
        expected = "-1, -0.5, 0.5, 1" if on_scale else "a number"
        raise InputError(f"{position}: the answer {cell!r} should be {expected} or NA.")
    return value


def _read_review_texts(file: str, name: str, items: list[SurveyItem]) -> dict[str, str]:
    corpus_directory = f"{posixpath.dirname(file)}/review_corpus"
    # One review is common to the questionnaires. This questionnaire's copy sorts last and takes precedence.
    directories = sorted(
        list_matching_files(corpus_directory, "reviews_*"),
        key=lambda path: path.lower().endswith(f"_{name.lower()}"),
    )
    files = {
        get_file_stem(path).lower(): path
        for directory in directories
        for path in list_matching_files(directory, "*.txt")
    }
    for item in items:
        if item.review not in files:
            raise InputError(
                f"{file} rates the review {item.review}, which is not in {corpus_directory}/reviews_{name}."
            )
    return {review: storage.read_text(files[review]) for review in sorted({item.review for item in items})}
