"""The students' sizes, and the settings of each command."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from opinionflow.errors import InputError
from opinionflow.mining.learned.model import PACKAGED_DIRECTORY


class StudentConfig(NamedTuple):
    embedding_width: int
    hidden_size: int  # of each LSTM direction
    funnel_width: int  # of the input of each later layer
    layer_count: int
    token_head_width: int
    opinion_head_width: int
    link_width: int
    bigram_count: int


STUDENTS = {
    "small": StudentConfig(128, 96, 80, 2, 96, 256, 48, 65521),
    "base": StudentConfig(128, 112, 96, 2, 112, 256, 48, 65521),
    "deep": StudentConfig(128, 96, 64, 3, 112, 256, 48, 65521),
    "medium": StudentConfig(128, 112, 96, 3, 128, 320, 64, 65521),
    "large": StudentConfig(192, 256, 256, 3, 384, 512, 96, 16381),
}


@dataclass(frozen=True)
class TrainingSettings:
    """Raises `InputError` if a number is out of range."""

    encoder: str = "FacebookAI/roberta-large"
    student: str = "base"
    teacher_epochs: int = 11
    student_epochs: int = 10
    teacher_batch_tokens: int = 4000
    batch_tokens: int = 40_000
    teacher_seconds: float = math.inf
    labelling_seconds: float = math.inf
    student_seconds: float = math.inf
    seed: int = 0

    def __post_init__(self) -> None:
        _validate_numbers(asdict(self))


@dataclass(frozen=True)
class SelfTrainingSettings:
    """Raises `InputError` if a number is out of range."""

    extractor: Path | None = None
    teachers: Sequence[Path] = ()
    encoder: str = TrainingSettings.encoder
    student: str = TrainingSettings.student
    epochs: int = 8
    seconds: float = math.inf
    seed: int = 0

    def __post_init__(self) -> None:
        _validate_numbers(asdict(self))


@dataclass(frozen=True)
class FineTuningSettings:
    """Raises `InputError` if a number is out of range."""

    labels: Sequence[Path]
    dev: Sequence[Path] = ()
    extractor: Path = PACKAGED_DIRECTORY
    epochs: int = 6
    seed: int = 0

    def __post_init__(self) -> None:
        _validate_numbers(asdict(self))


def _validate_numbers(values: Mapping[str, object]) -> None:
    for name, value in values.items():
        if isinstance(value, int | float) and not (value >= 0 if name == "seed" else value > 0):
            limit = "at least 0" if name == "seed" else "greater than 0"
            raise InputError(f"--{name.replace('_', '-')} is {value}, and must be {limit}.")
