"""Build ONNX graphs from the weights of a spaCy model.

spaCy multiplies matrices in BLIS, which lacks optimized kernels for many CPUs. ONNX Runtime has them, and its
result for a row is bit-identical in any batch. No matrix product here therefore uses NumPy or BLIS.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from thinc.api import Model

from opinionflow.mining.onnx_session import create_session

FloatArray = NDArray[np.float32]
OnnxFunction = Callable[..., list[NDArray[Any]]]

_LAYER_NORM_EPSILON = 1e-8  # the value that Thinc uses


def build_embedding_network(embed: Model[Any, Any]) -> OnnxFunction:
    """Build a function from the concatenated hashed features of words to `[embeddings]`."""
    builder = _OnnxGraphBuilder(features=TensorProto.FLOAT)
    [maxout], [norm] = _find_layers(embed, "maxout"), _find_layers(embed, "layernorm")
    return builder.compile_function(builder.add_normalized_maxout("features", maxout, norm))


def get_context_width(encode: Model[Any, Any]) -> int:
    """Return the encoder's receptive field in tokens on each side, which is one per layer."""
    return len(_find_layers(encode, "maxout"))


def build_encoder_network(
    encode: Model[Any, Any], tagger: Model[Any, Any], parser: Model[Any, Any]
) -> OnnxFunction:
    """Build a function from embeddings to `[tag indices, parser input vectors]`.

    The first and last `get_context_width(encode)` rows are context only, and have no output.
    """
    builder = _OnnxGraphBuilder(embeddings=TensorProto.FLOAT)
    rows = "embeddings"
    for maxout, norm in zip(_find_layers(encode, "maxout"), _find_layers(encode, "layernorm"), strict=True):
        left, center, right = (
            builder.add_node("Slice", rows, np.array([start]), np.array([end]))
            for start, end in ((0, -2), (1, -1), (2, np.iinfo(np.int64).max))
        )
        window = builder.add_node("Concat", left, center, right, axis=1)
        rows = builder.add_node("Add", center, builder.add_normalized_maxout(window, maxout, norm))
    tag_scores = builder.add_affine(rows, *_get_weights(tagger.get_ref("softmax")))
    vectors = builder.add_affine(rows, *_get_weights(parser.get_ref("tok2vec").layers[-1]))
    return builder.compile_function(builder.add_node("ArgMax", tag_scores, axis=1, keepdims=0), vectors)


def build_transition_network(parser: Model[Any, Any]) -> OnnxFunction:
    """Build a function from a token table and each parser state's token indices to `[transition scores]`."""
    lower = parser.get_ref("lower")
    weights, bias = _get_weights(lower)
    # Each slot has a learned vector for "no token". It becomes the weight of the table's last column.
    weights = np.concatenate([weights, np.asarray(lower.get_param("pad"))[0, ..., None]], axis=-1)
    weights = weights.transpose(1, 2, 0, 3).reshape(*bias.shape, -1)

    builder = _OnnxGraphBuilder(table=TensorProto.FLOAT, tokens=TensorProto.INT32)
    state = builder.add_node("Flatten", builder.add_node("Gather", "table", "tokens"))
    return builder.compile_function(
        builder.add_affine(builder.add_maxout(state, weights, bias), *_get_weights(parser.get_ref("upper")))
    )


def build_token_table(vectors: FloatArray) -> FloatArray:
    """Return `vectors` with an added row for spaCy's index -1 ("no token") and a column that flags it."""
    table = np.pad(vectors, ((0, 1), (0, 1)))
    table[-1, -1] = 1
    return table


def _find_layers(model: Model[Any, Any], name: str) -> list[Model[Any, Any]]:
    return [layer for layer in model.walk(order="dfs_pre") if layer.name == name]


def _get_weights(layer: Model[Any, Any]) -> tuple[FloatArray, FloatArray]:
    return np.asarray(layer.get_param("W")), np.asarray(layer.get_param("b"))


class _OnnxGraphBuilder:
    """A builder of an ONNX graph over matrices. Each `add_*` method returns the name of its output."""

    def __init__(self, **input_types: int) -> None:
        self._inputs = [helper.make_tensor_value_info(*item, [None, None]) for item in input_types.items()]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add_node(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        names = [operand if isinstance(operand, str) else self._add_constant(operand) for operand in operands]
        output_name = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output_name], **attributes))
        return output_name

    def add_affine(self, rows: str, weights: FloatArray, bias: FloatArray) -> str:
        return self.add_node("Gemm", rows, weights, bias, transB=1)

    def add_maxout(self, rows: str, weights: FloatArray, bias: FloatArray) -> str:
        pieces = range(bias.shape[1])
        return self.add_node(
            "Max", *(self.add_affine(rows, weights[:, piece], bias[:, piece]) for piece in pieces)
        )

    def add_normalized_maxout(self, rows: str, maxout: Model[Any, Any], norm: Model[Any, Any]) -> str:
        scale, shift = np.asarray(norm.get_param("G")), np.asarray(norm.get_param("b"))
        rows = self.add_maxout(rows, *_get_weights(maxout))
        return self.add_node("LayerNormalization", rows, scale, shift, epsilon=_LAYER_NORM_EPSILON)

    def compile_function(self, *output_names: str) -> OnnxFunction:
        outputs = [helper.make_empty_tensor_value_info(output_name) for output_name in output_names]
        graph = helper.make_graph(self._nodes, "network", self._inputs, outputs, self._constants)
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
        session = create_session(model.SerializeToString())
        names = [value.name for value in self._inputs]
        return lambda *arrays: session.run(output_names, dict(zip(names, arrays, strict=True)))

    def _add_constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name
