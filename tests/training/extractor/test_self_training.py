import json

import numpy as np
import pytest

from training.extractor import self_training
from training.extractor.cli import main
from training.extractor.corpus import Corpus
from training.extractor.ensemble import label_with_ensemble
from training.extractor.schema import HEAD_SLICES
from training.extractor.settings import STUDENTS, StudentConfig
from training.extractor.tagging import TaggedSample

pytestmark = pytest.mark.training


def test_self_train_in_two_rounds(data_directory, encoder_directory, tmp_path, capsys, monkeypatch):
    # spaCy's model would have to be downloaded.
    tagged = TaggedSample([{"text": "A lid", "pos": [0, 1]}], {})
    monkeypatch.setattr(self_training, "tag_sample", lambda *_: tagged)
    monkeypatch.setitem(STUDENTS, "base", StudentConfig(64, 32, 32, 2, 64, 64, 16, 101))

    def run_round(name, *options):
        directories = [f"--work={tmp_path}/{name}-work", f"--output={tmp_path / name}"]
        assert main(["self-train", str(data_directory), *directories, *options]) == 0
        return json.loads(capsys.readouterr().out)

    expected, first = {"default/kettles": 100}, tmp_path / "first"
    assert run_round("first", f"--encoder={encoder_directory}", "--epochs=70") == expected
    assert run_round("second", f"--extractor={first}", f"--teachers={first}", "--epochs=3") == expected

    passages = [(["A", "lid"], "oats"), (["The", "base", "is", "grotty", "."], "default")]
    targets = label_with_ensemble([first, tmp_path / "second"], Corpus.from_passages(passages))
    classes = targets.classes[2:].numpy()
    assert classes[:, HEAD_SLICES["opinion"]].argmax(1).tolist() == [0, 0, 0, 1, 0]
    assert np.argmax(classes[3, HEAD_SLICES["sentiment"]]) == 0
    assert targets.link_indices[2 + 3, 0] == 1
