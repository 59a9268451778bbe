"""Discover themes, assign triplets to them, and measure them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import apache_beam as beam
import pyarrow as pa
from apache_beam.pvalue import AsList, AsSingleton

from opinionflow.mining.themes.assignment import ThemeMatcher, assign_themes, build_matchers
from opinionflow.mining.themes.discovery import discover_themes
from opinionflow.mining.themes.keys import count_keys, select_frequent_keys
from opinionflow.mining.themes.reliability import COOCCURRENCE_KEY, count_cooccurrences
from opinionflow.mining.themes.statistics import (
    DAY_KEY,
    REVIEW_COLUMNS,
    SUM_KEY,
    count_reviews_by_day,
    find_windows,
    list_memberships,
    sum_memberships,
    summarise_themes,
)
from opinionflow.results.state import read_state, write_state
from opinionflow.results.store import ResultStore
from opinionflow.transforms.deduplication import Shard
from opinionflow.transforms.shuffle.combine import SumByKey
from opinionflow.transforms.shuffle.partition import Shuffle


@dataclass
class DiscoverThemes(beam.PTransform):
    """Write the `themes` state table from tables of mapped triplets, and output its paths."""

    store: ResultStore
    partition_count: int
    stored_paths: tuple[str, ...] = ()  # the state table of the themes to extend

    def expand(self, triplets: beam.PCollection) -> beam.PCollection:
        store, stored_paths = self.store, self.stored_paths
        counts = triplets | beam.Map(count_keys)
        if self.partition_count > 1:  # bound each partition, so that no process has all keys of a group
            counts = (
                counts
                | "By phrase" >> Shuffle(store, ["phrase"], self.partition_count)
                | beam.Map(_select_keys, store, stored_paths)
            )
        return (
            counts
            | "By group" >> Shuffle(store, ["group"], self.partition_count)
            | beam.Map(_write_centres, store, stored_paths)
        )


@dataclass
class AssignThemes(beam.PTransform):
    """Add `theme` and `kind` to tables of mapped triplets."""

    store: ResultStore
    theme_paths: beam.PCollection

    def expand(self, triplets: beam.PCollection) -> beam.PCollection:
        # The triplets wait for the themes in files, because the local runner would buffer them in the driver.
        spill_paths = triplets | "Spill" >> beam.Map(self.store.write_spill)
        return spill_paths | beam.Map(_assign_spilled, self.store, AsList(self.theme_paths))


@dataclass
class SummariseThemes(beam.PTransform):
    """Reduce the output of `AssignThemes` to the `themes` table."""

    store: ResultStore
    shards: beam.PCollection
    theme_paths: beam.PCollection

    def expand(self, triplets: beam.PCollection) -> beam.PCollection:
        store = self.store
        day_counts = self.shards | beam.Map(_count_shard_reviews) | "Sum days" >> SumByKey(store, DAY_KEY)
        memberships = triplets | beam.Map(list_memberships)
        cooccurrences = (
            memberships | beam.Map(count_cooccurrences) | "Sum pairs" >> SumByKey(store, COOCCURRENCE_KEY)
        )
        return (
            memberships
            | beam.Map(sum_memberships, AsSingleton(day_counts | beam.Map(find_windows)))
            | "Sum themes" >> SumByKey(store, SUM_KEY)
            | beam.FlatMap(
                _build_rows,
                AsSingleton(day_counts),
                AsSingleton(cooccurrences),
                store,
                AsList(self.theme_paths),
            )
        )


def _select_keys(counts: pa.Table, store: ResultStore, stored_paths: Sequence[str]) -> pa.Table:
    return select_frequent_keys(counts, read_state(store, "themes", stored_paths))


def _write_centres(counts: pa.Table, store: ResultStore, stored_paths: Sequence[str]) -> str:
    stored_centres = read_state(store, "themes", stored_paths)
    return write_state(
        store, "themes", discover_themes(select_frequent_keys(counts, stored_centres), stored_centres)
    )


def _assign_spilled(path: str, store: ResultStore, theme_paths: Sequence[str]) -> pa.Table:
    return assign_themes(store.read_spill(path), _load_matchers(store, tuple(theme_paths)))


@lru_cache(maxsize=1)  # shared by all shards on a worker
def _load_matchers(store: ResultStore, theme_paths: tuple[str, ...]) -> dict[str, ThemeMatcher]:
    return build_matchers(read_state(store, "themes", theme_paths))


def _count_shard_reviews(shard: Shard) -> pa.Table:
    return count_reviews_by_day(shard.read_reviews(*REVIEW_COLUMNS))


def _build_rows(
    sums: pa.Table,
    day_counts: pa.Table,
    cooccurrences: pa.Table,
    store: ResultStore,
    theme_paths: Sequence[str],
) -> Iterator[pa.Table]:
    if len(sums):
        yield summarise_themes(sums, day_counts, cooccurrences, read_state(store, "themes", theme_paths))
