"""Encode data for the page as compressed base64 text. `static/data.js` decodes it."""

import base64
import zlib
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

JsonObject = dict[str, Any]
Integers = NDArray[np.integer]


def encode_json(value: object) -> str:
    """Encode `value` as JSON."""
    return _compress(msgspec.json.encode(value), zlib.Z_DEFAULT_STRATEGY)


def encode_integers(values: ArrayLike) -> str:
    """Encode integers from 0 to 2³¹ as a byte count and that many byte planes, least significant first.

    A plane of high bytes is nearly constant, so this compresses far better than interleaved bytes.
    """
    integers = np.ascontiguousarray(values, "<u4")
    byte_count = max(1, (int(integers.max(initial=0)).bit_length() + 7) // 8)
    planes = integers.view(np.uint8).reshape(-1, 4).T[:byte_count]
    return _compress(bytes([byte_count]) + planes.tobytes(), zlib.Z_RLE)


def encode_dictionary(column: pa.ChunkedArray | pa.Array) -> tuple[list[Any], Integers]:
    """Return the distinct values of `column` in ascending order, after None, and each row's index in them."""
    values = pc.unique(column).drop_null().sort()
    indices = pc.fill_null(pc.index_in(column, values), -1)
    return [None, *values.to_pylist()], np.asarray(indices) + 1


def _compress(data: bytes, strategy: int) -> str:
    compressor = zlib.compressobj(strategy=strategy)
    return base64.b64encode(compressor.compress(data) + compressor.flush()).decode()
