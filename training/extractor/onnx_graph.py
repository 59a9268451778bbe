"""The student as an 8-bit ONNX graph.

The graph is built here, not traced, because ONNX Runtime's 8-bit LSTM takes its scales from the batch, so
one passage would alter another's result. Every activation here is bounded, and so has a fixed scale.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from opinionflow.mining.learned.schema import MIN_OPINION_PROBABILITY
from training.extractor.heads import ACTIVATION_LIMIT
from training.extractor.schema import OPINION_HEADS, TOKEN_HEADS
from training.extractor.settings import StudentConfig
from training.extractor.student import BIGRAM_MULTIPLIER, EMBEDDING_LIMIT

DIRECTIONS = ("forward", "backward")
GATES = ("input", "forget", "candidate", "output")  # in PyTorch's order

# The recurrent layers have the axes token x passage x width, so that each step of a scan reads one block.
_GRAPH = """
<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]>
student (int64[U, 4] codes, int64[T, B] tokens, int64[B] lengths, int64[1] convention) => (
    float[B, T, 3] opinion, float[B, T, 3] feature, int64[B, T] tags, int64[N] opinion_tokens,
    float[N, 3] sentiment, float[N, 7] grade, float[N, 2] request, float[N, 19] topic, float[N, T] links
) {{
    code_columns = Transpose(codes)
    {lookups}
    convention_vector = Gather(conventions, convention)
    embedding = Sum(words_vectors, prefixes_vectors, suffixes_vectors, shapes_vectors, convention_vector)
    embedding_bytes = QuantizeLinear(embedding, embedding_scale, zero_point)

    token_rows = Gather(words_rows, tokens)
    previous_rows = Pad(token_rows, shift_by_one)
    scaled_rows = Mul(previous_rows, bigram_multiplier)
    bigram_keys = Add(scaled_rows, token_rows)
    bigram_rows = Mod(bigram_keys, bigram_count)
    bigram_bytes = Gather(bigrams, bigram_rows)
    bigram_vectors = DequantizeLinear(bigram_bytes, bigrams_scale)

    passage_count = Shape(lengths)
    state_shape = Concat<axis = 0>(passage_count, hidden_size)
    initial_state = Expand(zero_point, state_shape)
    initial_cell = ConstantOfShape(state_shape)
    {layers}
    vectors = Transpose<perm = [1, 0, 2]>({stream})

    {token_head}
    opinion_logits, feature_logits, tag_logits, prior, key = Split<axis = 2>(token_output, token_sizes)
    opinion = Softmax(opinion_logits)
    feature = Softmax(feature_logits)
    tags = ArgMax<axis = 2, keepdims = 0>(tag_logits)

    outside = Gather<axis = 2>(opinion, index0)
    is_opinion = Less(outside, max_outside)
    grid_shape = Shape(outside)
    token_count = Gather(grid_shape, index1)
    positions = Range(index0, token_count, index1)
    length_column = Unsqueeze(lengths, axis1)
    is_token = Less(positions, length_column)
    is_selected = And(is_opinion, is_token)
    selected_columns = NonZero(is_selected)
    selected = Transpose(selected_columns)
    selected_passages = Gather(selected_columns, index0)
    selected_positions = Gather(selected_columns, index1)
    selected_offsets = Mul(selected_passages, token_count)
    opinion_tokens = Add(selected_offsets, selected_positions)
    selected_vectors = GatherND(vectors, selected)
    {opinion_head}
    sentiment_logits, grade_logits, request_logits, topic_logits, selected_query =
        Split<axis = 1>(opinion_output, opinion_sizes)
    sentiment = Softmax(sentiment_logits)
    grade = Softmax(grade_logits)
    request = Softmax(request_logits)
    topic = Softmax(topic_logits)

    query = ScatterND(key, selected, selected_query)
    rotated_query = com.microsoft.RotaryEmbedding(query, axis0, cosines, sines)
    rotated_key = com.microsoft.RotaryEmbedding(key, axis0, cosines, sines)
    matches = com.microsoft.FusedMatMul<transB = 1, alpha = {link_scale}>(rotated_query, rotated_key)
    selected_matches = GatherND(matches, selected)
    priors = Squeeze(prior, axis2)
    selected_priors = Gather(priors, selected_passages)
    used_bias = Gather<axis = 1>(distance_bias, positions)
    selected_bias = Gather(used_bias, selected_positions)
    link_logits = Sum(selected_matches, selected_priors, selected_bias)
    links = Sigmoid(link_logits)
}}
"""
_LOOKUP = """
    {table}_rows = Gather(code_columns, index{column})
    {table}_bytes = Gather({table}, {table}_rows)
    {table}_vectors = DequantizeLinear({table}_bytes, {table}_scale)
"""
_LAYER = """
    {forward}
    {name}_reversed = ReverseSequence({source}, lengths)
    {backward}
    {name}_restored = ReverseSequence({name}_backward, lengths)
    {name} = Concat<axis = 2>({name}_forward, {name}_restored)
