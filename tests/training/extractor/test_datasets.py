import json

import pytest

from opinionflow.errors import InputError
from training.extractor.datasets import read_labelled_sets, read_rows

TRIPLET = {"feature": None, "opinion": [0, 4], "sentiment": "positive"}


def test_read_rows_bom_crlf_and_blank_line(tmp_path):
    row = {"text": "Good", "triplets": [TRIPLET]}
    (tmp_path / "labels.jsonl").write_text(json.dumps(row) + "\r\n\r\n", encoding="utf-8-sig")
    assert read_rows(tmp_path / "labels.jsonl", labelled=True) == [row]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"opinion": [0, 5]}, r"the opinion \[0, 5\] is not a span"),
        ({"feature": "Good"}, "the feature 'Good' is not a span"),
        ({"sentiment": "great"}, "the sentiment 'great' is not one of"),
        ({"score": 4}, "the score 4 is not one of"),
        ({"topic": "cost"}, "the topic 'cost' is not one of"),
    ],
)
def test_read_rows_invalid_triplet(change, message, tmp_path):
    (tmp_path / "labels.jsonl").write_text(
        "\n" + json.dumps({"text": "Good", "triplets": [TRIPLET | change]})
    )
    with pytest.raises(InputError, match=f"line 2: {message}"):
        read_rows(tmp_path / "labels.jsonl", labelled=True)


def test_read_labelled_sets_unknown_convention(data_directory):
    (data_directory / "labelled/default").rename(data_directory / "labelled/mine")
    with pytest.raises(InputError, match="the convention 'mine' is not one of default"):
        read_labelled_sets(data_directory, "train")
