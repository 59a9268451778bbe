"""ONNX Runtime session setup."""

import onnxruntime


def create_session(model: bytes | str) -> onnxruntime.InferenceSession:
    """Create a CPU session for `model`, a serialized model or a file path.

    The session is single-threaded, because the worker processes already use every core.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # caches an allocation plan per input shape, without a size limit
    options.log_severity_level = 4  # fatal only: errors are also raised as exceptions
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