"""
_SCAN = """
    {name}_state, {name}_cell, {name} = Scan(initial_state, initial_cell, {source}) <num_scan_inputs = 1,
    body = lstm (uint8[B, H] state, float[B, H] cell, {token_type} token)
    => (uint8[B, H] new_state, float[B, H] new_cell, uint8[B, H] output) {{
        {gates}
        input_gate = Sigmoid({name}_input)
        forget_gate = Sigmoid({name}_forget)
        candidate = Tanh({name}_candidate)
        output_gate = Sigmoid({name}_output)
        retained = Mul(forget_gate, cell)
        added = Mul(input_gate, candidate)
        new_cell = Add(retained, added)
        activation = Tanh(new_cell)
        hidden = Mul(output_gate, activation)
        new_state = QuantizeLinear(hidden, stream0_scale, zero_point)
        output = Identity(new_state)
    }}>
"""


def build_graph(config: StudentConfig, weights: Mapping[str, NDArray[Any]]) -> onnx.ModelProto:
    """Return the model of a student with `config`, given the arrays of `quantization.quantize_student`."""
    stream = f"stream{config.layer_count - 1}"
    tables = ("words", "prefixes", "suffixes", "shapes")
    text = _GRAPH.format(
        lookups="".join(_LOOKUP.format(table=table, column=column) for column, table in enumerate(tables)),
        layers=_write_first_layer() + "".join(map(_write_later_layer, range(1, config.layer_count))),
        stream=stream,
        token_head=_write_head("token", "vectors", f"{stream}_scale"),
        opinion_head=_write_head("opinion", "selected_vectors", f"{stream}_scale"),
        link_scale=config.link_width**-0.5,
    )
    constants: dict[str, Any] = {
        **{f"index{index}": index for index in range(len(tables))},
        **{f"axis{axis}": [axis] for axis in range(3)},
        **{f"stream{index}_scale": (index + 1) / 127 for index in range(config.layer_count)},
        "zero_point": np.uint8(128),
        "unsigned_zero_point": np.uint8(0),
        "embedding_scale": EMBEDDING_LIMIT / 127,
        "activation_scale": ACTIVATION_LIMIT / 255,
        "shift_by_one": [1, 0, -1, 0],
        "bigram_multiplier": BIGRAM_MULTIPLIER,
        "bigram_count": config.bigram_count,
        "hidden_size": [config.hidden_size],
        "token_sizes": [*TOKEN_HEADS.values(), 1, config.link_width],
        "opinion_sizes": [*OPINION_HEADS.values(), config.link_width],
        "max_outside": 1 - MIN_OPINION_PROBABILITY,
    }
    model = onnx.parser.parse_model(text)
    for name, value in (constants | dict(weights)).items():
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


def _write_product(
    name: str, source: str, scale: str, zero_point: str = "zero_point", bias: bool = True
) -> str:
    inputs = f"{source}, {name}_weight, {scale}, {name}_scales, {zero_point}"
    return f"{name} = com.microsoft.MatMulIntegerToFloat({inputs}" + (
        f', "", {name}_bias)\n' if bias else ")\n"
    )


def _write_first_layer() -> str:
    """The input projection runs once for each distinct word, and each step looks its rows up."""
    scans = {}
    for direction, source in zip(DIRECTIONS, ("tokens", "stream0_reversed"), strict=True):
        name, projections, gates = f"stream0_{direction}", "", ""
        for gate in (f"{name}_{gate}" for gate in GATES):
            projections += _write_product(f"{gate}_table", "embedding_bytes", "embedding_scale")
            gates += _write_product(f"{gate}_recurrent", "state", "stream0_scale", bias=False)
            gates += f"{gate}_row = Gather({gate}_table, token)\n{gate} = Add({gate}_recurrent, {gate}_row)\n"
        scans[direction] = projections + _SCAN.format(
            name=name, source=source, token_type="int64[B]", gates=gates
        )
    return _LAYER.format(name="stream0", source="tokens", **scans)


def _write_later_layer(index: int) -> str:
    """The funnel's output has the range of a hidden state, so one product serves both."""
    name, funnel, previous = f"layer{index}", f"funnel{index}", f"stream{index - 1}"
    text = _write_product(funnel, previous, f"{previous}_scale")
    inputs = "with_bigrams" if index == 1 else funnel
    if index == 1:
        text += f"{inputs} = Add({funnel}, bigram_vectors)\n"
    text += f"{funnel}_bytes = QuantizeLinear({inputs}, stream0_scale, zero_point)\n"
    scans = {}
    for direction, source in zip(DIRECTIONS, (f"{funnel}_bytes", f"{name}_reversed"), strict=True):
        gates = "joined = Concat<axis = 1>(token, state)\n"
        gates += "".join(
            _write_product(f"{name}_{direction}_{gate}", "joined", "stream0_scale") for gate in GATES
        )
        scans[direction] = _SCAN.format(
            name=f"{name}_{direction}", source=source, token_type="uint8[B, W]", gates=gates
        )
    text += _LAYER.format(name=name, source=f"{funnel}_bytes", **scans)
    operands = f"{previous}, {previous}_scale, zero_point, {name}, stream0_scale, zero_point"
    return text + f"stream{index} = com.microsoft.QLinearAdd({operands}, stream{index}_scale, zero_point)\n"


def _write_head(name: str, source: str, scale: str) -> str:
    """Quantisation saturates at 0 and at ACTIVATION_LIMIT, which is ReLU6."""
    return (
        _write_product(f"{name}_hidden", source, scale)
        + f"{name}_active = QuantizeLinear({name}_hidden, activation_scale, unsigned_zero_point)\n"
        + _write_product(f"{name}_output", f"{name}_active", "activation_scale", "unsigned_zero_point")
    )
