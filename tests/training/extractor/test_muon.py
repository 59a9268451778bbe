import pytest
import torch

from training.extractor.muon import Muon

pytestmark = pytest.mark.training


def test_muon_matches_pytorch():
    torch.manual_seed(0)
    matrices = [torch.zeros(12, 5, requires_grad=True) for _ in range(2)]
    optimizers = [
        Muon(matrices[:1], lr=0.1, weight_decay=0.5),
        torch.optim.Muon(matrices[1:], lr=0.1, weight_decay=0.5, adjust_lr_fn="match_rms_adamw"),
    ]
    for gradient in torch.randn(3, 12, 5):
        for matrix, optimizer in zip(matrices, optimizers, strict=True):
            matrix.grad = gradient.clone()
            optimizer.step()
    assert (matrices[0] - matrices[1]).norm() < 0.05 * matrices[1].norm()  # PyTorch's rounds to bfloat16
