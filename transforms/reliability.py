"""Convert the final hub scores to the rows of `pairs` and `authorities`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import apache_beam as beam
import numpy as np
import pyarrow as pa
from apache_beam.pvalue import AsList, AsSingleton
from numpy.typing import NDArray

from opinionflow.columnar import with_columns
from opinionflow.mining.reliability.hits import (
    HitsState,
    compute_authorities,
    compute_percentiles,
    normalize_min_max,
    sort_scores,
)
from opinionflow.results.store import ResultStore
from opinionflow.transforms.edge_blocks import EdgeBlock, ReviewPairGraph, load_vector


@dataclass
class ScoreReliability(beam.PTransform):
    """Map a `HitsState` to rows of `pairs` and rows of `authorities`. Both are empty if it is unfinished."""

    store: ResultStore
    graph: ReviewPairGraph

    @beam.typehints.no_annotations  # Beam has no type hint for multiple outputs
    def expand(self, state: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        graph, store = self.graph, self.store
        extrema = graph.blocks | beam.FlatMap(_compute_authority_extrema, AsSingleton(state), store)
        pair_index_path = AsSingleton(graph.pair_index_path)
        return (
            graph.pair_paths | beam.FlatMap(_score_pairs, AsSingleton(state), pair_index_path, store),
            graph.blocks | beam.FlatMap(_score_reviews, AsSingleton(state), AsList(extrema), store),
        )


def _compute_authority_extrema(block: EdgeBlock, state: HitsState, store: ResultStore) -> Iterator[float]:
    if state.finished and not block.contains_copies:
        authorities = compute_authorities(block.read_matrix(store), load_vector(state.hubs_path, store))
        yield from (float(authorities.min()), float(authorities.max()))


def _score_reviews(
    block: EdgeBlock, state: HitsState, extrema: list[float], store: ResultStore
) -> Iterator[pa.Table]:
    if state.finished:
        authorities = compute_authorities(block.read_matrix(store), load_vector(state.hubs_path, store))
        authorities = normalize_min_max(authorities, min(extrema), max(extrema))
        yield with_columns(store.read_spill(block.review_keys_path), authority=authorities)


def _score_pairs(path: str, state: HitsState, pair_index_path: str, store: ResultStore) -> Iterator[pa.Table]:
    if state.finished:
        pairs, all_hubs = store.read_spill(path), load_vector(state.hubs_path, store)
        hubs = all_hubs[np.searchsorted(load_vector(pair_index_path, store), pairs["pair"].to_numpy())]
        yield with_columns(
            pairs,
            hub=hubs,
            reliability=normalize_min_max(hubs, all_hubs.min(), all_hubs.max()),
            percentile=compute_percentiles(hubs, _load_sorted_hubs(state.hubs_path, store)),
        )


@lru_cache(maxsize=1)
def _load_sorted_hubs(path: str, store: ResultStore) -> NDArray[np.float32]:
    return sort_scores(load_vector(path, store))
