"""Training the teacher, and labelling the pool with it."""

import logging
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.extractor.corpus import (
    Corpus,
    Indices,
    plan_padded_batches,
    plan_unpadded_batches,
    shuffle_batches,
)
from training.extractor.examples import DeviceCorpus, Loss
from training.extractor.labelled import LabelledExamples
from training.extractor.loop import Schedule, optimize
from training.extractor.settings import TrainingSettings
from training.extractor.targets import Targets, build_soft_targets
from training.extractor.teacher import Teacher

logger = logging.getLogger(__name__)
ENCODER_LEARNING_RATE = 4e-5
LAYER_DECAY = 0.95  # of the learning rate, for each layer below the top
HEAD_LEARNING_RATE = 4e-4


def train_teacher(
    teacher: Teacher, examples: LabelledExamples, settings: TrainingSettings, checkpoint_path: Path
) -> None:
    """Fine-tune `teacher` in place."""
    device, lengths = teacher.prefixes.device, examples.corpus.lengths
    teacher.bind_words(examples.corpus.words)
    corpus, loss = DeviceCorpus(examples.corpus, device), Loss(examples.targets, device)
    rng = np.random.default_rng(settings.seed)
    batches = []
    for _ in range(settings.teacher_epochs):
        indices = examples.sample_indices(rng)
        batches += shuffle_batches(
            plan_padded_batches(lengths, indices, settings.teacher_batch_tokens, rng), rng
        )

    def compute_loss(indices: Indices) -> Tensor:
        batch = corpus.get_batch(indices)
        return loss(teacher(batch.token_ids, batch.conventions), batch)

    groups = [
        {"params": layer.parameters(), "lr": ENCODER_LEARNING_RATE * LAYER_DECAY**depth}
        for depth, layer in enumerate(reversed(teacher.encoder.encoder.layer))
    ]
    groups.append({"params": teacher.heads.parameters(), "lr": HEAD_LEARNING_RATE})
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = Schedule(0.06, 0.94, settings.teacher_seconds)
    optimize(teacher, [optimizer], batches, compute_loss, schedule, checkpoint_path)


@torch.no_grad()
def label_pool(teacher: Teacher, pool: Corpus, settings: TrainingSettings) -> LabelledExamples:
    """Label the batches of `pool` in random order, until `settings.labelling_seconds` have passed."""
    device = teacher.prefixes.device
    teacher.eval().bind_words(pool.words)
    if device.type == "cuda":
        teacher.encoder.bfloat16()
    corpus, targets = DeviceCorpus(pool, device), Targets.allocate(len(pool.token_ids), device)
    # Passages with similar piece counts share a batch, which then needs little padding.
    piece_counts = np.add.reduceat(teacher.piece_counts[1].cpu().numpy()[pool.token_ids], pool.offsets)
    batches = plan_unpadded_batches(
        pool.lengths, np.argsort(piece_counts, kind="stable"), settings.batch_tokens
    )
    torch.manual_seed(settings.seed)
    deadline = time.monotonic() + settings.labelling_seconds
    labelled = []
    for indices in shuffle_batches(batches, np.random.default_rng(settings.seed)):
        batch = corpus.get_batch(indices)
        targets.assign(batch.positions, build_soft_targets(teacher(batch.token_ids, batch.conventions)))
        labelled.append(indices)
        if len(labelled) % 200 == 0:
            logger.info("labelled %d of %d batches", len(labelled), len(batches))
        if time.monotonic() > deadline:
            break
    indices = np.concatenate(labelled)
    logger.info("labelled %d of %d tokens", pool.lengths[indices].sum(), len(pool.token_ids))
    sampling_rates = np.zeros(len(pool.lengths))
    sampling_rates[indices] = 1
    return LabelledExamples(pool, Targets(*(column.cpu() for column in targets)), sampling_rates)
