import re

import pytest

from benchmarks.papers.reproduce import main
from tests.evaluation_data import write_result, write_survey, write_triplets

PAIR_ROW = {"feature": "screen", "opinion": "large", "negated": False, "modifiers": ["very"], "reviews": 7}
TABLES = {
    "features": [{"feature": "bed", "phi": 1234.0, "salient": True}, {"feature": "day", "salient": False}],
    "pairs": [PAIR_ROW | {"hub": 0.5, "reliability": 0.25}],
    "authorities": [{"authority": 0.125}],
}


@pytest.fixture
def arguments(tmp_path):
    write_survey(tmp_path / "hotel-survey")
    write_triplets(tmp_path / "triplets" / "hotels.dev.jsonl")
    return [str(tmp_path), "--results", write_result(tmp_path / "out", tables=TABLES).directory]


def test_reproduce_prints_published_and_computed_values(arguments, capsys):
    assert main([*arguments, "--products", arguments[-1]]) == 0
    lines = re.sub(" +", " ", capsys.readouterr().out).splitlines()
    expected = {
        "room 121,747 bed 1,234",
        "opinionflow: hotels.dev 100.00 100.00 100.00",
        "screen large 0.3437 0.2500 7",
        " 1 1.0000 0.1250",
        "## Questionnaire A",
    }
    assert expected <= set(lines)


def test_reproduce_explains_missing_products_result(arguments, capsys):
    assert main(arguments) == 0
    assert "not published. Pass a result for other products to --products" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"method": "learned"}, "--method rules"), ({"features": {"bed": []}}, "--features")],
)
def test_reproduce_rejects_incompatible_settings(tmp_path, capsys, settings, message):
    assert main([str(tmp_path), "--results", write_result(tmp_path, **settings).directory]) == 2
    assert message in capsys.readouterr().err
