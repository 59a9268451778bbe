"""The training commands. PyTorch is imported only once the arguments are valid."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from opinionflow.errors import InputError
from training.extractor.settings import STUDENTS, FineTuningSettings, SelfTrainingSettings, TrainingSettings

_TRAIN_OPTIONS = {
    "encoder": "the teacher's RoBERTa model: a name on Hugging Face, or a directory",
    "teacher_epochs": "passes over the labelled sets",
    "student_epochs": "passes over the teacher's labels",
    "teacher_batch_tokens": "tokens in a batch that trains the teacher",
    "batch_tokens": "tokens in a batch that the teacher labels or the student learns",
    "teacher_seconds": "time limit for training the teacher",
    "labelling_seconds": "time limit for labelling the pool",
    "student_seconds": "time limit for training the student",
    "seed": "of every random choice",
}
_SELF_TRAIN_OPTIONS = {
    "encoder": "the RoBERTa model that gives a new student its word vectors",
    "epochs": "passes over the labelled sets",
    "seconds": "time limit for training",
    "seed": "of every random choice",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments`, print its scores as JSON, and return the exit status."""
    options = vars(_build_parser().parse_args(arguments))
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    try:
        if options["output"].is_file():
            raise InputError(f"--output {options['output']} is a file. Give a directory.")
        options.pop("run")(**options)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        print(f"Training needs {error.name}: pip install -r training/requirements.txt", file=sys.stderr)
        return 2
    return 0


def _run_prepare(sources: Path, output: Path) -> None:
    from training.extractor.sources import prepare_data

    prepare_data(sources, output)


def _run_train(data: Path, work: Path, output: Path, **options: Any) -> None:
    settings = TrainingSettings(**options)
    from training.extractor.stages import train_extractor

    print(json.dumps(train_extractor(data, work, output, settings), indent=2))


def _run_self_train(data: Path, work: Path, output: Path, **options: Any) -> None:
    settings = SelfTrainingSettings(**options)
    from training.extractor.self_training import self_train_extractor

    print(json.dumps(self_train_extractor(data, work, output, settings), indent=2))


def _run_fine_tune(output: Path, **options: Any) -> None:
    settings = FineTuningSettings(**options)
    from training.extractor.fine_tuning import fine_tune_extractor

    print(json.dumps(fine_tune_extractor(settings, output), indent=2))


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m training", description="Train opinionflow's extractor.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(name: str, run: object, summary: str, output: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(run=run)
        command.add_argument("--output", type=Path, required=True, metavar="DIR", help=output)
        return command

    model_help = "the directory to write, for --extractor"
    add = add_command(
        "fine-tune", _run_fine_tune, "Adapt an extractor to your own labels.", model_help
    ).add_argument
    add("labels", type=Path, nargs="+", metavar="FILE", help="JSON Lines of text and triplets")
    add(
        "--dev", type=Path, nargs="+", default=[], metavar="FILE", help="labels to score on, before and after"
    )
    add(
        "--extractor",
        type=Path,
        default=FineTuningSettings.extractor,
        metavar="DIR",
        help="(the packaged one)",
    )
    add("--epochs", type=int, default=FineTuningSettings.epochs, help="passes over the labels (%(default)s)")
    add("--seed", type=int, default=FineTuningSettings.seed, help="of every random choice (%(default)s)")

    def add_training_command(
        name: str, run: object, summary: str, defaults: type, options: dict[str, str]
    ) -> Any:
        add = add_command(name, run, f"{summary} Run it again to resume.", model_help).add_argument
        add("data", type=Path, help="a directory with labelled/, unlabelled/ and excluded/")
        add("--work", type=Path, required=True, metavar="DIR", help="for checkpoints")
        add(
            "--student",
            choices=STUDENTS,
            default=TrainingSettings.student,
            help="the student's size (%(default)s)",
        )
        for option, meaning in options.items():
            default = getattr(defaults, option)
            add(
                f"--{option.replace('_', '-')}",
                type=type(default),
                default=default,
                help=f"{meaning} (%(default)s)",
            )
        return add

    summary = "Train a student on a CPU, from the labels and from other extractors."
    add = add_training_command(
        "self-train", _run_self_train, summary, SelfTrainingSettings, _SELF_TRAIN_OPTIONS
    )
    add("--extractor", type=Path, metavar="DIR", help="the extractor to continue training (a new one)")
    add(
        "--teachers",
        type=Path,
        nargs="+",
        default=[],
        metavar="DIR",
        help="extractors that label the reviews",
    )

    summary = "Train a RoBERTa teacher and distil a student from it."
    add_training_command("train", _run_train, summary, TrainingSettings, _TRAIN_OPTIONS)

    summary = "Arrange the packaged model's sources as a data directory."
    add = add_command("prepare", _run_prepare, summary, "the data directory to create").add_argument
    add("sources", type=Path, help="the directory of downloaded sources")
    return parser
