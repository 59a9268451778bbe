"""Word vectors from a small sentence encoder."""

from collections.abc import Sequence

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

from opinionflow.mining.onnx_session import create_session

_MODEL = "Xenova/all-MiniLM-L6-v2"  # the ONNX export of sentence-transformers/all-MiniLM-L6-v2
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_BATCH_SIZE = 256


def encode_words(words: Sequence[str]) -> NDArray[np.float32]:
    """Return a mean-centred unit vector for each word."""
    tokenizer = Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json", revision=_REVISION))
    tokenizer.padding = None
    tokens = [encoding.ids for encoding in tokenizer.compile().encode_batch(list(words))]
    session = create_session(hf_hub_download(_MODEL, "onnx/model.onnx", revision=_REVISION))

    vectors = np.zeros((len(words), session.get_outputs()[0].shape[-1]), np.float32)
    lengths = np.array([len(ids) for ids in tokens])
    for length in np.unique(lengths):  # Batches of one length need no padding.
        rows = np.flatnonzero(lengths == length)
        for batch in np.split(rows, range(_BATCH_SIZE, len(rows), _BATCH_SIZE)):
            ids = np.array([tokens[row] for row in batch])
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    vectors -= vectors.mean(axis=0)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
