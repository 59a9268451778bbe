"""Run HITS as side-input joins: each step joins every edge block with the current `HitsState`."""

from collections.abc import Iterable
from dataclasses import dataclass

import apache_beam as beam
import numpy as np
import pyarrow as pa
from apache_beam.pvalue import AsList, AsSingleton
from msgspec import Struct

from opinionflow.mining.reliability.hits import (
    HitsState,
    PartialUpdate,
    compute_hub_drift,
    compute_partial_update,
    merge_partial_updates,
)
from opinionflow.results.store import ResultStore
from opinionflow.transforms.edge_blocks import EdgeBlock, load_vector, write_vector

# Flink reserves memory for every consumer of a PCollection, so a reshuffle limits the consumers of each.
_STEPS_PER_RESHUFFLE = 4


@dataclass
class InitializeHits(beam.PTransform):
    """Map a graph's `pair_index_path` to the initial `HitsState`, in which every hub is 1."""

    store: ResultStore

    def expand(self, pair_index_path: beam.PCollection) -> beam.PCollection:
        return pair_index_path | beam.Map(_create_initial_state, self.store)


@dataclass
class IterateHits(beam.PTransform):
    """Advance a `HitsState` by `step_count` unrolled steps. Steps after it is finished are no-ops."""

    store: ResultStore
    blocks: beam.PCollection
    step_count: int

    def expand(self, initial_state: beam.PCollection) -> beam.PCollection:
        blocks, state = self.blocks, initial_state
        for step in range(self.step_count):
            if step % _STEPS_PER_RESHUFFLE == 0:
                blocks = blocks | f"Reshuffle {step + 1}" >> beam.Reshuffle()
            # The state is passed along with the updates, not as a second side input. Flink's planner
            # enumerates all paths through the graph, and a second edge per step would double their number.
            state = (
                blocks
                | f"Join {step + 1}" >> beam.Map(_join_block, AsSingleton(state), self.store)
                | f"Group {step + 1}" >> beam.GroupByKey()
                | f"Merge {step + 1}" >> beam.Map(_merge_group, self.store)
            )
        # A graph with no edges has no blocks, so `state` is empty.
        return initial_state | beam.Map(lambda initial, final: next(iter(final), initial), AsList(state))


@dataclass
class RunHitsOnOneWorker(beam.PTransform):
    """Advance a `HitsState` until it is finished, in a single task. This is faster for a small graph."""

    store: ResultStore
    blocks: beam.PCollection

    def expand(self, state: beam.PCollection) -> beam.PCollection:
        return state | beam.Map(_run_until_finished, AsList(self.blocks), self.store)


class _SpilledUpdate(Struct, frozen=True):
    """A `PartialUpdate` whose arrays are in a spill file."""

    path: str
    max_authority: float
    max_authority_delta: float


_BlockResult = tuple[HitsState, _SpilledUpdate | None]


def _create_initial_state(pair_index_path: str, store: ResultStore) -> HitsState:
    pair_count = len(load_vector(pair_index_path, store))
    return HitsState(write_vector(np.ones(pair_count), store), max_delta=None if pair_count else 0.0)


def _join_block(block: EdgeBlock, state: HitsState, store: ResultStore) -> tuple[int, _BlockResult]:
    return 0, (state, _write_update(block, state, store))


def _merge_group(group: tuple[int, Iterable[_BlockResult]], store: ResultStore) -> HitsState:
    states, updates = zip(*group[1], strict=True)
    return _advance_state(states[0], updates, store)


def _run_until_finished(state: HitsState, blocks: list[EdgeBlock], store: ResultStore) -> HitsState:
    while not state.finished:
        state = _advance_state(state, [_write_update(block, state, store) for block in blocks], store)
    return state


def _write_update(block: EdgeBlock, state: HitsState, store: ResultStore) -> _SpilledUpdate | None:
    if state.finished or block.contains_copies:
        return None
    matrix = block.read_matrix(store)
    hub_drift = compute_hub_drift(state, matrix.pair_indices, lambda path: load_vector(path, store))
    update = compute_partial_update(matrix, load_vector(state.hubs_path, store), hub_drift)
    path = store.write_spill(pa.table({"pair_index": update.pair_indices, "hub": update.hubs}))
    return _SpilledUpdate(path, update.max_authority, update.max_authority_delta)


def _read_update(update: _SpilledUpdate, store: ResultStore) -> PartialUpdate:
    table = store.read_spill(update.path)
    return PartialUpdate(
        table["pair_index"].to_numpy(),
        table["hub"].to_numpy(),
        update.max_authority,
        update.max_authority_delta,
    )


def _advance_state(
    state: HitsState, updates: Iterable[_SpilledUpdate | None], store: ResultStore
) -> HitsState:
    if state.finished:
        return state
    loaded_updates = (_read_update(update, store) for update in updates if update)
    result = merge_partial_updates(loaded_updates, load_vector(state.hubs_path, store))
    return state.record_step(result, write_vector(result.hubs, store))
