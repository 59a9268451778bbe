import numpy as np
import pytest
import torch

from training.extractor import loop

pytestmark = pytest.mark.training


def train_network(checkpoint_path, failing_step=None):
    torch.manual_seed(0)
    network, steps = torch.nn.Linear(3, 1), []

    def compute_loss(indices):
        if indices[0] == failing_step:
            raise KeyboardInterrupt
        steps.append(indices[0])
        return network(torch.rand(4, 3)).square().mean()

    optimizer, batches = torch.optim.Adam(network.parameters(), 0.1), list(np.arange(10)[:, None])
    loop.optimize(network, [optimizer], batches, compute_loss, loop.Schedule(0.2, 0.5), checkpoint_path)
    return network.weight.tolist(), steps


def test_optimize_resumes_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    expected_weights, _ = train_network(None)
    with pytest.raises(KeyboardInterrupt):
        train_network(tmp_path / "checkpoint", failing_step=6)
    assert train_network(tmp_path / "checkpoint") == (expected_weights, [6, 7, 8, 9])


def test_schedule_factor():
    factors = map(loop.Schedule(0.1, 0.5).compute_factor, (0, 0.1, 0.5, 0.75, 1))
    assert list(factors) == pytest.approx([0.01, 1, 1, 0.5, 0])
