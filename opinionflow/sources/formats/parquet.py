"""The reader for Parquet files."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, ClassVar
from urllib.parse import unquote

import pyarrow.parquet as pq

from opinionflow.errors import InputError
from opinionflow.sources.formats.table import BATCH_ROWS, convert_batch_to_rows
from opinionflow.sources.limits import MAX_COMPRESSION_RATIO, RATIO_CHECK_THRESHOLD_BYTES
from opinionflow.sources.rows import Row, SplitPoint

_PARTITION_SEGMENT = re.compile(r"([^/=]+)=([^/]*)(?=/)")


@dataclass(frozen=True)
class ParquetReader:
    """A `RowReader` for Parquet, which flattens nested columns."""

    format: ClassVar[str] = "parquet"

    seek_interval_rows: int  # the row count of the largest row group
    partition_values: tuple[tuple[str, str], ...]  # (column, value) from directories such as hotel=Ritz/

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        # buffer_size streams data pages, so that even a single large row group needs little memory.
        file = pq.ParquetFile(stream, buffer_size=2**18, pre_buffer=False)
        partition_cells = dict(self.partition_values)
        group_end = 0
        for group_index in range(file.num_row_groups):
            position, group_end = group_end, group_end + file.metadata.row_group(group_index).num_rows
            if group_end <= start.position:
                continue
            for batch in file.iter_batches(BATCH_ROWS, [group_index], use_threads=False):
                skip_count = min(max(start.position - position, 0), len(batch))
                for row in convert_batch_to_rows(batch.slice(skip_count), position + skip_count):
                    yield row._replace(cells=partition_cells | row.cells) if partition_cells else row
                position += len(batch)


def create_parquet_reader(stream: BinaryIO, path: str) -> ParquetReader:
    """Create a reader from the metadata in `stream` and the Hive partition directories in `path`.

    Raises:
        InputError: The file exceeds `MAX_COMPRESSION_RATIO`.
    """
    metadata = pq.read_metadata(stream)
    row_groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    max_bytes = max(RATIO_CHECK_THRESHOLD_BYTES, MAX_COMPRESSION_RATIO * stream.seek(0, io.SEEK_END))
    if sum(group.total_byte_size for group in row_groups) > max_bytes:
        raise InputError(
            f"the compression ratio exceeds the limit of {MAX_COMPRESSION_RATIO}. "
            "Save the file without compression."
        )
    partition_values = tuple((key, unquote(value)) for key, value in _PARTITION_SEGMENT.findall(path))
    return ParquetReader(max((group.num_rows for group in row_groups), default=1), partition_values)
