"""Stage the model in the result directory, the only storage that cluster workers share with the driver."""

import tempfile
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from opinionflow.errors import OpinionflowError
from opinionflow.mining.learned import model as learned_model
from opinionflow.mining.methods import Method
from opinionflow.mining.rules import spacy_model
from opinionflow.mining.types import Extractor
from opinionflow.results.store import ResultStore
from opinionflow.runners.package_files import compute_package_digest, list_files
from opinionflow.transforms.shuffle.staging import StagedObject

# Computed on import, because a running worker pool keeps its imported code when the files change.
_PACKAGE_DIGEST = compute_package_digest()
_LOAD_LOCK = threading.Lock()  # ensures that concurrent threads load the model only once


@dataclass(frozen=True, kw_only=True)
class StagedMethod(Method):
    """A method that a worker can load without access to the driver's files and without a download."""

    description: dict[str, str] = field(compare=False)
    package_digest: str  # of the driver's installation
    model_files: StagedObject | None  # file contents by name; None for the packaged model

    def describe(self) -> dict[str, str]:
        return self.description

    def load(self) -> Extractor:
        with _LOAD_LOCK:
            return _load_extractor(self)


def stage_method(method: Method, store: ResultStore) -> StagedMethod:
    """Copy the model files of `method` to `store`, unless they ship in the package."""
    if method.name == "rules":
        paths = list_files(Path(spacy_model.locate_model(method.model)))
        contents = {name: path.read_bytes() for name, path in paths.items()}
    else:
        names = (learned_model.NETWORK_FILE, learned_model.VOCABULARY_FILE) if method.extractor else ()
        contents = {name: learned_model.read_file(method.extractor, name) for name in names}
    model_files = StagedObject.dump(contents, store) if contents else None
    return StagedMethod(
        method.name, description=method.describe(), package_digest=_PACKAGE_DIGEST, model_files=model_files
    )


@lru_cache(maxsize=1)
def _load_extractor(method: StagedMethod) -> Extractor:
    # The names of facts files derive from the driver's code digest, so other code must not write them.
    if method.package_digest != _PACKAGE_DIGEST:
        raise OpinionflowError(
            f"The workers' opinionflow package digest ({_PACKAGE_DIGEST}) differs from the driver's "
            f"({method.package_digest}). Install the same commit on both, and restart the worker pools."
        )
    threadpool_limits(1)  # there is one worker per core, and a stock image does not set OMP_NUM_THREADS
    if method.model_files is None:
        return Method(method.name).load()
    with tempfile.TemporaryDirectory(prefix="opinionflow-model-") as directory:
        for name, content in method.model_files.load().items():
            Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
            Path(directory, name).write_bytes(content)
        return (Method("rules", directory) if method.name == "rules" else Method(extractor=directory)).load()
