"""Compute a lower bound on the network's inference time from its multiply-accumulate (MAC) count."""

import math
import re
import timeit
from functools import cache

import numpy as np
import onnx

from opinionflow.mining.learned import model
from opinionflow.mining.onnx_session import create_session

_SPARSE_PRODUCT = re.compile("^opinion_|_table_")
_MATRIX_SIZE = 1024
_MATMUL_GRAPH = """
<ir_version: 9, opset_import: ["": 17]>
matmul (uint8[M, K] input) => (int32[M, N] output) { output = MatMulInteger(input, weight) }
"""


def count_macs_per_token() -> int:
    """Count one MAC for each weight that every token uses, which is a lower bound.

    The first layer's input projection runs once for each distinct word, and the opinion head and the links
    only for the tokens of an opinion. They are not counted.
    """
    graph = onnx.load_from_string(model.read_file(None, model.NETWORK_FILE)).graph
    return sum(
        math.prod(tensor.dims)
        for tensor in graph.initializer
        if tensor.name.endswith("_weight") and not _SPARSE_PRODUCT.search(tensor.name)
    )


@cache
def measure_peak_macs_per_second() -> float:
    """Measure ONNX Runtime's peak single-core throughput on large 8-bit matrices."""
    matrix = np.random.default_rng(0).integers(64, size=(_MATRIX_SIZE, _MATRIX_SIZE), dtype=np.uint8)
    matmul_model = onnx.parser.parse_model(_MATMUL_GRAPH)
    matmul_model.graph.initializer.append(onnx.numpy_helper.from_array(matrix.view(np.int8), "weight"))
    session = create_session(matmul_model.SerializeToString())
    return _MATRIX_SIZE**3 / min(
        timeit.repeat(lambda: session.run(None, {"input": matrix}), number=1, repeat=200)
    )


def format_efficiency(core_seconds_per_token: float) -> str:
    """Format the throughput that `core_seconds_per_token` implies as a percentage of the peak."""
    return f"{count_macs_per_token() / measure_peak_macs_per_second() / core_seconds_per_token:.0%}"
