"""Random sequences of appends, edits and erasures, and an in-process executor that runs them quickly.

use_stub_executor(monkeypatch)
for step, results in run_scenario(generate_scenario(seed), tmp_path):
    ...
"""

import csv
import random
from contextlib import nullcontext
from pathlib import Path
from typing import ClassVar, NamedTuple

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

import opinionflow
from opinionflow.mining.cleaning.filters import is_short
from opinionflow.mining.methods import Method
from opinionflow.pipelines.pipeline import run_job
from opinionflow.results.manifest import list_referenced_paths
from tests.record_factories import extract_stub_triplets
from tests.tables import assert_same_tables

NOUNS = ("room", "bed", "breakfast", "service", "parking", "hotel")


class ReviewRow(NamedTuple):
    review_id: str = ""
    entity: str = "Inn"
    date: str = "2024-03-15"
    rating: str = "4"
    text: str = ""
    cons: str = ""


LONG_TEXT = (
    "We stayed for three nights in March and had a good room that looked out over the old zanzibar wall."
)
INITIAL_ROWS = [
    ReviewRow("a", date="25/03/2024", text="A good room."),
    ReviewRow("b", date="26/03/2024", text="A bad room. A good bed."),
    ReviewRow("c", date="27/03/2024", text=LONG_TEXT),
    ReviewRow("d", date="28/03/2024", text=LONG_TEXT),
    ReviewRow("a", "Ritz", "29/03/2024", text="A bad room again."),
    ReviewRow("e", "Ritz", "30/03/2024", text=LONG_TEXT),
]


class AppendStep(NamedTuple):
    files: dict  # the full contents of the input directory: rows by file name
    forget_keys: list  # the (entity, review_id) pairs to forget after the append
    expected_rows: list  # the latest version of each remaining review, and every unusable row


class _CachingPipelineOptions(PipelineOptions):
    """Caches `view_as`, which builds a new argument parser several times per transform."""

    _views: ClassVar = {}

    def view_as(self, options_class):
        if options_class not in self._views:
            self._views[options_class] = super().view_as(options_class)
        return self._views[options_class]


def create_pipeline():
    return beam.Pipeline(FnApiRunner(), _CachingPipelineOptions([], pipeline_type_check=False))


class InProcessExecutor:
    """Runs the job in the test process, so that monkey patches apply to it."""

    worker_count = 1
    min_parallel_bytes = 0

    def run_job(self, job, worker_count, on_progress):
        return run_job(job, create_pipeline)


def use_stub_executor(monkeypatch, extractor=extract_stub_triplets, model="toy"):
    """Make `run` and `forget` mine in process with `extractor`, and report `model` as its digest."""
    monkeypatch.setattr(Method, "load", lambda method: extractor)
    monkeypatch.setattr(Method, "describe", lambda method: {"method": method.name, "sha256": model})
    # Beam spends half of a small job inspecting DoFns for state and timers, which none of them has.
    monkeypatch.setattr("apache_beam.transforms.userstate.get_dofn_specs", lambda _: (set(), set()))
    for module in ("run", "forget"):
        monkeypatch.setattr(
            f"opinionflow.runners.driver.{module}.create_executor",
            lambda *_: nullcontext(InProcessExecutor()),
        )


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([ReviewRow._fields, *rows])
    return path


