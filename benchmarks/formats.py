"""Write a table of reviews in each supported input format."""

import gzip
import json
import lzma
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from opinionflow.exports.writers import write_jsonl, write_xlsx


def _write_csv(open_file: Callable[[Path, str], Any], reviews: pa.Table, path: Path) -> None:
    with open_file(path, "wb") as file:
        pyarrow.csv.write_csv(reviews, file)


def _write_export(
    write_table: Callable[[IO[bytes], str, list[str], Any], object], reviews: pa.Table, path: Path
) -> None:
    with path.open("wb") as file:
        write_table(file, "reviews", reviews.column_names, reviews.to_batches())


def _write_json(reviews: pa.Table, path: Path) -> None:
    path.write_text(json.dumps(reviews.to_pylist(), default=str), encoding="utf-8")


def _write_entity_files(
    format_entity: Callable[[str, list[dict[str, Any]]], str], suffix: str, reviews: pa.Table, directory: Path
) -> None:
    reviews_by_entity = defaultdict(list)
    for review in reviews.to_pylist():
        reviews_by_entity[review["entity"]].append(review)
    directory.mkdir()
    for entity, entity_reviews in reviews_by_entity.items():
        (directory / f"{entity}{suffix}").write_text(format_entity(entity, entity_reviews), encoding="utf-8")


def _format_html(entity: str, reviews: list[dict[str, Any]]) -> str:
    items = [
        {"@type": "Review", "datePublished": row["date"], "name": row["title"], "reviewBody": row["text"]}
        for row in reviews
    ]
    hotel = {"@context": "https://schema.org", "@type": "Hotel", "name": entity, "review": items}
    json_ld = json.dumps(hotel, default=str).replace("<", r"\u003c")
    return f'<!doctype html><html><head><script type="application/ld+json">{json_ld}</script></head></html>'


def _format_tripadvisor(entity: str, reviews: list[dict[str, Any]]) -> str:
    return "".join(
        f"{row['date'].strftime('%b %d %Y') if row['date'] else ''}\t{row['title']}\t{row['text']}\t\n"
        for row in reviews
    )


def _write_text_files(reviews: pa.Table, directory: Path) -> None:
    directory.mkdir()
    for index, review in enumerate(reviews.to_pylist()):
        (directory / f"{index}.txt").write_text(f"{review['title']}\n{review['text']}", encoding="utf-8")


# Format label -> (file or directory name, writer function)
FORMATS: dict[str, tuple[str, Callable[[pa.Table, Path], None]]] = {
    "CSV": ("reviews.csv", partial(_write_csv, open)),
    "CSV in gzip": ("reviews.csv.gz", partial(_write_csv, gzip.open)),
    "CSV in xz": ("reviews.csv.xz", partial(_write_csv, lzma.open)),
    "JSON Lines": ("reviews.jsonl", partial(_write_export, write_jsonl)),
    "JSON": ("reviews.json", _write_json),
    "Parquet": ("reviews.parquet", pyarrow.parquet.write_table),
    "XLSX": ("reviews.xlsx", partial(_write_export, write_xlsx)),
    "HTML, a page for each hotel": ("pages", partial(_write_entity_files, _format_html, ".html")),
    "TripAdvisor": ("hotels", partial(_write_entity_files, _format_tripadvisor, "")),
    "Text, a file for each review": ("texts", _write_text_files),
}
