"""A job that stops after deduplication, which makes tests of record identity several times faster."""

import dataclasses
from contextlib import nullcontext
from pathlib import Path

import apache_beam as beam
import pyarrow.parquet as pq

from opinionflow.pipelines.pipeline import _build_extraction
from opinionflow.pipelines.spec import JobResult
from opinionflow.transforms.deduplication import DeduplicateReviews
from opinionflow.transforms.reviews import CountRecords, ListRejects, ListReviews
from opinionflow.transforms.writing import WriteTable
from tests.append_scenarios import InProcessExecutor, create_pipeline, use_stub_executor

_outputs = []  # Beam pickles closures, so collect through a module attribute


def _collect_output(value, name):
    _outputs.append((name, value))


class IdentityExecutor(InProcessExecutor):
    """Writes only `reviews` and `rejects`."""

    def __init__(self, partition_count):
        self.partition_count = partition_count

    def run_job(self, job, worker_count, on_progress):
        job, store = dataclasses.replace(job, partition_count=self.partition_count), job.store
        _outputs.clear()
        with create_pipeline() as pipeline:
            facts_paths, input_counts = _build_extraction(pipeline, job)
            shards = facts_paths | DeduplicateReviews(store, job.partition_count)
            for name, output in {
                "facts": facts_paths,
                "counts": shards | CountRecords(input_counts, job.previous_state.run_number),
                "reviews": shards | ListReviews() | WriteTable(store, "reviews"),
                "rejects": shards | ListRejects() | WriteTable(store, "rejects"),
            }.items():
                _ = output | f"Collect {name}" >> beam.Map(_collect_output, name)

        def get_outputs(*names):
            return [value for name, value in _outputs if name in names]

        return JobResult(
            parts=get_outputs("reviews", "rejects"),
            facts_paths=sorted(get_outputs("facts")),
            record_counts=get_outputs("counts")[0],
        )


def use_identity_executor(monkeypatch, partition_count=1, **stub_options):
    use_stub_executor(monkeypatch, **stub_options)
    for module in ("run", "forget"):
        monkeypatch.setattr(
            f"opinionflow.runners.driver.{module}.create_executor",
            lambda *_: nullcontext(IdentityExecutor(partition_count)),
        )


def find_files_containing(text, directory="out"):
    """Return every file under `directory` that contains `text`, whether or not the manifest references it."""

    def read_content(path):
        is_table = path.suffix == ".parquet"
        return str(pq.read_table(path).to_pylist()).encode() if is_table else path.read_bytes()

    paths = (path for path in Path(directory).rglob("*") if path.is_file())
    return [path for path in paths if text.encode() in read_content(path)]
