"""A partial assignment of roles to columns, and statistics that relate a column to the assigned ones."""

import math
from collections import Counter
from collections.abc import Callable, Iterable

from opinionflow.sources.inference.column_aliases import TEXT_ROLES, find_column
from opinionflow.sources.inference.profile import ColumnProfile, FileProfile
from opinionflow.sources.options import ReadOptions


class RoleAssignment:
    """The columns of one file, and the roles that they have so far. It starts with those of `--column`."""

    def __init__(self, profile: FileProfile, options: ReadOptions) -> None:
        self.columns = list(profile.columns.values())
        self.record_count = profile.record_count
        self.disabled_roles = {role for role, name in options.columns.items() if not name}
        names = {role: find_column(name, list(profile.columns)) for role, name in options.columns.items()}
        self.columns_by_role = {role: profile.columns[name] for role, name in names.items() if name}
        self.explicit_roles = set(self.columns_by_role)

    def is_open(self, role: str) -> bool:
        """Return whether `role` has no column and is not disabled."""
        return role not in self.columns_by_role and role not in self.disabled_roles

    def assign_first(self, role: str, candidates: Iterable[ColumnProfile]) -> None:
        """Assign `role`, if it is unassigned, to the first of `candidates`, which are consumed lazily."""
        if self.is_open(role) and (column := next(iter(candidates), None)):
            self.columns_by_role[role] = column

    def list_unassigned(self) -> list[ColumnProfile]:
        """Return the columns without a role."""
        return [column for column in self.columns if column not in self.columns_by_role.values()]

    def list_unrecognized(self) -> list[ColumnProfile]:
        """Return the unassigned columns whose names are not aliases."""
        return [column for column in self.list_unassigned() if not column.role_match]

    def list_aliases(self, role: str, sparse_last: bool = True) -> list[ColumnProfile]:
        """Return the unassigned columns whose names match `role`, the best match first."""
        matches = [
            (column, match)
            for column in self.list_unassigned()
            if (match := column.role_match) and match.role == role
        ]
        max_count = max((column.non_empty_count for column, _ in matches), default=0)
        matches.sort(key=lambda pair: (sparse_last and 2 * pair[0].non_empty_count < max_count, pair[1]))
        return [column for column, _ in matches]

    def get_review_text(self, record_index: int) -> str:
        """Return the sampled text, pros and cons of a record."""
        columns = filter(None, map(self.columns_by_role.get, TEXT_ROLES))
        return " ".join(column.sample.get(record_index, "") for column in columns)

    def sample_distinct_reviews(self, column: ColumnProfile) -> dict[int, str]:
        """Return the sample of `column` without repeated reviews, which a scraper's repeated pages cause."""
        dates = self.columns_by_role["date"].sample if "date" in self.columns_by_role else {}
        indexes_by_review = {
            (value, self.get_review_text(index), dates.get(index)): index
            for index, value in column.sample.items()
        }
        return {index: column.sample[index] for index in indexes_by_review.values()}

    def is_shared_by_reviews(self, column: ColumnProfile) -> bool:
        """Return whether at least half of the distinct reviews share their value with another."""
        counts = Counter(self.sample_distinct_reviews(column).values())
        return sum(count for count in counts.values() if count > 1) >= max(counts.total() / 2, 1)

    def is_determined_by(self, column: ColumnProfile, key_column: ColumnProfile | None) -> bool:
        """Return whether `column` has one value for each value of `key_column`, on enough evidence.

        The evidence is two or more reviews that repeat a key, and one in five.
        """
        keys = key_column.sample if key_column else {}
        key_count = 1 + len(set(keys.values()))
        if column.distinct_count > key_count + len(column.sample) / 20:  # a cheap necessary condition
            return False
        pairs = [(keys.get(index), value) for index, value in self.sample_distinct_reviews(column).items()]
        distinct_key_count = len({key for key, _ in pairs})
        repeat_count = len(pairs) - distinct_key_count
        # A few entities may have been renamed. A rating has several values for most keys, even in many rows.
        extra_value_count = len(set(pairs)) - distinct_key_count
        max_extra_value_count = min(repeat_count / 20, math.ceil(distinct_key_count / 4))
        return repeat_count >= max(2, len(pairs) / 5) and extra_value_count <= max_extra_value_count

    def is_entity_attribute(self, column: ColumnProfile) -> bool:
        """Return whether `column` is constant within each entity, or within a file without entities."""
        return self.is_determined_by(column, self.columns_by_role.get("entity"))


def select_columns(
    columns: Iterable[ColumnProfile], *predicates: Callable[[ColumnProfile], object]
) -> list[ColumnProfile]:
    """Return the `columns` that satisfy all `predicates`."""
    return [column for column in columns if all(predicate(column) for predicate in predicates)]
