"""The packaged model's data directory, from the downloaded sources and the labels in `data/`."""

import hashlib
import json
import lzma
import random
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from opinionflow.errors import InputError
from training.extractor.datasets import Row, read_rows, write_rows

OWN_LABELS = Path(__file__).parent / "data"
HOTEL_REVIEW_COUNT = 90_000
_LABELLED_SETS = {
    "default": ["model-labelled/*"],
    "dmaste": ["triplets/beauty", "triplets/electronics", "triplets/fashion", "triplets/home"],
    "oats": ["triplets/hotels", "more-triplets/oats_amazon_ff"],
    "semeval": ["triplets/laptops14", "triplets/restaurants1[46]", "more-triplets/acos_restaurant"],
    "acos": ["more-triplets/acos_laptop"],
    "memd": ["more-triplets/memd_*"],
    "opener": ["more-triplets/opener_en"],
}
_EXCLUDED_SETS = [
    *("model-labelled/unlabelled.jsonl", "field-cases/sentences.jsonl", "hard-cases.jsonl"),
    *("more-triplets/dimabsa_*.dev.jsonl", "more-triplets/hotels_categories.dev.jsonl"),
]


def prepare_data(source_directory: Path, data_directory: Path) -> None:
    """Write the data directory that `train` takes.

    Raises:
        InputError: A source is missing or differs from the one labelled, or `data_directory` exists.
    """
    if data_directory.exists():
        raise InputError(f"--output {data_directory} exists. Give a new directory.")

    def find_paths(pattern: str) -> list[Path]:
        if not (paths := sorted(source_directory.glob(pattern))):
            raise InputError(f"{source_directory} has no {pattern}.")
        return paths

    copies = {path: "excluded" for pattern in _EXCLUDED_SETS for path in find_paths(pattern)}
    for convention, patterns in _LABELLED_SETS.items():
        copies |= {
            path: f"labelled/{convention}"
            for pattern in patterns
            for path in find_paths(f"{pattern}.*.jsonl")
        }
    survey_paths = find_paths("hotel-survey/review_corpus/*/*")
    (amazon_path,), (hotels_path,), (reviews_path,) = map(
        find_paths, ("amazon-reviews.jsonl.xz", "opinrank-hotels.tar.xz", "raw-reviews.tar.bz2")
    )
    for path, subdirectory in copies.items():
        (data_directory / subdirectory).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, data_directory / subdirectory / path.name)
    survey_rows = ({"text": path.read_text("utf-8", "replace")} for path in survey_paths)
    write_rows(data_directory / "excluded/survey.jsonl", survey_rows)

    unlabelled = data_directory / "unlabelled"
    hotel_files = dict(_read_archive(hotels_path, "cp1252"))
    write_rows(unlabelled / "hotels-opinrank.jsonl", _sample_hotel_reviews(hotel_files))
    (unlabelled / "amazon-dmaste.jsonl").write_bytes(lzma.decompress(amazon_path.read_bytes()))
    review_files = dict(_read_archive(reviews_path, "utf-8"))
    for name, lines in review_files.items():
        (unlabelled / name).write_text("\n".join(lines), encoding="utf-8")

    labelled = data_directory / "labelled/default"
    write_rows(labelled / "invented-errors.train.jsonl", read_rows(OWN_LABELS / "invented.train.jsonl"))
    references = map(json.loads, (OWN_LABELS / "corrections.train.jsonl").read_bytes().splitlines())
    files = review_files | hotel_files
    write_rows(
        labelled / "corrections.train.jsonl",
        (resolve_reference(reference, files) for reference in references),
    )


def resolve_reference(reference: Row, files: dict[str, list[str]]) -> Row:
    """Return the labelled row whose text is at `source`, `line` and `range` of `reference`.

    Raises:
        InputError: The text there does not have the reference's `sha256`.
    """
    line = files[reference["source"]][reference["line"]]
    review = json.loads(line)["text"] if reference["source"].endswith(".jsonl") else line
    text = review[slice(*reference["range"])]
    if not hashlib.sha256(text.encode()).hexdigest().startswith(reference["sha256"]):
        raise InputError(
            f"{reference['source']}, line index {reference['line']}, is not the text that was labelled."
        )
    return {"text": text, "triplets": reference["triplets"]}


def _read_archive(path: Path, encoding: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each file's path below the archive's root directory, and its lines."""
    with tarfile.open(path) as archive:
        for member in archive:
            if not member.name.endswith(".rar") and (file := archive.extractfile(member)):
                name = "/".join(PurePosixPath(member.name).parts[1:])
                yield name, file.read().decode(encoding, "replace").split("\n")


def _sample_hotel_reviews(files: dict[str, list[str]]) -> list[Row]:
    """A line holds a date, a title and a body. Bodies without "the" are empty or not English."""
    records = (line.split("\t") for name in sorted(files) for line in files[name])
    texts = dict.fromkeys(
        f"{record[1].strip()}\n\n{record[2].strip()}"
        for record in records
        if len(record) > 2 and " the " in record[2]
    )
    return [
        {"text": text} for text in random.Random(0).sample(list(texts), min(len(texts), HOTEL_REVIEW_COUNT))
    ]
