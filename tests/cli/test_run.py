"""End-to-end tests of the `opinionflow run` command."""

import json
from pathlib import Path

import pytest

import opinionflow
from opinionflow.cli import main
from opinionflow.results.schemas import TABLE_COLUMNS
from tests.append_scenarios import read_sorted_rows

EXAMPLE_REVIEWS_PATH = Path(__file__).parents[2] / "examples" / "reviews.csv"


@pytest.fixture
def run_command(tmp_path, monkeypatch, capfd):
    """Return a function that runs the command into `out`, and returns its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, csv_text=None):
        if csv_text is not None:
            Path("in.csv").write_text(csv_text)
        exit_code = main(["run", *map(str, arguments or ["in.csv"]), "--output", "out"])
        return exit_code, *capfd.readouterr()

    return run_command


def test_run_example_reviews(run_command):
    exit_code, stdout, stderr = run_command(EXAMPLE_REVIEWS_PATH)
    assert exit_code == 0
    assert stdout.startswith("Kept 250 reviews of 250 records")
    assert all(heading in stdout for heading in ("Top features", "Most reliable pairs", "Results: out"))
    assert stderr.startswith("Reading 250 records from 1 file.")
    assert not any(word in (stdout + stderr).lower() for word in ("beam", "grpc", "warning", "\x1b"))

    results = opinionflow.open("out")
    assert json.loads(Path("out/manifest.json").read_text())["format"] == 1
    assert {name: len(results.table(name)) for name in TABLE_COLUMNS} == results.manifest["counts"]["rows"]
    polarities = {
        (entity, feature): polarity
        for entity, feature, polarity in read_sorted_rows("summary", "entity", "feature", "polarity")
    }
    assert polarities["Station Rest Budget Hotel", "bathroom"] < 0
    assert polarities["Harbour Lantern Inn", "breakfast"] > 0
    texts_by_id = dict(read_sorted_rows("reviews", "review_id", "text"))
    spans = read_sorted_rows("triplets", "review_id", "opinion", "opinion_start", "opinion_end")
    span_texts = [
        texts_by_id[review_id][start:end] for review_id, opinion, start, end in spans if opinion == "lovely"
    ]
    assert span_texts
    assert all("lovely" in span_text.lower() for span_text in span_texts)

    exit_code, _, stderr = run_command(EXAMPLE_REVIEWS_PATH)
    assert (exit_code, "--overwrite" in stderr) == (2, True)


def test_run_review_without_opinions_writes_all_tables(run_command):
    assert run_command(csv_text="text\nWe arrived on Monday and left on Friday.\n")[0] == 0
    results = opinionflow.open("out")
    assert [len(results.table(name)) for name in ("reviews", "triplets", "pairs", "summary")] == [1, 0, 0, 0]
    assert "reliability" in results.table("pairs").column_names


def test_run_with_feature_list_group_keep_and_malformed_row(run_command):
    Path("features.txt").write_bytes("Staff\r\ninternet: hotspot\r\n".encode("utf-16"))
    csv_text = (
        "review_id,kind,brand,text\n"
        "007,hotel,\x1b[2J,The waiter was rude and the bed was good.\n"
        "008,café,Acme,The hotspot was excellent.\n"
        "009,café,Acme,The coffee,was,excellent.\n"
    )
    exit_code, stdout, _ = run_command(
        "in.csv", "--features", "features.txt", "--group", "kind", "--keep", "brand", csv_text=csv_text
    )
    assert exit_code == 0
    assert "Rejected 1: 1 malformed." in stdout
    assert read_sorted_rows("rejects", "source") == [("in.csv:4",)]
    assert read_sorted_rows("reviews", "review_id", "group", "brand") == [
        ("007", "hotel", "\x1b[2J"),
        ("008", "café", "Acme"),
    ]
    summary = read_sorted_rows("summary", "group", "feature", "positive", "negative")
    assert [(group, feature.lower(), *votes) for group, feature, *votes in summary] == [
        ("café", "internet", 1, 0),
        ("hotel", "staff", 0, 1),
    ]


def test_run_unusable_input_preserves_previous_result(run_command):
    assert run_command(csv_text="text\nThe room was lovely.\n")[0] == 0
    french_csv = "text\nLa chambre était très propre et le personnel vraiment accueillant avec nous.\n"
    exit_code, _, stderr = run_command("in.csv", "--overwrite", csv_text=french_csv)
    assert exit_code == 2
    assert stderr.splitlines()[-1] == "opinionflow: The input contains no usable review: 1 not english."
    assert read_sorted_rows("pairs", "feature", "opinion", "reliability") == [("room", "lovely", 1)]


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["missing.csv"], "missing.csv"),
        (["in.csv", "--workers", "0"], "--workers is 0"),
        (["in.csv", "--min-features", "-1"], "--min-features is -1"),
        (["in.csv", "--features", "missing.txt"], "missing.txt"),
        (["in.csv", "--column", "text"], "ROLE=NAME"),
        (["in.csv", "--method", "rules", "--model", "no_such_model"], "no_such_model"),
    ],
)
def test_run_invalid_arguments_exit_2_and_write_nothing(run_command, arguments, expected_message):
    exit_code, stdout, stderr = run_command(*arguments, csv_text="text\nThe room was lovely.\n")
    assert (exit_code, stdout, expected_message in stderr.splitlines()[-1]) == (2, "", True)
    assert not Path("out").exists()


@pytest.mark.parametrize("option", ["--overwirte", "--over"])
def test_run_rejects_misspelled_or_abbreviated_option(run_command, option):
    exit_code, _, stderr = run_command("in.csv", option)
    assert (exit_code, option in stderr) == (2, True)
