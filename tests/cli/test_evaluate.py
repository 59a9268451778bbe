import json

import pytest

from opinionflow.cli import main
from tests.evaluation_data import write_ratings, write_survey, write_triplets


@pytest.fixture
def evaluate(capsys):
    def run_command(*arguments, status=0):
        assert main(["evaluate", *map(str, arguments)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in arguments else out

    return run_command


def test_evaluate_triplets_scores_each_dev_set_and_mean(tmp_path, evaluate):
    write_triplets(tmp_path / "right.dev.jsonl")
    write_triplets(tmp_path / "wrong.dev.jsonl", sentiment="negative")
    write_triplets(tmp_path / "right.train.jsonl")
    scores = evaluate("triplets", tmp_path, "--json")
    assert {name: score["exact"]["f1"] for name, score in scores["sets"].items()} == {
        "right.dev": 1,
        "wrong.dev": 0,
    }
    assert (scores["mean"]["exact"]["f1"], scores["mean"]["pairs_exact"]["f1"]) == (0.5, 1)
    _, triplet_table, opinion_table = evaluate("triplets", tmp_path).split("\n\n")
    assert triplet_table.split()[-11:] == ["mean", "-", "-", *["50.0"] * 6, "100.0", "100.0"]
    assert opinion_table.split()[-6:] == ["all", "0.0", "-", "-", "-", "-"]


def test_evaluate_triplets_convention_selects_spans(evaluate):
    # The public sets do not label facts, which the default convention does.
    path = "tests/quality/passages.jsonl"
    default, semeval = (
        evaluate("triplets", path, "--json", *options)["sets"]["passages"]["predicted"]
        for options in ([], ["--convention", "semeval"])
    )
    assert default > semeval
    assert "only for the learned" in evaluate(
        "triplets", path, "--convention=oats", "--method=rules", status=2
    )


def test_evaluate_triplets_predictions_cover_sets_with_same_stem(tmp_path, evaluate):
    gold = [write_triplets(tmp_path / feature / "set.jsonl", feature) for feature in ("room", "pool")]
    (tmp_path / "predictions").write_text(
        gold[1].read_text() + gold[0].read_text().replace("positive", "neutral")
    )
    scores = evaluate("triplets", *gold, "--predictions", tmp_path / "predictions", "--json")
    assert [score["overlap"]["f1"] for score in scores["sets"].values()] == [0, 1]
    error = evaluate("triplets", gold[0], "--predictions", gold[0], "--method=rules", "--model=x", status=2)
    assert "Omit --method" in error


def test_evaluate_survey_scores_system_authors_and_people(tmp_path, evaluate):
    scores = evaluate("survey", write_survey(tmp_path), "--json")["questionnaires"]["B"]
    internet, pool, staff = (answer["ours"] for answer in scores["answers"])
    assert (internet > 0, pool, staff < 0) == (True, None, True)
    assert scores["ours"]["sign_precision"]["0.0"] == 1
    assert scores["authors"]["sign_precision"]["0.0"] == 0.5
    # The people's means are 5/6, 1/6 and -5/6, and the authors' answers 1/4, 0 and 1/8.
    assert scores["authors"]["cosine"] == pytest.approx(5 / (51 * 5) ** 0.5)
    assert evaluate("survey", tmp_path).split()[-2] == "0.313"


def test_evaluate_ratings_mines_reviews_first(tmp_path, evaluate):
    text = "The room was {0}. The staff were {0}. The location was {0}. The price was {0}."
    rows = [
        f"{hotel},Stay {index} at {hotel},{text.format('excellent' if index < limit else 'terrible')}\n"
        for hotel, limit in {"a": 5, "b": 15, "c": 25}.items()
        for index in range(30)
    ]
    (tmp_path / "reviews.csv").write_text("entity,title,text\n" + "".join(rows))
    gold = write_ratings(tmp_path / "rome.csv", {"a": [1, 1, 1, 5], "b": [2, 2, 2, 4], "c": [3, 3, 3, 3]})
    scores = evaluate("ratings", gold, "--reviews", tmp_path / "reviews.csv", "--json")
    assert [aspect["ours"] for aspect in scores["aspects"].values()] == pytest.approx([1, 1, 1, -1])
    assert scores["mean"] == pytest.approx({"ours": 0.5, "vader": 0.5, "hotels": 3})


@pytest.mark.parametrize("measure", [["triplets"], ["survey"], ["ratings", "--results", "out"]])
def test_evaluate_rejects_missing_gold(tmp_path, evaluate, measure):
    assert "nowhere does not exist" in evaluate(*measure, tmp_path / "nowhere", status=2)
    assert "contains no file matching" in evaluate(*measure, tmp_path, status=2)
