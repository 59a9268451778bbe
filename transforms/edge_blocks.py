"""Build the bipartite graph of reviews and pairs, stored as spill files for HITS."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct
from numpy.typing import NDArray

from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.reliability.edge_matrix import (
    EdgeMatrix,
    build_edge_matrix,
    deserialize_edge_matrix,
    index_edges,
    select_review_keys,
    serialize_edge_matrix,
)
from opinionflow.mining.reliability.pairs import aggregate_pairs, explode_edges, sort_pair_hashes
from opinionflow.results.store import ResultStore
from opinionflow.transforms.deduplication import Shard
from opinionflow.transforms.shuffle.partition import Shuffle


class EdgeBlock(Struct, frozen=True):
    """The spill files with the edges of a subset of the reviews."""

    matrix_path: str
    review_keys_path: str  # one row per matrix row
    contains_copies: bool  # copies get an authority, but do not contribute to the hubs

    def read_matrix(self, store: ResultStore) -> EdgeMatrix:
        return deserialize_edge_matrix(store.read_spill(self.matrix_path))


class ReviewPairGraph(NamedTuple):
    """The PCollections that make up the graph."""

    blocks: beam.PCollection  # `EdgeBlock`s
    pair_paths: beam.PCollection  # spill files with disjoint outputs of `aggregate_pairs`
    pair_index_path: beam.PCollection  # one spill file with the output of `sort_pair_hashes`


@dataclass
class BuildGraph(beam.PTransform):
    """Build a `ReviewPairGraph` from `Shard`s."""

    store: ResultStore
    partition_count: int

    @beam.typehints.no_annotations  # Beam has no type hint for multiple outputs
    def expand(self, shards: beam.PCollection) -> ReviewPairGraph:
        store = self.store
        edges = shards | beam.Map(_read_edges)
        pair_paths = (
            edges
            | beam.Map(lambda table: table.filter(~pc.field("copy")).drop_columns(list(REVIEW_KEY)))
            | "By pair" >> Shuffle(store, ["pair"], self.partition_count)
            | "Aggregate pairs" >> beam.Map(lambda table: store.write_spill(aggregate_pairs(table)))
        )
        pair_index_path = pair_paths | beam.combiners.ToList() | beam.Map(_write_pair_index, store)
        blocks = (
            edges
            | beam.Map(lambda table: table.select([*REVIEW_KEY, "copy", "pair", "weight"]))
            | "By review" >> Shuffle(store, REVIEW_KEY, self.partition_count)
            | beam.FlatMap(_write_blocks, beam.pvalue.AsSingleton(pair_index_path), store)
        )
        return ReviewPairGraph(blocks, pair_paths, pair_index_path)


def write_vector(vector: NDArray[Any], store: ResultStore) -> str:
    """Write `vector`, which has one value per pair, to a spill file and return its path."""
    return store.write_spill(pa.table({"value": vector}))


@lru_cache(maxsize=3)  # a HITS step reads the current hubs and those of the two previous steps
def load_vector(path: str, store: ResultStore) -> NDArray[Any]:
    """Read the output of `write_vector`. The cache lets all blocks on a worker share one read."""
    return store.read_spill(path)["value"].to_numpy()


def _read_edges(shard: Shard) -> pa.Table:
    return explode_edges(shard.read_reviews("edges"))


def _write_pair_index(pair_paths: list[str], store: ResultStore) -> str:
    return write_vector(sort_pair_hashes(map(store.read_spill, pair_paths)), store)


def _write_blocks(edges: pa.Table, pair_index_path: str, store: ResultStore) -> Iterator[EdgeBlock]:
    pair_hashes = load_vector(pair_index_path, store)
    for contains_copies in (False, True):
        indexed_edges = index_edges(edges.filter(pc.field("copy") == contains_copies), pair_hashes)
        if len(indexed_edges):
            yield EdgeBlock(
                matrix_path=store.write_spill(serialize_edge_matrix(build_edge_matrix(indexed_edges))),
                review_keys_path=store.write_spill(select_review_keys(indexed_edges)),
                contains_copies=contains_copies,
            )
