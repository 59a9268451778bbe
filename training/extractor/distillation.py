"""Training the student, on labels or on a teacher's probabilities."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from training.extractor.corpus import Indices, plan_unpadded_batches, shuffle_batches
from training.extractor.examples import DeviceCorpus, Loss
from training.extractor.labelled import LabelledExamples
from training.extractor.loop import Schedule, optimize
from training.extractor.muon import Muon
from training.extractor.student import Student

_WEIGHT_DECAY = 0.05
_WARMUP_SHARE = 0.02


class Regime(NamedTuple):
    """The hyperparameters of a student's training."""

    batch_tokens: int
    matrix_learning_rate: float  # for Muon, on the hidden layers
    learning_rate: float  # for AdamW, on all else
    dropout: float
    decay_share: float
    epoch_count: int = 1
    max_seconds: float = math.inf
    seed: int = 0


def train_student(
    student: Student, examples: LabelledExamples, regime: Regime, checkpoint_path: Path
) -> None:
    """Train `student` in place, and merge its word projection."""
    device, lengths = student.words.device, examples.corpus.lengths
    student.bind_words(examples.corpus.words)
    student.dropout = regime.dropout
    corpus, loss = DeviceCorpus(examples.corpus, device), Loss(examples.targets, device)
    rng = np.random.default_rng(regime.seed)
    batches = []
    for _ in range(regime.epoch_count):
        indices = rng.permutation(examples.sample_indices(rng))
        batches += shuffle_batches(plan_unpadded_batches(lengths, indices, regime.batch_tokens), rng)

    def compute_loss(indices: Indices) -> Tensor:
        batch = corpus.get_batch(indices)
        return loss(student(batch.token_ids, batch.conventions), batch)

    modules = student.layers, student.funnels, student.heads.token_hidden, student.heads.opinion_hidden
    matrices = [parameter for module in modules for parameter in module.parameters() if parameter.dim() == 2]
    others = [parameter for parameter in student.parameters() if parameter not in set(matrices)]
    optimizers = [
        Muon(matrices, regime.matrix_learning_rate, _WEIGHT_DECAY),
        torch.optim.AdamW(others, regime.learning_rate, weight_decay=_WEIGHT_DECAY, fused=True),
    ]
    schedule = Schedule(_WARMUP_SHARE, regime.decay_share, regime.max_seconds)
    optimize(student, optimizers, batches, compute_loss, schedule, checkpoint_path)
    student.merge_projection()
