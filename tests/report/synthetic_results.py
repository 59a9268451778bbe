"""Build results from synthetic reviews with known statistics."""

import csv
import shutil

import pyarrow as pa
import pyarrow.parquet as pq

import opinionflow

FEATURES = ["room", "staff", "breakfast", "wifi"]
ALDER, ROYAL, TINY = "Alder House", "Café_Royal", "Tiny Inn"
VERSIONS = ["1.9", "1.10", "2.0-beta", "2.0"]
FRENCH_REVIEW_COUNT = 75
EMOJI_TEXT = "😀👨‍👩‍👧 We had fun 🇳🇴 and the staff 😀 were wonderful."
_COPIED_TEXT = (
    "We stayed for three nights in March and had a great room that looked out over the old harbour wall."
)


def _generate_rows():
    for index in range(72):
        # Staff complaints are rare and have a low rating. Wifi complaints are frequent and do not lower it.
        has_staff_complaint = index % 6 == 0
        opinions = {
            "room": "dirty" if index % 9 == 1 else "great",
            "staff": "rude" if has_staff_complaint else "friendly",
            "breakfast": "terrible" if index >= 54 else "delicious",
            "wifi": "terrible" if index % 2 else "good",
        }
        rating = 1 if has_staff_complaint else 5
        yield ALDER, "North", "Oslo", f"2024-{index // 6 + 1:02}-15", rating, _build_text(index, opinions)
    for index in range(24):
        opinions = {"room": "dirty" if index % 4 else "good", "wifi": "terrible" if index % 2 else "good"}
        yield ROYAL, "South", "Oslo", f"2024-{index // 2 + 1:02}-01", 4, _build_text(100 + index, opinions)
    yield TINY, "South", "Bergen", "", "", f"The room was absolutely perfect.\n{EMOJI_TEXT}"
    yield TINY, "", "Bergen", "", "", "The room was absolutely wonderful."
    yield ALDER, "North", "Oslo", "2024-06-01", 5, _COPIED_TEXT
    yield ROYAL, "North", "Oslo", "2024-06-01", 4, _COPIED_TEXT
    yield ALDER, "North", "Oslo", "", "", "👍👍"
    for index in range(FRENCH_REVIEW_COUNT):
        text = f"La chambre {index} était très sale et le personnel de cet hôtel était vraiment désagréable."
        yield ROYAL, "South", "Oslo", "2024-03-02", 1, text


def _add_version(row):
    """Append the version of the row's quarter."""
    date = row[3]
    return *row, date and VERSIONS[(int(date[5:7]) - 1) // 3]


def _build_text(trip_number, opinions):
    sentences = (f"The {feature} was {opinion}." for feature, opinion in opinions.items())
    return " ".join([f"We came on trip {trip_number}.", *sentences])


def mine_synthetic_reviews(directory, **options):
    """Run the job in `directory`, passing `options` to `opinionflow.run`."""
    with open(directory / "in.csv", "w", newline="", encoding="utf-8") as file:
        header = ("entity", "brand", "city", "date", "rating", "text", "app_version")
        csv.writer(file).writerows([header, *map(_add_version, _generate_rows())])
    return opinionflow.run(
        directory / "in.csv", directory / "out", method="rules", features=FEATURES, workers=1, **options
    )


def copy_results(results, directory, *table_names, **transforms):
    """Copy `results`, applying `transforms[column]` to each value in `table_names` (default: all tables)."""
    shutil.copytree(results.directory, directory, symlinks=True)
    table_paths = results.typed_manifest.table_paths
    for name in table_names or table_paths:
        for path in table_paths[name]:
            table = pq.read_table(directory / path)
            rows = [
                row | {column: transforms[column](row[column]) for column in transforms if column in row}
                for row in table.to_pylist()
            ]
            pq.write_table(pa.Table.from_pylist(rows, table.schema), directory / path)
    return opinionflow.open(directory)
