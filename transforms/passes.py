"""Run the corpus-wide decisions of `records.passes` over partitioned tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import apache_beam as beam
import pyarrow as pa

from opinionflow.records.passes import GlobalStep, Pass, run_steps
from opinionflow.results.store import ResultStore

# The spill file of a partition, and the latest decision. Side inputs would form diamonds in the graph.
_Task = tuple[str, Any]


@dataclass
class RunGlobalSteps(beam.PTransform):
    """Apply `steps` to the `partition_count` output tables of a `Shuffle`."""

    store: ResultStore
    steps: Sequence[GlobalStep]
    partition_count: int

    def expand(self, partitions: beam.PCollection) -> beam.PCollection:
        if self.partition_count == 1:  # avoid the start-up cost of further stages
            return partitions | beam.FlatMap(_run_steps_in_process, self.steps)
        store = self.store
        for step_index, step in enumerate(self.steps):
            tasks = partitions | f"Spill {step_index}" >> beam.Map(_spill_partition, store)
            for pass_index, scan in enumerate(step.passes):
                label = f"{step_index}.{pass_index}"
                tasks = (
                    tasks
                    | f"Summarize {label}" >> beam.Map(_summarize_partition, store, scan)
                    | f"Collect {label}" >> beam.GroupByKey()
                    | f"Decide {label}" >> beam.FlatMap(_broadcast_decision, scan)
                    | f"Distribute {label}" >> beam.Reshuffle()
                )
            partitions = tasks | f"Apply {step_index}" >> beam.Map(_apply_decision, store, step)
        return partitions


def _run_steps_in_process(partition: pa.Table, steps: Sequence[GlobalStep]) -> list[pa.Table]:
    return run_steps([partition], steps)


def _spill_partition(partition: pa.Table, store: ResultStore) -> _Task:
    return store.write_spill(partition), None


def _summarize_partition(task: _Task, store: ResultStore, scan: Pass) -> tuple[int, Any]:
    path, decision = task
    return 0, (path, decision, scan.summarize(store.read_spill(path), decision))


def _broadcast_decision(group: tuple[int, Any], scan: Pass) -> Iterator[_Task]:
    paths, previous_decisions, summaries = zip(*group[1], strict=True)
    decision = scan.decide(list(summaries), previous_decisions[0])
    yield from ((path, decision) for path in paths)


def _apply_decision(task: _Task, store: ResultStore, step: GlobalStep) -> pa.Table:
    path, decision = task
    return step.apply(store.read_spill(path), decision)
