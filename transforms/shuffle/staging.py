"""Pass large values to the workers through files, so that the serialised pipeline stays small."""

import hashlib
import pickle
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import apache_beam as beam
import pyarrow as pa

from opinionflow.errors import OpinionflowError
from opinionflow.results.store import ResultStore


class StagedObject(NamedTuple):
    """A reference to a pickled value in a spill file.

    Unpickling executes code, so the reference includes the checksum that `load` verifies.
    """

    store: ResultStore
    path: str
    sha256: str

    @classmethod
    def dump(cls, value: object, store: ResultStore) -> Self:
        """Pickle `value` to a spill file in `store`."""
        payload = pickle.dumps(value)
        path = store.write_spill(pa.table({"pickle": pa.array([payload], pa.large_binary())}))
        return cls(store, path, hashlib.sha256(payload).hexdigest())

    def load(self) -> Any:
        """Unpickle the value.

        Raises:
            OpinionflowError: The file does not exist for this process, or its checksum does not match.
        """
        try:
            payload = self.store.read_spill(self.path)["pickle"][0].as_py()
        except FileNotFoundError:
            raise OpinionflowError(
                f"Workers cannot access {self.store.directory}. Put the input and the output on storage "
                "that they share with the driver."
            ) from None
        if hashlib.sha256(payload).hexdigest() != self.sha256:
            raise OpinionflowError(
                f"{self.store.resolve_path(self.path)} was modified after this run wrote it: its SHA-256 "
                "does not match."
            )
        return pickle.loads(payload)


class CreateFromFile(beam.PTransform):
    """Create a PCollection of `items`, distributed over the workers.

    Unlike `beam.Create`, it does not embed the items in the pipeline, so their number can grow with the
    corpus.
    """

    def __init__(self, store: ResultStore, items: Iterable[object]) -> None:
        self.staged_items = StagedObject.dump(list(items), store)

    def expand(self, pipeline: beam.pvalue.PBegin) -> beam.PCollection:
        return pipeline | beam.Impulse() | beam.FlatMap(_load_items, self.staged_items) | beam.Reshuffle()


def _load_items(_impulse: bytes, staged_items: StagedObject) -> list[Any]:
    return staged_items.load()
