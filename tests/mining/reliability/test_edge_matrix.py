import pyarrow as pa

from opinionflow.mining.reliability.edge_matrix import (
    build_edge_matrix,
    deserialize_edge_matrix,
    serialize_edge_matrix,
)


def test_build_edge_matrix_has_columns_only_for_block_pairs():
    matrix = build_edge_matrix(pa.table({"row": [0, 0], "column": [2_000_000_000, 7], "weight": [1.0, 0.5]}))
    assert matrix.pair_indices.tolist() == [7, 2_000_000_000]
    assert matrix.weights.toarray().tolist() == [[0.5, 1.0]]


def test_edge_matrix_serialisation_round_trip():
    edges = pa.table({"row": [0, 0, 1], "column": [9, 4, 6], "weight": [1.0, 0.5, 0.25]})
    matrix = deserialize_edge_matrix(serialize_edge_matrix(build_edge_matrix(edges)))
    assert matrix.pair_indices.tolist() == [4, 6, 9]
    assert matrix.weights.toarray().tolist() == [[0.5, 0, 1.0], [0, 0.25, 0]]
