"""Read records, extract their facts and write the facts files."""

import gc
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow import storage
from opinionflow.mining.facts import TEXT_FIELDS, extract_facts
from opinionflow.mining.methods import Method
from opinionflow.records.keys import RECORD_COLUMNS, restore_records
from opinionflow.results.compaction import write_facts
from opinionflow.results.store import ResultStore, build_facts_path
from opinionflow.sources.planner import WorkUnit
from opinionflow.sources.reader import read_work_unit
from opinionflow.transforms import metrics
from opinionflow.transforms.shuffle.staging import CreateFromFile

_GC_THRESHOLD = 200_000


@dataclass
class ReadRecords(beam.PTransform):
    """Read `work_units` into tables of records."""

    store: ResultStore
    work_units: Sequence[WorkUnit]

    def expand(self, pipeline: beam.pvalue.PBegin) -> beam.PCollection:
        return pipeline | CreateFromFile(self.store, self.work_units) | beam.FlatMap(_read_records)


@dataclass
class ReadStoredRecords(beam.PTransform):
    """Map the path of each facts file to the table of ingested records that it was extracted from."""

    store: ResultStore

    def expand(self, facts_paths: beam.PCollection) -> beam.PCollection:
        return facts_paths | beam.Map(self.store.read_table, RECORD_COLUMNS) | beam.Map(restore_records)


@dataclass
class ExtractFacts(beam.PTransform):
    """Map each table of ingested records to the path of its facts file."""

    store: ResultStore
    method: Method
    on_progress: Callable[[int], object] = lambda record_count: None

    def expand(self, records: beam.PCollection) -> beam.PCollection:
        model_key = json.dumps({**self.method.describe(), "name": ""}, sort_keys=True)
        return records | beam.Map(_write_facts, self.store, self.method, model_key, self.on_progress)


@dataclass
class RetryFailedRecords(beam.PTransform):
    """Map the path of each facts file to that of its facts after mining its failed records again."""

    store: ResultStore
    method: Method

    def expand(self, facts_paths: beam.PCollection) -> beam.PCollection:
        return facts_paths | beam.Map(_retry_failed_records, self.store, self.method)


def _retry_failed_records(facts_path: str, store: ResultStore, method: Method) -> str:
    is_failed = pc.fill_null(pc.equal(store.read_table(facts_path, ["reason"])["reason"], "failed"), False)
    if not pc.any(is_failed).as_py():
        return facts_path
    facts = store.read_table(facts_path)
    retried = extract_facts(restore_records(facts.filter(is_failed).select(RECORD_COLUMNS)), method.load())
    return write_facts(
        store, pa.concat_tables([facts.filter(pc.invert(is_failed)), retried], promote_options="default")
    )


def _read_records(work_unit: WorkUnit) -> Iterator[pa.Table]:
    for records in read_work_unit(work_unit):
        metrics.RECORDS_READ.inc(len(records))
        yield records


def _write_facts(
    records: pa.Table,
    store: ResultStore,
    method: Method,
    model_key: str,
    on_progress: Callable[[int], object],
) -> str:
    # The path is a hash of all inputs, so an existing file is reusable. `version` covers the text fields.
    records_key = json.dumps(records.drop_columns(list(TEXT_FIELDS)).to_pydict(), sort_keys=True, default=str)
    path = build_facts_path(hashlib.sha256((model_key + records_key).encode()).hexdigest())
    if storage.exists(store.resolve_path(path)):
        on_progress(len(records))
    else:
        with _raise_gc_threshold():
            facts = extract_facts(records, method.load(), on_progress)
            store.write_table(path, facts)
        metrics.RECORDS_MINED.inc(facts["reason"].null_count)
    return path


@contextmanager
def _raise_gc_threshold() -> Iterator[None]:
    """Run the cycle collector less often. Scanning a batch's live tuples takes an eighth of the run time."""
    original_thresholds = gc.get_threshold()
    gc.set_threshold(_GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*original_thresholds)
