"""A student to and from the files of extractor format 2."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import onnx

from opinionflow.errors import InputError
from opinionflow.mining.learned.model import NETWORK_FILE, VOCABULARY_FILE
from opinionflow.mining.learned.vocabulary import FORMAT, Vocabulary
from opinionflow.mining.types import TOPICS
from training.extractor.onnx_graph import build_graph
from training.extractor.quantization import quantize_student, restore_student
from training.extractor.schema import STUDENT_CONVENTIONS
from training.extractor.settings import StudentConfig
from training.extractor.student import Student


class TrainedExtractor(NamedTuple):
    student: Student
    lemmas: Mapping[str, Mapping[str, str]]  # tag -> word -> lemma, where it is not the regular one
    usage: Mapping[str, Sequence[float]]  # see `usage.compute_usage`


def write_extractor(extractor: TrainedExtractor, output_directory: Path) -> None:
    """Write the directory that `--extractor` takes. The student is moved to the CPU."""
    student = extractor.student.cpu()
    network = build_graph(student.config, quantize_student(student))
    metadata = {"words": str(len(student.vocabulary)), "config": json.dumps(student.config._asdict())}
    onnx.helper.set_model_props(network, metadata)
    vocabulary = Vocabulary(
        student.vocabulary, extractor.lemmas, extractor.usage, STUDENT_CONVENTIONS, TOPICS
    )
    output_directory.mkdir(parents=True, exist_ok=True)
    (output_directory / NETWORK_FILE).write_bytes(network.SerializeToString())
    (output_directory / VOCABULARY_FILE).write_text(vocabulary.dumps(), encoding="utf-8")


def read_extractor(directory: Path) -> TrainedExtractor:
    """Restore the extractor in `directory`, to within its 8-bit rounding.

    Raises:
        InputError: A file is unreadable, or the format is not 2.
    """
    try:
        vocabulary = Vocabulary.loads((directory / VOCABULARY_FILE).read_bytes())
        network = onnx.load_from_string((directory / NETWORK_FILE).read_bytes())
    except Exception as error:  # the errors of json, protobuf and the OS share no narrower base
        raise InputError(f"Cannot read the extractor in {directory}: {error}") from error
    if (version := vocabulary.format_version) != FORMAT:
        raise InputError(
            f"The extractor in {directory} has format {version!r}. Fine-tuning needs format {FORMAT}."
        )
    config = StudentConfig(
        **json.loads({entry.key: entry.value for entry in network.metadata_props}["config"])
    )
    arrays = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in network.graph.initializer}
    return TrainedExtractor(
        restore_student(config, vocabulary.words, arrays), vocabulary.lemmas, vocabulary.usage
    )
