"""A student's parameters to the 8-bit arrays of its ONNX graph, and back."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from training.extractor.onnx_graph import DIRECTIONS, GATES
from training.extractor.settings import StudentConfig
from training.extractor.student import EMBEDDING_LIMIT, FUNNEL_LIMIT, Student

type Arrays = dict[str, NDArray[Any]]
_MAX_WEIGHT = 63  # a pair of larger products overflows 16 bits on processors without VNNI
# Larger values would be clipped after the sum in any case.
_TABLE_LIMITS = dict.fromkeys(("words", "prefixes", "suffixes", "shapes"), 4 / 3 * EMBEDDING_LIMIT)
_TABLE_LIMITS["bigrams"] = 2 * FUNNEL_LIMIT


@torch.no_grad()
def quantize_student(student: Student) -> Arrays:
    """Return the graph's initializers. `student` must be on the CPU, with its word projection merged."""
    heads = student.heads
    arrays = {
        "conventions": student.conventions.numpy(),
        "cosines": heads.cosines.numpy(),
        "sines": heads.sines.numpy(),
        "distance_bias": heads.distance_bias[heads.distances].numpy(),
    }
    for name, limit in _TABLE_LIMITS.items():
        table = getattr(student, name).clamp(-limit, limit).numpy()
        arrays[f"{name}_scale"] = scale = np.maximum(np.abs(table).max(), 1e-9) / 127
        arrays[name] = (table / scale).round().astype(np.int8)
    for name, blocks, biases in _list_products(student):
        weight = torch.cat(list(blocks), 1).numpy()
        arrays[f"{name}_scales"] = scales = np.maximum(np.abs(weight).max(1), 1e-9) / _MAX_WEIGHT
        arrays[f"{name}_weight"] = (weight.T / scales).round().astype(np.int8)
        if biases:
            arrays[f"{name}_bias"] = torch.stack(list(biases)).sum(0).numpy()
    return arrays


@torch.no_grad()
def restore_student(
    config: StudentConfig, vocabulary: Sequence[str], arrays: Mapping[str, NDArray[Any]]
) -> Student:
    """Return the student whose parameters are the dequantised `arrays`."""
    student = Student(config, vocabulary)
    student.conventions.copy_(torch.tensor(arrays["conventions"]))
    student.heads.distance_bias[student.heads.distances] = torch.tensor(arrays["distance_bias"])
    for name in _TABLE_LIMITS:
        getattr(student, name).copy_(torch.tensor(arrays[name] * arrays[f"{name}_scale"]))
    for name, blocks, biases in _list_products(student):
        weight = torch.tensor(arrays[f"{name}_weight"] * arrays[f"{name}_scales"]).T
        for block, values in zip(blocks, weight.split([block.shape[1] for block in blocks], 1), strict=True):
            block.copy_(values)
        for bias in biases:
            bias.copy_(torch.tensor(arrays[f"{name}_bias"]) / len(biases))
    return student.eval()


def _list_products(student: Student) -> Iterator[tuple[str, Sequence[Tensor], Sequence[Tensor]]]:
    """Yield each product's name, the views that its weight concatenates, and the views that its bias sums."""
    linear_layers: dict[str, nn.Module] = {
        f"funnel{index}": each for index, each in enumerate(student.funnels, 1)
    }
    for name in ("token_hidden", "token_output", "opinion_hidden", "opinion_output"):
        linear_layers[name] = getattr(student.heads, name)
    for name, layer in linear_layers.items():
        weight, bias = layer.parameters()
        yield name, [weight], [bias]
    for index, layer in enumerate(student.layers):
        parameters = list(layer.parameters())
        for direction, own in zip(DIRECTIONS, (parameters[:4], parameters[4:]), strict=True):
            chunks = (parameter.chunk(len(GATES)) for parameter in own)
            for gate, input_weight, state_weight, *biases in zip(GATES, *chunks, strict=True):
                if index == 0:
                    yield f"stream0_{direction}_{gate}_table", [input_weight], biases
                    yield f"stream0_{direction}_{gate}_recurrent", [state_weight], []
                else:
                    yield f"layer{index}_{direction}_{gate}", [input_weight, state_weight], biases
