import numpy as np
import pytest
import torch

from opinionflow.errors import InputError
from opinionflow.mining.onnx_session import create_session
from training.extractor.export import TrainedExtractor, read_extractor, write_extractor
from training.extractor.schema import HEAD_SLICES, OPINION_HEADS
from training.extractor.vocabulary import encode_words

pytestmark = pytest.mark.training

WORDS = ["", "The", "lid", "is", "WONKY", "unheard", "12"]
PASSAGES = [[1, 2, 3, 4, 5, 6, 2], [5, 4, 1], [2, 2, 6, 3, 1]]


@pytest.fixture
def model_directory(student, tmp_path):
    write_extractor(TrainedExtractor(student, {"VERB": {"is": "be"}}, {"wonky": [0.9, -1]}), tmp_path)
    return tmp_path


def run_graph(model_directory, student, passages):
    """Return the outputs for the first passage."""
    session, width = create_session(str(model_directory / "network.onnx")), max(map(len, passages))
    inputs = {
        "codes": encode_words(WORDS, student.vocabulary),
        "tokens": np.array([passage + [3] * (width - len(passage)) for passage in passages]).T.copy(),
        "lengths": np.array(list(map(len, passages))),
        "convention": np.array([2]),
    }
    outputs = dict(
        zip((output.name for output in session.get_outputs()), session.run(None, inputs), strict=True)
    )
    length, rows = len(passages[0]), outputs["opinion_tokens"] < width
    by_token = {name: outputs[name][0, :length] for name in ("opinion", "feature", "tags")}
    by_opinion = {name: outputs[name][rows] for name in ("opinion_tokens", *OPINION_HEADS)}
    return by_token | by_opinion | {"links": outputs["links"][rows, :length]}


@torch.no_grad()
def run_student(student, passage):
    student.bind_words(WORDS)
    logits = student(torch.tensor([passage]), torch.tensor([2]))
    return logits.compute_log_probabilities().exp()[0].numpy(), logits.links.sigmoid()[0].numpy()


def test_graph_matches_student(student, model_directory):
    outputs, (classes, links) = (
        run_graph(model_directory, student, PASSAGES),
        run_student(student, PASSAGES[0]),
    )
    rows = outputs["opinion_tokens"]
    assert len(rows) == len(PASSAGES[0])
    for head in ("opinion", "feature", *OPINION_HEADS):
        assert outputs[head] == pytest.approx(classes[:, HEAD_SLICES[head]], abs=0.005)
    assert outputs["links"] == pytest.approx(links, abs=0.005)


def test_graph_is_independent_of_batch(student, model_directory):
    alone = run_graph(model_directory, student, [PASSAGES[1]])
    batched = run_graph(model_directory, student, [PASSAGES[1], PASSAGES[0], PASSAGES[2]])
    np.testing.assert_equal(batched, alone)


def test_read_extractor_restores_student(student, model_directory):
    restored = read_extractor(model_directory)
    assert (restored.lemmas, restored.usage) == ({"VERB": {"is": "be"}}, {"wonky": [0.9, -1]})
    for actual, expected in zip(
        run_student(restored.student, PASSAGES[0]), run_student(student, PASSAGES[0]), strict=True
    ):
        assert actual == pytest.approx(expected, abs=0.003)


def test_read_extractor_format_1(model_directory):
    (model_directory / "vocabulary.json").write_text('{"format": 1, "words": [], "lemmas": {}, "usage": {}}')
    with pytest.raises(InputError, match="has format 1"):
        read_extractor(model_directory)


@torch.no_grad()
def test_student_ignores_padding(student):
    student.bind_words(WORDS)
    logits = student(torch.tensor([[5, 4, 1, 0, 0], PASSAGES[2]]), torch.tensor([2, 2]), padded=True)
    classes, _ = run_student(student, PASSAGES[1])
    assert logits.compute_log_probabilities().exp()[0, :3].numpy() == pytest.approx(classes, abs=1e-5)
