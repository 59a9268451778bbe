"""The files of a data directory, whose layout docs/training.md describes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from opinionflow.errors import InputError
from opinionflow.mining.learned.schema import GRADES, SENTIMENTS
from opinionflow.mining.types import TOPICS
from training.extractor.exclusion import ExclusionIndex
from training.extractor.schema import CONVENTIONS

type Row = dict[str, Any]


class LabelledSet(NamedTuple):
    name: str
    convention: str
    rows: list[Row]


def read_rows(path: Path, *, labelled: bool = False) -> list[Row]:
    """Read JSON Lines with a `text`, and with valid `triplets` if `labelled`.

    Raises:
        InputError: The file is unreadable, or a line is invalid.
    """
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    rows = []
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line.decode("utf-8-sig"))
            if not isinstance(row, dict) or not isinstance(row.get("text"), str):
                raise ValueError('expected a JSON object with a "text" string')
            if labelled:
                _validate_triplets(row)
        except ValueError as error:
            raise InputError(f"{path}, line {line_number}: {error}") from error
        rows.append(row)
    return rows


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    """Write `rows` as JSON Lines, creating the parent directories of `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def read_labelled_sets(data_directory: Path, split: str) -> list[LabelledSet]:
    """Read `labelled/<convention>/<name>.<split>.jsonl`.

    Raises:
        InputError: A convention is unknown, or a file is invalid.
    """
    sets = []
    for path in sorted(data_directory.glob(f"labelled/*/*.{split}.jsonl")):
        if (convention := path.parent.name) not in CONVENTIONS:
            raise InputError(f"{path}: the convention {convention!r} is not one of {', '.join(CONVENTIONS)}.")
        sets.append(LabelledSet(path.name.split(".")[0], convention, read_rows(path, labelled=True)))
    return sets


def read_exclusions(data_directory: Path) -> ExclusionIndex:
    """Index the texts of the dev sets and of `excluded/*.jsonl`."""
    paths = [*data_directory.glob("labelled/*/*.dev.jsonl"), *data_directory.glob("excluded/*.jsonl")]
    return ExclusionIndex(row["text"] for path in paths for row in read_rows(path))


def _validate_triplets(row: Row) -> None:
    if not isinstance(row.get("triplets"), list):
        raise ValueError('expected a "triplets" list')
    for triplet in row["triplets"]:
        if not isinstance(triplet, dict) or not {"feature", "opinion", "sentiment"} <= triplet.keys():
            raise ValueError(f'a triplet needs "feature", "opinion" and "sentiment", unlike {triplet!r}')
        for key in ("feature", "opinion"):
            match triplet[key]:
                case None:
                    pass
                case [int(start), int(end)] if 0 <= start < end <= len(row["text"]):
                    pass
                case span:
                    raise ValueError(
                        f"the {key} {span!r} is not a span [start, end) of {len(row['text'])} characters"
                    )
        choices: dict[str, tuple[object, ...]] = {
            "sentiment": SENTIMENTS,
            "topic": (*TOPICS, None),
            "score": (*GRADES, None),
            "request": (True, False, None),
        }
        for key, allowed in choices.items():
            if triplet.get(key) not in allowed:
                raise ValueError(f"the {key} {triplet[key]!r} is not one of {json.dumps(allowed)}")
