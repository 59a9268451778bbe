"""Compare HITS on Beam with an independent dense SVD."""

import pickle
import uuid
from functools import cache
from pathlib import Path
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from opinionflow.mining.reliability.hits import MAX_STEPS
from opinionflow.results.store import ResultStore
from opinionflow.transforms.deduplication import Shard
from opinionflow.transforms.edge_blocks import BuildGraph, ReviewPairGraph
from opinionflow.transforms.hits import InitializeHits, IterateHits, RunHitsOnOneWorker
from opinionflow.transforms.reliability import ScoreReliability


def write_shard(store, weights, rows, is_copy=False):
    """Write a shard whose reviews have the edges in `rows` of the matrix `weights`."""
    defaults = {"opinion": "o", "negated": False, "polarity": 0.5, "modifiers": ["very"]}
    edges = [
        [
            {"feature": f"{column:02}", "weight": weight, **defaults}
            for column, weight in enumerate(weights[row])
            if weight
        ]
        for row in rows
    ]
    facts_path = f"facts/{rows[0]}-{is_copy}"
    store.write_table(
        facts_path, pa.table({"entity": ["copy" if is_copy else ""] * len(rows), "edges": edges})
    )
    status = {
        "review_id": [f"{row:02}" for row in rows],
        "copy": [is_copy] * len(rows),
        "reason": pa.nulls(len(rows), pa.string()),
    }
    return Shard(store, facts_path, store.write_spill(pa.table(status)))


def run_hits(store, shards, partition_count, step_count):
    """Return the final state and the tables of pairs and authorities. No `step_count` means one worker."""
    with beam.Pipeline(FnApiRunner()) as pipeline:
        graph = ReviewPairGraph(*(pipeline | beam.Create(shards) | BuildGraph(store, partition_count)))
        iterate = (
            IterateHits(store, graph.blocks, step_count)
            if step_count
            else RunHitsOnOneWorker(store, graph.blocks)
        )
        state = graph.pair_index_path | InitializeHits(store) | iterate
        pairs, authorities = state | ScoreReliability(store, graph)
        for name, output in {"state": state, "pairs": pairs, "authorities": authorities}.items():
            _ = output | name >> beam.Map(dump_element, f"{store.directory}/{name}")
    (final_state,) = load_elements(store, "state")
    return final_state, load_elements(store, "pairs"), load_elements(store, "authorities")


def dump_element(element, path_prefix):
    Path(f"{path_prefix}.{uuid.uuid4()}").write_bytes(pickle.dumps(element))


def load_elements(store, name):
    return [pickle.loads(path.read_bytes()) for path in Path(store.directory).glob(f"{name}.*")]


def scale_to_unit_interval(scores):
    return (scores - scores.min()) / (scores.max() - scores.min())


@pytest.fixture
def store(tmp_path):
    return ResultStore(str(tmp_path))


@pytest.fixture
def weights():
    rng = np.random.default_rng(7)
    return rng.uniform(0.05, 1, (40, 25)) * (rng.random((40, 25)) < 0.3)


@pytest.mark.parametrize(("partition_count", "step_count"), [(3, 14), (3, None), (1, None)])
def test_hits_scores_match_leading_singular_vectors(store, weights, partition_count, step_count):
    shards = [
        write_shard(store, weights, range(15)),
        write_shard(store, weights, range(15, 40)),
        write_shard(store, weights, [3], is_copy=True),
    ]
    state, pairs, authorities = run_hits(store, shards, partition_count, step_count)

    left_vectors, _, right_vectors = np.linalg.svd(weights)
    pairs = pa.concat_tables(pairs).sort_by("feature")
    authorities = pa.concat_tables(authorities).sort_by([("entity", "ascending"), ("review_id", "ascending")])
    *original_authorities, copy_authority = authorities["authority"].to_pylist()
    assert state.converged
    assert state.step_count < 14
    assert pairs["reliability"].to_numpy() == pytest.approx(
        scale_to_unit_interval(abs(right_vectors[0])), abs=1e-4
    )
    assert original_authorities == pytest.approx(scale_to_unit_interval(abs(left_vectors[:, 0])), abs=1e-4)
    # The copy has the authority of its original, and is excluded from the review counts.
    assert copy_authority == pytest.approx(original_authorities[3])
    assert pairs["reviews"].to_pylist() == (weights > 0).sum(axis=0).tolist()


def test_score_reliability_outputs_nothing_for_unfinished_state(store, weights):
    shards = [write_shard(store, weights, range(40))]
    state, pairs, authorities = run_hits(store, shards, partition_count=2, step_count=2)
    assert (state.step_count, state.finished, pairs, authorities) == (2, False, [], [])


def test_hits_converges_in_zero_steps_for_empty_graph(store):
    state, pairs, authorities = run_hits(store, [], partition_count=2, step_count=2)
    assert (state.step_count, state.converged, pairs, authorities) == (0, True, [], [])


def test_iterate_hits_path_count_is_linear_in_step_count(store):
    @cache
    def count_paths(output):
        if not (producer := output.producer):
            return 1
        side_inputs = (side_input.pvalue for side_input in producer.side_inputs)
        return sum(map(count_paths, [*producer.inputs, *side_inputs]))

    pipeline = beam.Pipeline(FnApiRunner())
    blocks, state = (
        pipeline | name >> beam.Impulse() | f"Map {name}" >> beam.Map(lambda _: _).with_output_types(Any)
        for name in ("blocks", "state")
    )
    assert 12 < count_paths(state | IterateHits(store, blocks, 12)) < 24


def test_hits_stops_at_max_steps_for_nearly_equal_singular_values(store):
    shards = [write_shard(store, np.diag([1, 0.999]), range(2))]
    state, pairs, _ = run_hits(store, shards, partition_count=1, step_count=None)
    assert (state.step_count, state.converged) == (MAX_STEPS, False)
    assert sorted(pa.concat_tables(pairs)["hub"].to_pylist()) == pytest.approx([0.999**400, 1])
