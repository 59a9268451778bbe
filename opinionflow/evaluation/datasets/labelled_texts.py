"""Reader of texts labelled with triplets, in JSON Lines."""

import json
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.discovery import find_dataset_files, get_file_stem
from opinionflow.mining.types import TOPICS

SENTIMENTS = ("negative", "neutral", "positive")
# The keys of a graded label, each with its minimum and maximum.
_GRADE_RANGES = {"polarity": (-1, 1), "score": (-3, 3), "valence": (1, 9)}

Span = tuple[int, int]  # code points, end exclusive


class Label(NamedTuple):
    """A labelled or predicted triplet. An optional field is None where the file does not have it."""

    feature: Span | None  # None where the feature is implicit
    opinion: Span
    sentiment: str
    topic: str | None = None
    request: bool | None = None
    polarity: float | None = None  # from -1 to 1


class LabelledText(NamedTuple):
    text: str
    triplets: list[Label]


def count_overlap(first: Span, second: Span) -> int:
    """Return the number of characters that are in both spans."""
    return max(min(first[1], second[1]) - max(first[0], second[0]), 0)


def read_labelled_sets(locations: Sequence[str]) -> dict[str, list[LabelledText]]:
    """Read files, and the `*.dev.jsonl` files of directories, keyed by stem, or by path if stems collide."""
    files = list(
        dict.fromkeys(file for location in locations for file in find_dataset_files(location, "*.dev.jsonl"))
    )
    stems = [get_file_stem(file) for file in files]
    names = stems if len(set(stems)) == len(stems) else files
    return {name: read_labelled_texts(file) for name, file in zip(names, files, strict=True)}


def read_labelled_texts(location: str) -> list[LabelledText]:
    """Read JSON Lines of `text` and `triplets`, each with `feature`, `opinion` and `sentiment`.

    A triplet with a null `opinion` is omitted, because every measure matches opinions by their spans.

    Raises:
        InputError: The file is unreadable or empty, or a line is invalid.
    """
    return [labelled for _, labelled in _read_lines(location)]


def read_predictions(location: str, gold: Sequence[LabelledText]) -> list[LabelledText]:
    """Read another system's triplets, in any order, and return them in the order of `gold`.

    Raises:
        InputError: The file's texts differ from those of `gold`.
    """
    by_text: dict[str, deque[tuple[int, LabelledText]]] = defaultdict(deque)
    for line, labelled in _read_lines(location):
        by_text[labelled.text].append((line, labelled))
    predictions, missing = [], []
    for expected in gold:
        if by_text[expected.text]:
            predictions.append(by_text[expected.text].popleft()[1])
        else:
            missing.append(expected.text)
    remedy = 'Give one line for each gold line, with its text unchanged and "triplets": [] if it has none.'
    if unmatched_lines := [entry for entries in by_text.values() for entry in entries]:
        line, labelled = min(unmatched_lines)
        raise InputError(
            f"{location}, line {line}: no unmatched gold line has the text "
            f"{_quote_value(labelled.text)}. {remedy}"
        )
    if missing:
        raise InputError(
            f"{location} lacks {len(missing)} of the {len(gold)} gold texts, "
            f"first {_quote_value(missing[0])}. {remedy}"
        )
    return predictions


def _read_lines(location: str) -> list[tuple[int, LabelledText]]:
    try:
        with storage.open_file(location) as file:
            lines = file.read().splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {location}: {error}") from error
    texts = []
    for line_number, line in enumerate(lines, 1):
        if line.strip():
            try:
                texts.append((line_number, _parse_labelled_text(json.loads(line.decode("utf-8-sig")))))
            except (UnicodeDecodeError, json.JSONDecodeError) as error:
                raise InputError(
                    f"{location}, line {line_number}: not a line of JSON in UTF-8 ({error})."
                ) from error
            except ValueError as error:
                raise InputError(f"{location}, line {line_number}: {error}") from error
    if not texts:
        raise InputError(f'{location} is empty. It must be JSON Lines with "text" and "triplets".')
    return texts


def _parse_labelled_text(record: Any) -> LabelledText:
    match record:
        case {"text": str(text), "triplets": list(triplets)}:
            labels = (_parse_label(triplet, len(text)) for triplet in triplets)
            return LabelledText(text, [label for label in labels if label])
    raise ValueError(
        f'expected an object with a "text" string and a "triplets" list, not {_quote_value(record)}.'
    )


def _parse_label(triplet: Any, text_length: int) -> Label | None:
    match triplet:
        case {"feature": feature, "opinion": opinion, "sentiment": sentiment}:
            if sentiment not in SENTIMENTS:
                raise ValueError(
                    f"the sentiment {_quote_value(sentiment)} is none of {', '.join(SENTIMENTS)}."
                )
            topic, request = triplet.get("topic"), triplet.get("request")
            if topic is not None and topic not in TOPICS:
                raise ValueError(f"the topic {_quote_value(topic)} is none of {', '.join(TOPICS)}.")
            if not isinstance(request, bool | None):
                raise ValueError(f"the request {_quote_value(request)} is neither true nor false.")
            if opinion is None:
                return None
            feature_span = None if feature is None else _parse_span(feature, text_length)
            opinion_span = _parse_span(opinion, text_length)
            return Label(feature_span, opinion_span, sentiment, topic, request, _parse_polarity(triplet))
    raise ValueError(f'a triplet needs "feature", "opinion" and "sentiment", unlike {_quote_value(triplet)}.')


def _parse_polarity(triplet: dict[str, Any]) -> float | None:
    for key, (minimum, maximum) in _GRADE_RANGES.items():
        if (value := triplet.get(key)) is not None:
            if type(value) not in (int, float) or not minimum <= value <= maximum:
                raise ValueError(
                    f"the {key} {_quote_value(value)} is not a number from {minimum} to {maximum}."
                )
            return float(2 * (value - minimum) / (maximum - minimum) - 1)
    return None


def _parse_span(value: Any, text_length: int) -> Span:
    match value:
        case [start, end] if type(start) is type(end) is int and 0 <= start < end <= text_length:
            return start, end
    raise ValueError(
        f"{_quote_value(value)} is not a span [start, end) of the text's {text_length} characters."
    )


def _quote_value(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 80 else text[:77] + "..."
