"""Build and serialise the sparse review-by-pair matrix of one block of edges."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from opinionflow.columnar import find_group_starts, with_columns
from opinionflow.keys import REVIEW_KEY

PairIndices = NDArray[np.int32]  # indices into the sorted pair hashes of the corpus


class EdgeMatrix(NamedTuple):
    """One block of the paper's matrix L, with a row per review and a column per `pair_indices` entry.

    It has columns only for the pairs in the block, so its size is independent of the corpus size.
    """

    weights: sparse.csr_array
    pair_indices: PairIndices


def index_edges(edges: pa.Table, pair_hashes: NDArray[np.uint64]) -> pa.Table:
    """Add `row`, the review's index in the block, and `column`, the pair's index in `pair_hashes`.

    Args:
        edges: A table with `REVIEW_KEY` and `pair`, in which the edges of a review are adjacent.
        pair_hashes: The sorted hashes of all pairs in the corpus. Edges to other pairs are dropped.
    """
    edge_hashes = edges["pair"].to_numpy()
    columns = np.searchsorted(pair_hashes, edge_hashes).astype(np.int32)
    # A copy can differ in punctuation from its original, and so have a pair that is not in `pair_hashes`.
    is_indexed = np.append(pair_hashes, np.uint64(0))[columns] == edge_hashes
    edges = with_columns(edges, column=columns).filter(is_indexed)
    _, rows = np.unique(find_group_starts(edges, REVIEW_KEY), return_inverse=True)
    return with_columns(edges, row=rows.astype(np.int32))


def select_review_keys(indexed_edges: pa.Table) -> pa.Table:
    """Return the `REVIEW_KEY` of each matrix row, given the output of `index_edges`."""
    _, first_edge_indices = np.unique(indexed_edges["row"].to_numpy(), return_index=True)
    return indexed_edges.select(REVIEW_KEY).take(first_edge_indices)


def build_edge_matrix(indexed_edges: pa.Table) -> EdgeMatrix:
    """Build the matrix from the output of `index_edges`, which must not be empty."""
    rows, columns, weights = (indexed_edges[name].to_numpy() for name in ("row", "column", "weight"))
    pair_indices, block_columns = np.unique(columns, return_inverse=True)
    row_offsets = np.searchsorted(rows, np.arange(rows[-1] + 2, dtype=rows.dtype))
    csr_arrays = (weights, block_columns.astype(np.int32), row_offsets.astype(np.int32))
    return EdgeMatrix(sparse.csr_array(csr_arrays), pair_indices)


def serialize_edge_matrix(matrix: EdgeMatrix) -> pa.Table:
    """Convert `matrix` to a one-row table with a list column for each of its arrays."""
    arrays = {
        "data": matrix.weights.data,
        "indices": matrix.weights.indices,
        "indptr": matrix.weights.indptr,
        "pair_indices": matrix.pair_indices,
    }
    return pa.table({name: pa.array([array]) for name, array in arrays.items()})


def deserialize_edge_matrix(table: pa.Table) -> EdgeMatrix:
    """Reconstruct a matrix from the output of `serialize_edge_matrix`."""
    data, indices, indptr, pair_indices = (
        table[name][0].values.to_numpy() for name in ("data", "indices", "indptr", "pair_indices")
    )
    shape = (len(indptr) - 1, len(pair_indices))
    return EdgeMatrix(sparse.csr_array((data, indices, indptr), shape=shape), pair_indices)
