import json

import pytest

from opinionflow.mining.learned.extractor import load_extractor
from training.extractor import stages, teaching
from training.extractor.cli import main
from training.extractor.settings import STUDENTS, StudentConfig
from training.extractor.tagging import TaggedSample

pytestmark = pytest.mark.training


def test_train_and_resume(data_directory, encoder_directory, tmp_path, capsys, monkeypatch):
    # spaCy's model would have to be downloaded, and worker processes take seconds to start.
    tagged = TaggedSample([{"text": "A lid", "pos": [0, 1]}], {})
    monkeypatch.setattr(stages, "tag_sample", lambda *_: tagged)
    monkeypatch.setattr("os.process_cpu_count", lambda: 1)
    monkeypatch.setattr(teaching, "HEAD_LEARNING_RATE", 2e-2)
    monkeypatch.setitem(STUDENTS, "small", StudentConfig(64, 32, 32, 2, 64, 64, 16, 101))
    model_directory, work_directory = tmp_path / "model", tmp_path / "work"
    options = {
        "output": model_directory,
        "work": work_directory,
        "encoder": encoder_directory,
        "student": "small",
    }
    options |= {"teacher-epochs": 50, "student-epochs": 40, "batch-tokens": 1000}
    command = ["train", str(data_directory), *(f"--{name}={value}" for name, value in options.items())]

    assert main(command) == 0
    assert json.loads(capsys.readouterr().out) == {
        "teacher": {"default/kettles": 100},
        "student": {"default/kettles": 100},
    }
    ((triplet,),) = (
        result.triplets for result in load_extractor(str(model_directory))(["The lid is wonky."])
    )
    assert (triplet.feature, triplet.opinion, triplet.topic, triplet.polarity < 0) == (
        "lid",
        "wonky",
        "design",
        True,
    )

    timestamps = {path: path.stat().st_mtime_ns for path in work_directory.iterdir()}
    network = (model_directory / "network.onnx").read_bytes()
    assert main(command) == 0
    assert {path: path.stat().st_mtime_ns for path in work_directory.iterdir()} == timestamps
    assert (model_directory / "network.onnx").read_bytes() == network
