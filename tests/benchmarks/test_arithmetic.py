import numpy as np
import onnx

from benchmarks import arithmetic


def test_count_macs_per_token_counts_only_weights_used_by_every_token(monkeypatch):
    shapes = {
        "lstm_weight": (4, 8),
        "lstm_bias": (8,),
        "opinion_head_weight": (4, 3),
        "word_table_weight": (9, 4),
    }
    tensors = [onnx.numpy_helper.from_array(np.zeros(shape, np.int8), name) for name, shape in shapes.items()]
    network = onnx.helper.make_model(onnx.helper.make_graph([], "network", [], [], tensors))
    monkeypatch.setattr(arithmetic.model, "read_file", lambda *arguments: network.SerializeToString())
    assert arithmetic.count_macs_per_token() == 4 * 8


def test_packaged_network_is_within_arithmetic_budget():
    assert 100_000 < arithmetic.count_macs_per_token() < 400_000
