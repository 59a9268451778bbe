"""Match the input records with the stored ones, and drop those that are known or forgotten."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow as pa

from opinionflow.columnar import with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.records.counts import RecordCounts, count_input_records, list_renames
from opinionflow.records.identifiers import ASSIGN_IDS
from opinionflow.records.ingest import (
    ACCEPT_REVERTS,
    LABEL_COLUMNS,
    classify_keys,
    label_input_records,
    relabel_records,
    select_new_records,
)
from opinionflow.records.keys import (
    CONTENT_KEY,
    RECORD_COLUMNS,
    build_input_keys,
    build_stored_keys,
    restore_records,
)
from opinionflow.records.renames import build_rename_step, replace_names
from opinionflow.results.compaction import write_facts
from opinionflow.results.state import read_renames, read_state
from opinionflow.results.store import ResultStore
from opinionflow.transforms.passes import RunGlobalSteps
from opinionflow.transforms.shuffle.partition import Shuffle
from opinionflow.transforms.shuffle.regroup import RegroupBySourceFile, add_source_position


@dataclass
class IngestRecords(beam.PTransform):
    """Map tables of input records to tables of the new records, stored facts paths and `RecordCounts`.

    A stored facts file is rewritten if the input renames one of its entities or supplies one of its ids.
    Only keys are shuffled. The records are spilled to files and read back afterwards.
    """

    store: ResultStore
    partition_count: int
    stored_facts_paths: beam.PCollection | None = None
    forgotten_paths: tuple[str, ...] = ()
    rename_paths: tuple[str, ...] = ()
    run_number: int = 0
    id_prefix: str = ""
    on_progress: Callable[[int], object] = lambda record_count: None  # receives counts of dropped records

    @beam.typehints.no_annotations  # Beam has no type hint for multiple outputs
    def expand(self, records: beam.PCollection) -> tuple[beam.PCollection, ...]:
        store, partition_count = self.store, self.partition_count
        known_renames = read_renames(store, self.rename_paths)
        keys = records | beam.Map(
            _spill_and_build_keys, store, self.run_number, self.id_prefix, known_renames
        )
        if self.stored_facts_paths is not None:
            keys = (keys, self.stored_facts_paths | beam.Map(_read_stored_keys, store)) | beam.Flatten()
        steps = [build_rename_step(known_renames), ASSIGN_IDS]
        keys = (
            keys
            | "By content" >> Shuffle(store, CONTENT_KEY, partition_count)
            | "Identify" >> RunGlobalSteps(store, steps, partition_count)
        )
        if partition_count > 1:
            keys |= "By id" >> Shuffle(store, ["review_id"], partition_count)
        outputs = (
            keys
            | beam.Map(_classify_keys, store, self.forgotten_paths)
            | "Accept reverts" >> RunGlobalSteps(store, [ACCEPT_REVERTS], partition_count)
            | RegroupBySourceFile(store, LABEL_COLUMNS)
            | beam.FlatMap(
                _apply_labels, store, self.forgotten_paths, self.run_number, self.on_progress
            ).with_outputs("stored_paths", "counts", main="records")
        )
        return outputs.records, outputs.stored_paths, outputs.counts


def _spill_and_build_keys(
    records: pa.Table, store: ResultStore, run_number: int, id_prefix: str, known_renames: Mapping[str, str]
) -> pa.Table:
    keys = build_input_keys(records, run_number, id_prefix)
    keys = with_columns(keys, entity=replace_names(keys["entity"], known_renames))
    return add_source_position(keys, store.write_spill(records))


def _read_stored_keys(facts_path: str, store: ResultStore) -> pa.Table:
    records = restore_records(store.read_table(facts_path, RECORD_COLUMNS))
    return add_source_position(build_stored_keys(records), facts_path)


def _classify_keys(keys: pa.Table, store: ResultStore, forgotten_paths: tuple[str, ...]) -> pa.Table:
    return classify_keys(keys, read_state(store, "forgotten", forgotten_paths))


@beam.typehints.no_annotations
def _apply_labels(
    regrouped: tuple[str, pa.Table],
    store: ResultStore,
    forgotten_paths: tuple[str, ...],
    run_number: int,
    on_progress: Callable[[int], object],
) -> Iterator[Any]:
    path, labels = regrouped
    if labels["is_stored"][0].as_py():
        is_relabelled = (
            store.read_table(path, REVIEW_KEY).to_pydict() != labels.select(REVIEW_KEY).to_pydict()
        )
        if is_relabelled:
            path = write_facts(store, relabel_records(store.read_table(path), labels))
        yield beam.pvalue.TaggedOutput("stored_paths", path)
        counts = RecordCounts(relabelled_file_count=int(is_relabelled), renames=list_renames(labels))
        yield beam.pvalue.TaggedOutput("counts", counts)
        return
    records = label_input_records(
        store.read_spill(path), labels, read_state(store, "forgotten", forgotten_paths)
    )
    yield beam.pvalue.TaggedOutput("counts", count_input_records(records))
    new_records = select_new_records(records, run_number)
    on_progress(len(records) - len(new_records))
    if len(new_records):
        yield new_records
