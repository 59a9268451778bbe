"""Fine-tuning an exported extractor on a few labels, with no teacher."""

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
from training.extractor.datasets import LabelledSet, read_rows
from training.extractor.examples import DeviceCorpus, Loss
from training.extractor.exclusion import ExclusionIndex
from training.extractor.export import read_extractor, write_extractor
from training.extractor.labelled import LabelledExamples, build_examples
from training.extractor.loop import Schedule, optimize
from training.extractor.schema import HEAD_SLICES, OPINION_HEADS
from training.extractor.scoring import Scores, score_network
from training.extractor.settings import FineTuningSettings
from training.extractor.student import Student
from training.extractor.targets import Targets, build_soft_targets

LEARNING_RATE = 5e-4
BATCH_TOKENS = 1000
_DEVICE = torch.device("cpu")


def fine_tune_extractor(settings: FineTuningSettings, output_directory: Path) -> dict[str, Scores]:
    """Write the fine-tuned extractor to `output_directory`.

    Returns:
        The scores on `settings.dev`, before and after.

    Raises:
        InputError: A file is invalid, or no labelled passage is left to train on.
    """
    train_sets, dev_sets = (
        [
            LabelledSet(path.name.removesuffix(".jsonl"), "default", read_rows(path, labelled=True))
            for path in paths
        ]
        for paths in (settings.labels, settings.dev)
    )
    exclusions = ExclusionIndex(row["text"] for labelled_set in dev_sets for row in labelled_set.rows)
    examples = build_examples(train_sets, exclusions)
    extractor = read_extractor(settings.extractor)
    before = score_network(extractor.student, dev_sets)
    fine_tune_student(extractor.student, examples, settings.epochs, settings.seed)
    write_extractor(extractor, output_directory)
    return {"before": before, "after": score_network(extractor.student, dev_sets)}


def fine_tune_student(student: Student, examples: LabelledExamples, epoch_count: int, seed: int) -> None:
    """Train `student` in place."""
    torch.manual_seed(seed)
    student.bind_words(examples.corpus.words)
    corpus, lengths = DeviceCorpus(examples.corpus, _DEVICE), examples.corpus.lengths
    loss = Loss(_blend_targets(examples.targets, _predict_targets(student, examples.corpus)), _DEVICE)
    rng = np.random.default_rng(seed)
    batches = []
    for _ in range(epoch_count):
        indices = examples.sample_indices(rng)
        batches += shuffle_batches(plan_padded_batches(lengths, indices, BATCH_TOKENS, rng), rng)

    def compute_loss(indices: Indices) -> Tensor:
        batch = corpus.get_batch(indices)
        return loss(student(batch.token_ids, batch.conventions, padded=True), batch)

    student.bigrams.requires_grad_(False)
    optimizer = torch.optim.Adam(student.parameters(), LEARNING_RATE, fused=True)
    optimize(student, [optimizer], batches, compute_loss, Schedule(0.1, 0.9), None)


@torch.no_grad()
def _predict_targets(student: Student, corpus: Corpus) -> Targets:
    device_corpus, targets = DeviceCorpus(corpus, _DEVICE), Targets.allocate(len(corpus.token_ids), _DEVICE)
    for indices in plan_unpadded_batches(corpus.lengths, np.arange(len(corpus.lengths)), 10 * BATCH_TOKENS):
        batch = device_corpus.get_batch(indices)
        targets.assign(
            batch.positions, build_soft_targets(student.eval()(batch.token_ids, batch.conventions))
        )
    return targets


def _blend_targets(labelled: Targets, predicted: Targets) -> Targets:
    """Where the labels say nothing for a head, the student's own predictions keep it from drifting."""
    classes = labelled.classes.clone()
    for head in ("pos", *OPINION_HEADS):
        columns = HEAD_SLICES[head]
        is_labelled = classes[:, columns].bool().any(1, keepdim=True)
        classes[:, columns] = torch.where(is_labelled, classes[:, columns], predicted.classes[:, columns])
    return labelled._replace(classes=classes)
