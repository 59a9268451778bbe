"""Count the records mined so far. Neither FnApiRunner nor Flink reports Beam metrics during a job."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

import pyarrow.parquet as pq
from pyarrow import fs

from opinionflow import storage
from opinionflow.results.store import ResultStore

_LISTING_INTERVAL_SECONDS = 3


class FileProgressCounter(NamedTuple):
    """A counter for local workers, which append one byte per record to the file at `path`."""

    path: str

    def increment(self, record_count: int) -> None:
        with open(self.path, "ab") as file:
            file.write(b"." * record_count)

    def get_count(self) -> int:
        return os.path.getsize(self.path)


class FactsProgressCounter:
    """A counter for clusters, which sums the rows of the facts files that appear in `store`.

    A retried bundle rewrites the same file, so it is counted once.
    """

    def __init__(self, store: ResultStore) -> None:
        self._filesystem, self._facts_directory = storage.resolve_filesystem(store.resolve_path("facts"))
        self._seen_paths = self._list_facts_paths()
        self._record_count = 0
        self._last_listing_time = time.monotonic()

    def get_count(self) -> int:
        if time.monotonic() - self._last_listing_time > _LISTING_INTERVAL_SECONDS:
            with suppress(OSError):  # a transient storage error must not fail the job
                for path in self._list_facts_paths() - self._seen_paths:
                    self._record_count += pq.read_metadata(path, filesystem=self._filesystem).num_rows
                    self._seen_paths.add(path)
            self._last_listing_time = time.monotonic()
        return self._record_count

    def _list_facts_paths(self) -> set[str]:
        selector = fs.FileSelector(self._facts_directory, allow_not_found=True)
        return {file.path for file in self._filesystem.get_file_info(selector) if file.extension == "parquet"}
