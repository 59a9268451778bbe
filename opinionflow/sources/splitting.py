"""Partitioning of the input rows into work units of equal size. Sizes are sums of `Row.size`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from opinionflow.sources.formats.table import TableReader
from opinionflow.sources.inference.file_schema import FileSchema
from opinionflow.sources.opener import DECOMPRESSORS, FileSource
from opinionflow.sources.rows import RowReader, SplitPoint

TARGET_UNIT_SIZE = 4_000_000
_MIN_SPLIT_INPUT_SIZE = 100_000
# Each split of a compressed file or a workbook must read all preceding data. Bounding the number of
# splits keeps the total time linear.
_MAX_UNSEEKABLE_SPLITS = 16
_COMPRESSED_LAYER_KINDS = (*DECOMPRESSORS, "zip member")


@dataclass(frozen=True)
class FilePlan:
    """The reader and the inferred schema of one file, archive member or worksheet."""

    name: str
    source: FileSource
    reader: RowReader
    schema: FileSchema
    unused_columns: list[str]

    @property
    def format(self) -> str:
        return self.reader.format

    @property
    def legacy_encoding(self) -> str | None:
        """The file's encoding, unless it is Unicode or the format is binary."""
        encoding: str = getattr(self.reader, "encoding", "utf-8")
        return None if encoding.startswith("utf-") else encoding

    @property
    def used_columns(self) -> dict[str, list[str]]:
        """The column names by role."""
        return {role: [column] for role, column in self.schema.columns.items()}


@dataclass(frozen=True)
class FileSplit:
    """A contiguous range of the rows of one file."""

    file: FilePlan
    start: SplitPoint
    stop_position: int | None  # exclusive; None for the end of the file


@dataclass(frozen=True)
class WorkUnit:
    """The file splits that one task reads."""

    splits: tuple[FileSplit, ...]

    @property
    def locations(self) -> list[str]:
        """The location of the stored file of each split. An in-memory table has none."""
        return [layer.locator for split in self.splits for layer in split.file.source.layers[:1]]


@dataclass(frozen=True)
class FileStats:
    """The size and the split points of one file."""

    file: FilePlan
    record_count: int
    size: int
    split_points: list[tuple[int, SplitPoint]]  # each with the total size of the preceding rows


def split_into_work_units(file_stats: Sequence[FileStats], worker_count: int) -> list[WorkUnit]:
    """Concatenate the files, and partition them at the split points that give the most equal sizes.

    Args:
        file_stats: At least one file, in input order.
        worker_count: The number of workers. A large input gets a multiple of this many units.
    """
    total_size = sum(stats.size for stats in file_stats)
    max_split_count = max(worker_count, _MAX_UNSEEKABLE_SPLITS)
    unit_size = max(TARGET_UNIT_SIZE, _compute_max_unseekable_size(file_stats) / max_split_count)
    unit_count = 1
    if total_size >= _MIN_SPLIT_INPUT_SIZE:
        unit_count = worker_count * math.ceil(total_size / unit_size / worker_count)
    splits_by_unit: list[list[FileSplit]] = [[] for _ in range(unit_count)]
    file_offset = 0
    for stats in file_stats:
        starts_by_unit: dict[int, SplitPoint] = {}
        end_offsets = [offset for offset, _ in stats.split_points[1:]] + [stats.size]
        for (start_offset, split_point), end_offset in zip(stats.split_points, end_offsets, strict=True):
            midpoint = file_offset + (start_offset + end_offset) // 2
            starts_by_unit.setdefault(midpoint * unit_count // total_size, split_point)
        stop_positions = [*(start.position for start in starts_by_unit.values()), None][1:]
        for (unit_index, start), stop_position in zip(starts_by_unit.items(), stop_positions, strict=True):
            splits_by_unit[unit_index].append(_create_split(stats.file, start, stop_position))
        file_offset += stats.size
    return [WorkUnit(tuple(splits)) for splits in splits_by_unit if splits]


def _create_split(file: FilePlan, start: SplitPoint, stop_position: int | None) -> FileSplit:
    if isinstance(file.reader, TableReader):  # The rows are serialized with the work unit.
        file = replace(file, reader=file.reader.select_rows(start.position, stop_position))
    return FileSplit(file, start, stop_position)


def _compute_max_unseekable_size(file_stats: Sequence[FileStats]) -> float:
    """Return the size of the largest input segment that can only be read sequentially."""
    sizes_by_stream: dict[object, float] = {}
    for stats in file_stats:
        layers, seek_interval = stats.file.source.layers, stats.file.reader.seek_interval_rows
        compressed_depths = [
            depth for depth, layer in enumerate(layers) if layer.kind in _COMPRESSED_LAYER_KINDS
        ]
        stream_key = layers[: compressed_depths[0] + 1] if compressed_depths else layers
        fraction = 1.0
        if not compressed_depths and seek_interval is not None:
            fraction = min(1.0, seek_interval / stats.record_count)
        sizes_by_stream[stream_key] = sizes_by_stream.get(stream_key, 0) + fraction * stats.size
    return max(sizes_by_stream.values())
