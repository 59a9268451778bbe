"""A whole training run, stage by stage."""

import os
from functools import cache
from pathlib import Path

import torch
from torch import Tensor

from opinionflow.errors import InputError
from training.extractor.datasets import LabelledSet, read_exclusions, read_labelled_sets
from training.extractor.distillation import Regime, train_student
from training.extractor.export import TrainedExtractor, write_extractor
from training.extractor.labelled import build_examples
from training.extractor.pool import build_pool
from training.extractor.schema import STUDENT_CONVENTIONS
from training.extractor.scoring import Scores, score_network
from training.extractor.settings import STUDENTS, TrainingSettings
from training.extractor.student import Student
from training.extractor.tagging import tag_sample
from training.extractor.teacher import Teacher
from training.extractor.teaching import label_pool, train_teacher
from training.extractor.usage import compute_usage
from training.extractor.vocabulary import build_vocabulary
from training.extractor.workspace import STUDENT_SETTINGS, claim_work_directory, load_or_compute


def select_device() -> torch.device:
    """Return the CUDA device, configured for training, or else the CPU."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    torch.set_float32_matmul_precision("high")
    torch.backends.cuda.enable_cudnn_sdp(False)  # it compiles a kernel for every new shape
    return torch.device("cuda")


def train_extractor(
    data_directory: Path, work_directory: Path, output_directory: Path, settings: TrainingSettings
) -> dict[str, Scores]:
    """Run the stages that `work_directory` lacks, and write the extractor to `output_directory`.

    Returns:
        The scores of the teacher and of the unquantised student on the dev sets.

    Raises:
        InputError: The data is invalid, or the work directory belongs to another run.
    """
    train_sets, dev_sets = (read_labelled_sets(data_directory, split) for split in ("train", "dev"))
    exclusions = read_exclusions(data_directory)
    if not any(labelled_set.convention == "default" and labelled_set.rows for labelled_set in train_sets):
        raise InputError(f"{data_directory} has no labels in labelled/default/<name>.train.jsonl.")
    dev_sets = [labelled_set for labelled_set in dev_sets if labelled_set.convention in STUDENT_CONVENTIONS]
    claim_work_directory(work_directory, data_directory, settings)
    device, seed = select_device(), settings.seed
    tagged = load_or_compute(work_directory / "tags.pt", lambda: tag_sample(data_directory, seed))
    pool = load_or_compute(
        work_directory / "pool.pt", lambda: build_pool(data_directory, seed, os.process_cpu_count() or 1)
    )

    @cache
    def get_teacher() -> Teacher:
        torch.manual_seed(seed)
        teacher = Teacher(settings.encoder).to(device)

        def compute_state() -> dict[str, Tensor]:
            examples = build_examples([*train_sets, LabelledSet("pos", "default", tagged.rows)], exclusions)
            train_teacher(teacher, examples, settings, work_directory / "teacher.checkpoint")
            return teacher.state_dict()

        teacher.load_state_dict(load_or_compute(work_directory / "teacher.pt", compute_state))
        return teacher

    teacher_scores = load_or_compute(
        work_directory / "scores.pt", lambda: score_network(get_teacher(), dev_sets)
    )
    words, word_vectors = load_or_compute(
        work_directory / "vocabulary.pt", lambda: build_vocabulary(pool, get_teacher())
    )
    labels = load_or_compute(work_directory / "labels.pt", lambda: label_pool(get_teacher(), pool, settings))
    get_teacher.cache_clear()
    student_path = work_directory / "-".join(str(getattr(settings, name)) for name in STUDENT_SETTINGS)

    def compute_student_state() -> dict[str, Tensor]:
        torch.manual_seed(seed)
        student = Student(STUDENTS[settings.student], words, word_vectors).to(device)
        regime = Regime(settings.batch_tokens, 3e-3, 3e-3, dropout=0, decay_share=0.75)._replace(
            epoch_count=settings.student_epochs, max_seconds=settings.student_seconds, seed=seed
        )
        train_student(student, labels, regime, Path(f"{student_path}.checkpoint"))
        return student.state_dict()

    student = Student(STUDENTS[settings.student], words)
    student.load_state_dict(load_or_compute(Path(f"{student_path}.pt"), compute_student_state))
    write_extractor(
        TrainedExtractor(student, tagged.lemmas, compute_usage(words, pool, labels.targets)), output_directory
    )
    return {"teacher": teacher_scores, "student": score_network(student, dev_sets)}
