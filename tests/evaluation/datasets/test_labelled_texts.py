import json

import pytest

from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.labelled_texts import (
    Label,
    LabelledText,
    read_labelled_texts,
    read_predictions,
)

TEXT = "The front desk was very kind, the bed hard."
DESK = Label((4, 14), (19, 28), "positive")
BED = Label((34, 37), (38, 42), "negative")


def format_line(text, *labels):
    return json.dumps({"text": text, "triplets": [label._asdict() for label in labels]}) + "\n"


@pytest.fixture
def write_file(tmp_path):
    def write_file(content, encoding="utf-8"):
        path = tmp_path / "labels.jsonl"
        path.write_bytes(content.encode(encoding))
        return str(path)

    return write_file


def test_read_labelled_texts_accepts_bom_and_crlf(write_file):
    content = format_line(TEXT, DESK, BED._replace(feature=None)) + "\n" + format_line("Café\u2028")
    expected = [LabelledText(TEXT, [DESK, BED._replace(feature=None)]), LabelledText("Café\u2028", [])]
    assert read_labelled_texts(write_file(content)) == expected
    assert read_labelled_texts(write_file(content.replace("\n", "\r\n"), "utf-8-sig")) == expected


@pytest.mark.parametrize(
    ("invalid_line", "message"),
    [
        ("{oops", "not a line of JSON"),
        ("[1]", '"text" string'),
        ('{"text": "a"}', '"triplets" list'),
        ('{"text": "a", "triplets": [{"opinion": [0, 1]}]}', 'needs "feature"'),
        (format_line(TEXT, DESK._replace(sentiment="POS")), '"POS" is none of'),
        (format_line(TEXT, DESK._replace(opinion=(40, 99))), r"\[40, 99\] is not a span"),
        (format_line(TEXT, DESK._replace(opinion=(5, 5))), r"\[5, 5\] is not a span"),
        (format_line(TEXT, DESK._replace(feature="desk")), '"desk" is not a span'),
        (format_line(TEXT, DESK._replace(topic="staff")), '"staff" is none of overall'),
        (format_line(TEXT, DESK._replace(request="yes")), "neither true nor false"),
        (format_line(TEXT, DESK._replace(polarity=2)), "polarity 2 is not a number from -1 to 1"),
    ],
)
def test_read_labelled_texts_names_invalid_line(write_file, invalid_line, message):
    with pytest.raises(InputError, match=f"labels.jsonl, line 3: .*{message}"):
        read_labelled_texts(write_file(format_line(TEXT) + "\n" + invalid_line))


def test_read_labelled_texts_scales_grades_and_omits_null_opinions(write_file):
    label = {"feature": None, "opinion": [0, 3], "sentiment": "negative"}
    triplets = [label | {"score": -3, "topic": "noise"}, label | {"valence": 3.0}, label | {"opinion": None}]
    (labelled,) = read_labelled_texts(write_file(json.dumps({"text": TEXT, "triplets": triplets})))
    assert [(label.topic, label.polarity) for label in labelled.triplets] == [("noise", -1), (None, -0.5)]


def test_read_labelled_texts_rejects_missing_or_empty_file(write_file, tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        read_labelled_texts(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="is empty"):
        read_labelled_texts(write_file("\n"))


def test_read_predictions_matches_by_text_then_order(write_file):
    gold = [LabelledText(TEXT, [DESK]), LabelledText("other", []), LabelledText(TEXT, [BED])]
    assert (
        read_predictions(
            write_file(format_line("other") + format_line(TEXT, DESK) + format_line(TEXT, BED)), gold
        )
        == gold
    )


def test_read_predictions_rejects_other_texts(write_file):
    gold = [LabelledText("one", []), LabelledText("two", [])]
    with pytest.raises(InputError, match=r'line 2: no unmatched gold line .* "Two"'):
        read_predictions(write_file(format_line("one") + format_line("Two")), gold)
    with pytest.raises(InputError, match='lacks 1 of the 2 gold texts, first "two"'):
        read_predictions(write_file(format_line("one")), gold)
