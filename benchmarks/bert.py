"""Build an optimised forward pass of bert-base-uncased: fused operators, no padding and no task heads.

The ONNX graph is defined here because the model is published without one, and an export requires PyTorch.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL_ID = "google-bert/bert-base-uncased"
_LAYER_COUNT = 12
_GRAPH_TEMPLATE = """
<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]>
bert (int64[B, T] input_ids) => (float[B, T, 768] hidden12) {{
    words = Gather(word_embeddings, input_ids)
    length = Shape<start = 1>(input_ids)
    positions = Slice(position_embeddings, zero, length)
    embeddings = Add(words, positions)
    hidden0 = LayerNormalization<epsilon = 1e-12>(embeddings, gamma, beta)
    {layers}
}}
"""
_LAYER_TEMPLATE = """
    context{index} = com.microsoft.Attention<num_heads = 12>(hidden{index}, qkv{index}, qkv_bias{index})
    projected{index} = MatMul(context{index}, projection{index})
    attended{index} = com.microsoft.SkipLayerNormalization<epsilon = 1e-12>(
        projected{index}, hidden{index},
        projection_gamma{index}, projection_beta{index}, projection_bias{index})
    intermediate{index} = MatMul(attended{index}, up{index})
    activated{index} = com.microsoft.BiasGelu(intermediate{index}, up_bias{index})
    output{index} = MatMul(activated{index}, down{index})
    hidden{next_index} = com.microsoft.SkipLayerNormalization<epsilon = 1e-12>(
        output{index}, attended{index}, down_gamma{index}, down_beta{index}, down_bias{index})
"""
# Each weight matrix of `_LAYER_TEMPLATE`, and the checkpoint's modules that are stacked to form it.
_CHECKPOINT_MODULES = {
    "qkv": [f"attention.self.{name}" for name in ("query", "key", "value")],
    "projection": ["attention.output.dense"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
}
_NORM_PARAMETERS = ("gamma", "beta")


def write_models(directory: Path) -> dict[str, Path]:
    """Write a float32 and an 8-bit ONNX model to `directory`, and return their paths by precision."""
    layers = "".join(
        _LAYER_TEMPLATE.format(index=index, next_index=index + 1) for index in range(_LAYER_COUNT)
    )
    model = onnx.parser.parse_model(_GRAPH_TEMPLATE.format(layers=layers))
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name) for name, array in _load_weights().items()
    )
    float_path, quantized_path = directory / "bert.onnx", directory / "bert-int8.onnx"
    onnx.save(model, float_path)
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(float_path, quantized_path, ["MatMul", "Attention"], extra_options=options)
    return {"float32": float_path, "8 bits": quantized_path}


def encode_batches(sentences: Sequence[str]) -> list[NDArray[np.int64]]:
    """Tokenize `sentences`, and return one batch of token IDs per sequence length."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL_ID, "tokenizer.json")).compile()
    batches = defaultdict(list)
    for encoding in tokenizer.encode_batch(list(sentences)):
        batches[len(encoding.ids)].append(encoding.ids)
    return [np.array(batch, np.int64) for batch in batches.values()]


def _load_weights() -> dict[str, NDArray[np.generic]]:
    checkpoint = load_file(hf_hub_download(MODEL_ID, "model.safetensors"))
    words, positions, token_types = (
        checkpoint[f"bert.embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    weights = {
        "word_embeddings": words,
        "position_embeddings": positions + token_types[0],
        "zero": np.array([0]),
    }
    weights |= {name: checkpoint[f"bert.embeddings.LayerNorm.{name}"] for name in _NORM_PARAMETERS}
    for index in range(_LAYER_COUNT):
        layer = f"bert.encoder.layer.{index}"
        for name, modules in _CHECKPOINT_MODULES.items():
            prefixes = [f"{layer}.{module}" for module in modules]
            weights[f"{name}{index}"] = np.vstack([checkpoint[f"{prefix}.weight"] for prefix in prefixes]).T
            weights[f"{name}_bias{index}"] = np.hstack([checkpoint[f"{prefix}.bias"] for prefix in prefixes])
        for name, block in (("projection", "attention.output"), ("down", "output")):
            for parameter in _NORM_PARAMETERS:
                weights[f"{name}_{parameter}{index}"] = checkpoint[f"{layer}.{block}.LayerNorm.{parameter}"]
    return weights
