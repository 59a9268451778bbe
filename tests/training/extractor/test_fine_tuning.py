import json

import pytest

from opinionflow.mining.learned.extractor import load_extractor
from training.extractor.cli import main

pytestmark = pytest.mark.training


def test_fine_tune_packaged_model(tmp_path, capsys):
    def write_labels(name, features):
        rows = (
            {
                "text": f"The {feature} is square.",
                "triplets": [
                    {
                        "feature": [4, 4 + len(feature)],
                        "opinion": [8 + len(feature), 14 + len(feature)],
                        "sentiment": "negative",
                    }
                ],
            }
            for feature in features
        )
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
        return str(tmp_path / name)

    labels, dev = write_labels("train.jsonl", ["lid", "cord", "base"]), write_labels("dev.jsonl", ["handle"])
    assert (
        main(["fine-tune", labels, "--dev", dev, "--epochs", "15", "--output", str(tmp_path / "model")]) == 0
    )

    assert json.loads(capsys.readouterr().out) == {
        "before": {"default/dev": 0},
        "after": {"default/dev": 100},
    }
    (result,) = load_extractor(str(tmp_path / "model"))(["The staff were friendly."])
    assert [(triplet.feature, triplet.topic, triplet.polarity > 0) for triplet in result.triplets] == [
        ("staff", "service", True)
    ]
