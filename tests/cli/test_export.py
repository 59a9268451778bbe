from opinionflow.cli import main
from opinionflow.exports import writers
from tests.stored_results import make_review, store_result


def test_export_prints_row_and_sheet_counts(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writers, "MAX_SHEET_ROWS", 3)
    store_result(tmp_path / "results", [make_review(index, brand="a") for index in range(3)], keep=["brand"])
    assert main(["export", "results", "reviews", "--output", "all.xlsx"]) == 0
    assert main(["export", "results", "summary", "--by", "brand", "--output", "brands.csv"]) == 0
    assert capsys.readouterr().out == "Wrote 3 rows to all.xlsx, on 2 sheets.\nWrote 1 row to brands.csv.\n"
    assert (tmp_path / "brands.csv").read_text("utf-8-sig").startswith('"brand","feature"')
