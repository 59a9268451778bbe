"""The work directory, which holds each finished stage's result and the checkpoints of a run."""

import hashlib
import json
import logging
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch

from opinionflow.errors import InputError
from training.extractor.loop import save_atomically
from training.extractor.settings import SelfTrainingSettings, TrainingSettings

logger = logging.getLogger(__name__)
_RECORD_FILE = "settings.json"
# These may change between runs, because only the student depends on them, and its files are named by them.
STUDENT_SETTINGS = ("student", "student_epochs", "student_seconds")


def claim_work_directory(
    work_directory: Path, data_directory: Path, settings: TrainingSettings | SelfTrainingSettings
) -> None:
    """Record the run in `work_directory`, or check that it is the run recorded there.

    Raises:
        InputError: The directory holds other files, or a run with other data or settings.
    """
    digest = hashlib.sha256()
    for path in sorted(data_directory.rglob("*.jsonl")):
        digest.update(path.relative_to(data_directory).as_posix().encode() + path.read_bytes())
    ignored = STUDENT_SETTINGS if isinstance(settings, TrainingSettings) else ()
    expected = {name: repr(value) for name, value in asdict(settings).items() if name not in ignored}
    expected["data"] = digest.hexdigest()
    record_path = work_directory / _RECORD_FILE
    if not record_path.exists():
        if work_directory.exists() and (not work_directory.is_dir() or any(work_directory.iterdir())):
            raise InputError(f"--work {work_directory} holds other files. Give a new or empty directory.")
        work_directory.mkdir(parents=True, exist_ok=True)
        record_path.write_text(json.dumps(expected, indent=2), encoding="utf-8")
    recorded = json.loads(record_path.read_bytes())
    if changed := [name for name, value in expected.items() if value != recorded.get(name)]:
        raise InputError(
            f"--work {work_directory} holds a run that differs in: {', '.join(changed)}. "
            "Repeat that run's command to resume it, or give another directory."
        )


def load_or_compute[Value](path: Path, compute: Callable[[], Value]) -> Value:
    """Return the value that an earlier run saved at `path`, or else compute and save it."""
    if not path.exists():
        logger.info("computing %s", path.stem)
        save_atomically(compute(), path)
    return torch.load(path, "cpu", weights_only=False, mmap=True)
