"""Run jobs with themes in process, through `run`, `forget` and the command line."""

import csv
import json
import re
from datetime import date, timedelta

import pyarrow.parquet as pq
import pytest

import opinionflow
from opinionflow.analysis.rising_themes import compare_themes
from opinionflow.cli import main
from opinionflow.errors import InputError
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, NounMention
from tests.append_scenarios import use_stub_executor
from tests.tables import assert_same_tables

TOPICS = {"room": "comfort", "driver": "service", "map": "performance"}
FIRST_TEXTS = ["The room is small.", "The driver is rude."] * 20
SECOND_TEXTS = ["The map is inaccurate."] * 8 + ["The room is small."] * 2


def extract_complaints(texts):
    """Read "The NOUN is PHRASE." as a complaint."""
    results = []
    for text in texts:
        match = re.match(r"The (\w+) is ([^.]+)", text)
        noun, phrase = match.groups()
        triplet = ExtractedTriplet(
            noun,
            None,
            phrase,
            False,
            -0.5,
            *match.span(1),
            *match.span(2),
            "learned",
            0,
            phrase,
            TOPICS[noun],
        )
        results.append(
            ExtractionResult([text.lower().split()], [NounMention(noun, *match.span(1), 0)], [triplet])
        )
    return results


def write_reviews(path, texts, version):
    first_date = date(2020 + version, 1, 1)
    rows = [
        (f"v{version}-{index}", first_date + timedelta(index), f"{version}.0", text)
        for index, text in enumerate(texts)
    ]
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([("review_id", "date", "version", "text"), *rows])
    return path


def count_reviews(results):
    return dict(zip(*results.table("themes", ["theme", "reviews"]).to_pydict().values(), strict=True))


@pytest.fixture(autouse=True)
def stub_method(tmp_path, monkeypatch):
    use_stub_executor(monkeypatch, extract_complaints)
    monkeypatch.chdir(tmp_path)


def test_append_reports_new_theme_as_rising_by_date_and_version(capsys):
    assert main(["run", write_reviews("1.csv", FIRST_TEXTS, 1), "--output", "out", "--keep", "version"]) == 0
    assert re.search(r"\n\nTop complaints .*\ndriver: rude +20 +50.0%\n", capsys.readouterr().out)

    assert (
        main(["run", write_reviews("2.csv", SECOND_TEXTS, 2), "--output", "out", "--append", "--json"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["rising"] == [
        {
            "group": "",
            "theme": "map: inaccurate",
            "kind": "complaint",
            "reviews": 8,
            "recent_since": "2022-01-01",
            "recent_share": 0.8,
            "earlier_share": 0,
        },
    ]
    assert main(["rising", "out"]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[2:] == ["complaint", "0.0%", "80.0%", "2022-01-01"]
    assert main(["rising", "out", "--by", "version", "2.0", "1.0"]) == 0
    assert "map" not in capsys.readouterr().out

    rows = compare_themes("out", "version", "1.0", "2.0").select(
        ["theme", "earlier_reviews", "recent_reviews", "rising"]
    )
    assert {tuple(row.values()) for row in rows.to_pylist()} == {
        ("map: inaccurate", 0, 8, True),
        ("room: small", 20, 2, False),
        ("driver: rude", 20, 0, False),
    }
    with pytest.raises(
        InputError, match=r"No review has '3' in version. Its commonest values are '1.0', '2.0'"
    ):
        compare_themes("out", "version", "1.0", "3")


def test_theme_keeps_name_until_its_words_are_forgotten(tmp_path):
    texts = ["The room is zanzibar small."] * 3
    opinionflow.run(write_reviews("1.csv", texts, 1), "out")
    results = opinionflow.run(write_reviews("2.csv", ["The room is small."] * 9, 2), "out", append=True)
    assert count_reviews(results) == {"room: zanzibar small": 12}

    assert count_reviews(opinionflow.forget("out", ["v1-0", "v1-1", "v1-2"])) == {"room: small": 9}
    assert not any("zanzibar" in str(pq.read_table(path).to_pylist()) for path in tmp_path.rglob("*.parquet"))


def test_themes_are_independent_of_partitions(monkeypatch):
    path = write_reviews("1.csv", [*FIRST_TEXTS, *SECOND_TEXTS, "The room is tiny."], 1)
    baseline = opinionflow.run(path, "baseline")
    monkeypatch.setattr("opinionflow.runners.driver.job._choose_partition_count", lambda *_: 3)
    assert_same_tables(opinionflow.run(path, "partitioned"), baseline)
    assert count_reviews(baseline) == {"room: small": 23, "driver: rude": 20, "map: inaccurate": 8}
    assert sorted(baseline.table("topic_summary")["complaints"].to_pylist()) == [8, 20, 23]