def generate_scenario(seed, step_count=4):
    """Yield `step_count` random `AppendStep` records."""
    rng = random.Random(seed)
    files, latest_by_key, removed_keys = {}, {}, set()
    submitted_rows, unusable_rows, rows_without_id = [], [], []

    def generate_text():
        if latest_by_key and rng.random() < 0.15:  # a duplicate or a copy
            return rng.choice(list(latest_by_key.values())).text
        # Vary the most frequent nouns by step, so that rediscovery would select other features.
        weights = [8 if index // 2 == step_index % 3 else 1 for index in range(len(NOUNS))]
        nouns = rng.choices(NOUNS, weights, k=rng.randint(1, 4))
        return " ".join(f"We had a {rng.choice(['good', 'bad'])} {noun}." for noun in nouns)

    def generate_date():
        return f"2024-0{rng.randint(1, 4)}-15"

    for step_index in range(step_count):
        rows = [
            ReviewRow(
                f"{step_index}-{row_index}x",
                rng.choice("abc"),
                generate_date(),
                str(rng.randint(1, 5)),
                generate_text(),
                rng.choice(["", "", "The parking"]),
            )
            for row_index in range(rng.randint(4, 10) * (step_index + 1))
        ]
        # Resubmit old rows, edited or not. An edit can predate its original, or be of a forgotten review.
        for old_row in rng.sample(submitted_rows, min(len(submitted_rows), 8)):
            edits = [
                {"text": generate_text()},
                {"text": generate_text(), "date": generate_date()},
                {"rating": "3"},
                {},
            ]
            rows.append(old_row._replace(**rng.choice(edits)))
        rows = list(dict.fromkeys(rows))
        replaced_rows = set(submitted_rows) - set(latest_by_key.values())
        for row in rows:
            key = row.entity, row.review_id
            is_ingested = row not in submitted_rows and key not in removed_keys
            # Each step's file has new records, so it restores a replaced version of the current date.
            is_restored = (
                key in latest_by_key and row.date == latest_by_key[key].date and row in replaced_rows
            )
            if is_restored or (is_ingested and row.date >= latest_by_key.get(key, row).date):
                latest_by_key[key] = row
        submitted_rows += rows
        unusable_rows.append(ReviewRow(f"{step_index}-empty", text="<br>"))
        # Reviews without an id accumulate in one file, and two of them can have the same text.
        rows_without_id += [
            ReviewRow(text=rng.choice(["Good hotel", "A bad bed"])) for _ in range(rng.randint(0, 3))
        ]
        if files and rng.random() < 0.7:  # rename or delete an old file
            moved_rows = files.pop(rng.choice(sorted(files)))
            files |= {f"moved-{step_index}.csv": moved_rows} if rng.random() < 0.7 else {}
        files |= {f"step-{step_index}.csv": [*rows, unusable_rows[-1]], "unnamed.csv": list(rows_without_id)}

        # Withdraw a review by submitting a newer version without text.
        if step_index:
            key = rng.choice(sorted(latest_by_key))
            blank_row = latest_by_key.pop(key)._replace(date="2024-12-15", text="", cons="")
            files[f"withdrawn-{step_index}.csv"] = [blank_row]
            unusable_rows.append(blank_row)
            removed_keys.add(key)

        forget_keys = rng.sample(sorted(latest_by_key), 2) if step_index % 2 else []
        for key in _include_duplicates(forget_keys, latest_by_key):
            removed_keys.add(key)
            del latest_by_key[key]
        yield AppendStep(
            dict(files), forget_keys, [*latest_by_key.values(), *rows_without_id, *unusable_rows]
        )


def _include_duplicates(forget_keys, latest_by_key):
    """Return `forget_keys` with the keys rejected as their duplicates, which `forget` also erases."""
    erased_keys = set(forget_keys)
    for forget_key in forget_keys:
        row = latest_by_key[forget_key]
        same_text_keys = [
            key
            for key, other_row in latest_by_key.items()
            if (other_row.entity, other_row.text, other_row.cons) == (row.entity, row.text, row.cons)
        ]
        if min(same_text_keys) == forget_key and not is_short(row.text + row.cons):
            erased_keys.update(same_text_keys)
    return erased_keys


def run_scenario(steps, directory):
    """Apply each step to `directory/results`, and yield it with the result after it."""
    input_directory, output_directory = directory / "incoming", directory / "results"
    for step in steps:
        for path in input_directory.glob("*.csv"):
            path.unlink()
        for name, rows in step.files.items():
            write_rows(input_directory / name, rows)
        results = opinionflow.run(f"{input_directory}/*.csv", output_directory, append=True, min_features=2)
        if step.forget_keys:
            results = opinionflow.forget(output_directory, [review_id for _, review_id in step.forget_keys])
        yield step, results


def get_salient_features(results):
    features = results.table("features")
    return sorted(features.filter(features["salient"])["feature"].to_pylist())


def run_from_scratch(rows, directory, **options):
    """Return the result of a single run over `rows`."""
    input_path = write_rows(directory / "full-run.csv", rows)
    return opinionflow.run(input_path, directory / "full-run", overwrite=True, **options)


def assert_matches_full_run(step, results, directory):
    """Assert that `results` equal a single run over `step.expected_rows`, except for superseded rejects."""
    expected = run_from_scratch(step.expected_rows, directory, features=get_salient_features(results))
    assert_same_tables(results, expected, ignored_reason="superseded")


def find_unreferenced_files(results):
    """Return the relative paths of the files in the result directory that the manifest does not list."""
    directory, manifest = Path(results.directory), results.typed_manifest
    paths = {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}
    symlink_paths = {
        f"latest/{path.removeprefix('tables/')}"
        for table_paths in manifest.table_paths.values()
        for path in table_paths
    }
    return paths - symlink_paths - list_referenced_paths(manifest) - {"manifest.json", ".opinionflow"}


def read_sorted_rows(table_name, *columns):
    """Read `columns` of a table of the result in `out`, as sorted tuples."""
    table = opinionflow.open("out").table(table_name, columns)
    return sorted(tuple(row.values()) for row in table.to_pylist())
