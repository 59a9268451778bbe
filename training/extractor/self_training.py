"""Training on a CPU, with no large teacher: on the labels, and on other extractors' output for reviews."""

from pathlib import Path

import numpy as np
import torch

from opinionflow.mining.learned.schema import DEFAULT_CONVENTION
from training.extractor.datasets import LabelledSet, read_exclusions, read_labelled_sets
from training.extractor.distillation import Regime, train_student
from training.extractor.ensemble import label_with_ensemble
from training.extractor.export import TrainedExtractor, read_extractor, write_extractor
from training.extractor.labelled import LabelledExamples, build_examples
from training.extractor.pool import sample_pool
from training.extractor.schema import CONVENTIONS, STUDENT_CONVENTIONS
from training.extractor.scoring import Scores, score_network
from training.extractor.settings import STUDENTS, SelfTrainingSettings
from training.extractor.student import Student
from training.extractor.tagging import tag_sample
from training.extractor.teacher import Teacher
from training.extractor.usage import compute_usage
from training.extractor.vocabulary import build_vocabulary
from training.extractor.workspace import claim_work_directory, load_or_compute

BATCH_TOKENS = 3000
# The share of the pool's passages that an epoch shows.
DEFAULT_SAMPLING_RATE, PUBLIC_SAMPLING_RATE = 0.35, 0.28
# These sets are small and aim at the students' errors, so an epoch shows them several times.
REPEATED_SET_PREFIXES, REPEAT_COUNT = ("invented", "corrections"), 3


def self_train_extractor(
    data_directory: Path, work_directory: Path, output_directory: Path, settings: SelfTrainingSettings
) -> Scores:
    """Train a new student, or continue `settings.extractor`, and write it to `output_directory`.

    Returns:
        The unquantised student's scores on the dev sets.

    Raises:
        InputError: The data or an extractor is invalid, or the work directory belongs to another run.
    """
    train_sets, dev_sets = (
        [
            labelled_set
            for labelled_set in read_labelled_sets(data_directory, split)
            if labelled_set.convention in STUDENT_CONVENTIONS
        ]
        for split in ("train", "dev")
    )
    exclusions = read_exclusions(data_directory)
    repeated_sets = [
        labelled_set for labelled_set in train_sets if labelled_set.name.startswith(REPEATED_SET_PREFIXES)
    ]
    examples = build_examples(train_sets + repeated_sets * (REPEAT_COUNT - 1), exclusions)
    claim_work_directory(work_directory, data_directory, settings)
    torch.manual_seed(settings.seed)
    if settings.extractor:
        student, lemmas, _ = read_extractor(settings.extractor)
        regime = Regime(BATCH_TOKENS, 2e-3, 2e-3, dropout=0.1, decay_share=0.9)
    else:
        rows, lemmas = load_or_compute(
            work_directory / "tags.pt", lambda: tag_sample(data_directory, settings.seed)
        )
        examples = examples.extend(build_examples([LabelledSet("pos", DEFAULT_CONVENTION, rows)], exclusions))
        # So few labels would only overfit a table of bigrams.
        config = STUDENTS[settings.student]._replace(bigram_count=1)
        student = Student(config, *build_vocabulary(examples.corpus, Teacher(settings.encoder)))
        regime = Regime(BATCH_TOKENS, 5e-3, 3e-3, dropout=0.2, decay_share=0.7)
    if settings.teachers:
        examples = examples.extend(
            load_or_compute(work_directory / "labels.pt", lambda: _label_reviews(data_directory, settings))
        )
    regime = regime._replace(epoch_count=settings.epochs, max_seconds=settings.seconds, seed=settings.seed)
    train_student(student, examples, regime, work_directory / "student.checkpoint")
    usage = compute_usage(student.vocabulary, examples.corpus, examples.targets)
    write_extractor(TrainedExtractor(student, lemmas, usage), output_directory)
    return score_network(student, dev_sets)


def _label_reviews(data_directory: Path, settings: SelfTrainingSettings) -> LabelledExamples:
    pool = sample_pool(data_directory, settings.seed)
    targets = label_with_ensemble(settings.teachers, pool)
    is_default = pool.conventions == CONVENTIONS.index(DEFAULT_CONVENTION)
    return LabelledExamples(pool, targets, np.where(is_default, DEFAULT_SAMPLING_RATE, PUBLIC_SAMPLING_RATE))
