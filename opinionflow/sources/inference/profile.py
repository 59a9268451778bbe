"""Column statistics and split points of a file, collected in one streaming pass."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, islice

from opinionflow.sources.inference.column_aliases import RoleMatch, find_column, match_role
from opinionflow.sources.inference.column_words import DATE_WORDS, RATING_WORDS, split_words
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.rows import Row, SplitPoint
from opinionflow.sources.values.dates import DateOrderCounter, is_date
from opinionflow.sources.values.ratings import RatingScaleCounter, parse_rating

_BATCH_SIZE = 2**18
_MAX_SAMPLE_CHARACTERS = 300
# The sample is the first rows and a block from each later batch, because files are often sorted by entity.
_HEAD_ROW_COUNT, _BLOCK_ROW_COUNT, _MAX_SAMPLE_ROW_COUNT = 500, 20, 2000
_PREDICATE_VALUE_COUNT = 100  # the values that a predicate is tested on; a sparse column samples this many
_TYPE_DETECTION_VALUE_COUNT = 10
# JSON that uses data as keys has an unbounded number of columns. Further columns need a candidate role.
_MAX_COLUMNS = 1000
_MIN_SPLIT_INTERVAL, _MAX_SPLIT_INTERVAL = 2**12, 2**18


@dataclass(eq=False)
class ColumnProfile:
    """The statistics of one column."""

    name: str
    # From its name, its first values or the options; "passthrough" for --keep and --group.
    candidate_roles: set[str]
    non_empty_count: int = 0  # exact only for a column with a candidate role
    sample: dict[int, str] = field(default_factory=dict)  # non-empty values, by record index
    date_order_counter: DateOrderCounter = field(default_factory=DateOrderCounter)
    rating_scale_counter: RatingScaleCounter = field(default_factory=RatingScaleCounter)

    @property
    def role_match(self) -> RoleMatch | None:
        return match_role(self.name)

    @property
    def priority(self) -> int:
        """The priority of `role_match`, or 0 without a match."""
        return self.role_match.priority if self.role_match else 0

    @property
    def words(self) -> frozenset[str]:
        """The words of the column's name."""
        return split_words(self.name)

    @property
    def distinct_count(self) -> int:
        """The number of distinct sampled values."""
        return len(set(self.sample.values()))

    @property
    def mean_length(self) -> float:
        """The mean character count of the sampled values, which are truncated."""
        return sum(map(len, self.sample.values())) / max(len(self.sample), 1)

    def compute_match_fraction(
        self, predicate: Callable[[str], object], max_count: int = _PREDICATE_VALUE_COUNT
    ) -> float:
        """Return the fraction that satisfy `predicate`, of up to `max_count` evenly spaced sampled values."""
        values = list(self.sample.values())[:: 1 + len(self.sample) // (max_count + 1)]
        return sum(map(bool, map(predicate, values))) / max(len(values), 1)


class FileProfile:
    """The statistics of one file. The constructor consumes `rows`."""

    def __init__(self, rows: Iterable[Row], options: ReadOptions) -> None:
        self.columns: dict[str, ColumnProfile] = {}
        self.record_count = 0
        self.size = 0  # the sum of `Row.size`
        self.split_points: list[tuple[int, SplitPoint]] = []  # each with the size of the preceding rows
        self._options = options
        self._sampled_row_count = 0
        batch: list[Row] = []
        next_split_offset = batch_end_offset = 0
        previous_position = -1
        for row in rows:
            if self.size >= batch_end_offset:
                self._add_batch(batch)
                batch, batch_end_offset = [], self.size + _BATCH_SIZE
            # Reviews nested in one line have the same position, and cannot be split.
            if self.size >= next_split_offset and row.position != previous_position:
                self.split_points.append((self.size, SplitPoint(row.position, row.number)))
                interval = min(max(_MIN_SPLIT_INTERVAL, self.size // 256), _MAX_SPLIT_INTERVAL)
                next_split_offset = self.size + interval
            previous_position = row.position
            self.size += row.size
            if row.error:
                self.record_count += 1
            else:
                batch.append(row)
        self._add_batch(batch)

    def _add_batch(self, batch: list[Row]) -> None:
        for name in dict.fromkeys(chain.from_iterable(row.cells for row in batch)):
            if name not in self.columns:
                roles = self._find_candidate_roles(name)
                if roles or len(self.columns) < _MAX_COLUMNS:
                    self.columns[name] = ColumnProfile(name, roles)
        row_quota = max(_HEAD_ROW_COUNT - self._sampled_row_count, _BLOCK_ROW_COUNT)
        block_size = min(len(batch), row_quota, _MAX_SAMPLE_ROW_COUNT - self._sampled_row_count)
        self._sampled_row_count += block_size
        for column in self.columns.values():
            needs_all_rows = column.candidate_roles or len(column.sample) < _PREDICATE_VALUE_COUNT
            self._update_column(column, batch if needs_all_rows else batch[:block_size], block_size)
        self.record_count += len(batch)

    def _find_candidate_roles(self, name: str) -> set[str]:
        options = self._options
        roles = {role for role, requested in options.columns.items() if find_column(requested, [name])}
        if any(find_column(requested, [name]) for requested in (*options.keep, options.group or "")):
            roles.add("passthrough")
        if role_match := match_role(name):
            roles.add(role_match.role)
        else:
            words = split_words(name)
            roles |= {
                role for role, hints in (("date", DATE_WORDS), ("rating", RATING_WORDS)) if words & hints
            }
        return roles

    def _update_column(self, column: ColumnProfile, batch: list[Row], block_size: int) -> None:
        roles = column.candidate_roles
        values = [row.cells.get(column.name, "").strip() for row in batch]
        column.non_empty_count += len(values) - values.count("")
        if not column.sample and not column.role_match:
            roles |= _detect_value_roles(values)
        for offset, value in enumerate(values):
            if offset >= block_size and len(column.sample) >= _PREDICATE_VALUE_COUNT:
                break
            if value:
                column.sample[self.record_count + offset] = value[:_MAX_SAMPLE_CHARACTERS]
        if "date" in roles:
            column.date_order_counter.add_values(values, (row.number for row in batch))
        if "rating" in roles:
            scale_columns = [
                other.name for other in self.columns.values() if "rating_scale" in other.candidate_roles
            ]
            column.rating_scale_counter.add_values(
                value
                for value, row in zip(values, batch, strict=True)
                if not any(map(row.cells.get, scale_columns))
            )


def _detect_value_roles(values: list[str]) -> set[str]:
    """Return the roles, of "date" and "rating", that at least half of the first values are valid for."""
    first_values = list(islice(filter(None, values), _TYPE_DETECTION_VALUE_COUNT))
    predicates: dict[str, Callable[[str], object]] = {"date": is_date, "rating": parse_rating}
    return {
        role
        for role, predicate in predicates.items()
        if first_values and 2 * sum(map(bool, map(predicate, first_values))) >= len(first_values)
    }
