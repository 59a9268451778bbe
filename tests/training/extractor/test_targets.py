import pytest
import torch

from training.extractor.corpus import Corpus
from training.extractor.examples import DeviceCorpus, Loss
from training.extractor.passages import split_passages
from training.extractor.schema import HEAD_SLICES
from training.extractor.targets import Targets, build_soft_targets, build_triplet_targets

pytestmark = pytest.mark.training

CPU = torch.device("cpu")


def test_build_triplet_targets_uses_raw_offsets():
    text = "<b>Lid</b> &amp; cord too short"
    label = {"opinion": [22, 31], "sentiment": "negative", "score": -2}
    row = {"text": text, "triplets": [label | {"feature": [3, 6]}, label | {"feature": [17, 21]}]}
    (passage,) = split_passages(text)
    targets = build_triplet_targets(row, passage)
    assert passage.words == ["Lid", "&", "cord", "too", "short"]
    assert targets.classes[:, HEAD_SLICES["opinion"]].argmax(1).tolist() == [0, 0, 0, 1, 2]
    assert targets.classes[:, HEAD_SLICES["feature"]].argmax(1).tolist() == [1, 0, 1, 0, 0]
    assert targets.classes[:, HEAD_SLICES["grade"]][:, 1].tolist() == [0, 0, 0, 255, 85]
    assert not targets.classes[:, HEAD_SLICES["topic"]].any()
    assert targets.link_indices[3][targets.link_probabilities[3] > 0].tolist() == [0, 2]


def test_loss_is_least_at_own_soft_targets(student):
    corpus = Corpus.from_passages([(["The", "lid", "is", "wonky"], "default")])
    student.bind_words(corpus.words)
    batch = DeviceCorpus(corpus, CPU).get_batch(corpus.offsets)
    logits, targets = student(batch.token_ids, batch.conventions), Targets.allocate(4, CPU)
    targets.assign(batch.positions, build_soft_targets(logits))
    gradients = torch.autograd.grad(Loss(targets, CPU)(logits, batch), list(logits))
    assert [gradient.abs().max().item() for gradient in gradients] == pytest.approx([0, 0], abs=2e-3)
