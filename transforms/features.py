"""Select the salient features of each group, and rank them among the terms of the corpus."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.mining.discovery.salience import rank_features
from opinionflow.mining.discovery.selection import FeatureOptions, select_features
from opinionflow.mining.discovery.term_counts import FEATURE_KEY, TERM_KEY, count_nouns, count_terms
from opinionflow.mining.mapping.tables import FeatureSelection
from opinionflow.results.state import list_salient_features
from opinionflow.results.store import ResultStore
from opinionflow.transforms.deduplication import Shard
from opinionflow.transforms.shuffle.combine import SumByKey


@dataclass
class CountTerms(beam.PTransform):
    """Reduce `Shard`s to one table with the statistics of every term."""

    store: ResultStore
    options: FeatureOptions

    def expand(self, shards: beam.PCollection) -> beam.PCollection:
        return shards | beam.Map(_count_shard_terms, self.options) | SumByKey(self.store, TERM_KEY)


@dataclass
class SelectFeatures(beam.PTransform):
    """Map the output of `CountTerms` to one `(group, FeatureSelection)` per group, for a side input."""

    store: ResultStore
    options: FeatureOptions
    feature_paths: tuple[str, ...] = ()  # the `features` table whose salient features are frozen

    def expand(self, terms: beam.PCollection) -> beam.PCollection:
        return terms | beam.FlatMap(_select_features, self.store, self.options, self.feature_paths)


@dataclass
class RankFeatures(beam.PTransform):
    """Map the output of `CountTerms` to one table with `phi`, `rank`, `salient` and `aliases`."""

    store: ResultStore
    options: FeatureOptions
    selections: beam.PCollection
    feature_counts: beam.PCollection  # the second output of `MapTriplets`

    def expand(self, terms: beam.PCollection) -> beam.PCollection:
        counts = None
        if self.options.group_terms:
            counts = beam.pvalue.AsSingleton(self.feature_counts | SumByKey(self.store, FEATURE_KEY))
        return terms | beam.Map(_rank_features, beam.pvalue.AsDict(self.selections), counts)


class ListCandidates(beam.PTransform):
    """Map the output of `SelectFeatures` to the features that `--rediscover` would add."""

    def expand(self, selections: beam.PCollection) -> beam.PCollection:
        return selections | beam.FlatMapTuple(_list_candidates)


def _count_shard_terms(shard: Shard, options: FeatureOptions) -> pa.Table:
    if options.group_terms:
        return count_terms(shard.read_reviews("group", "nouns", "triplets").filter(~pc.field("copy")))
    return count_nouns(shard.read_reviews("group", "nouns").filter(~pc.field("copy")))


def _select_features(
    terms: pa.Table, store: ResultStore, options: FeatureOptions, feature_paths: tuple[str, ...]
) -> Iterator[tuple[str, FeatureSelection]]:
    return select_features(terms, options, list_salient_features(map(store.read_table, feature_paths)))


def _rank_features(
    terms: pa.Table, selections: Mapping[str, FeatureSelection], feature_counts: pa.Table | None
) -> pa.Table:
    return rank_features(terms, {group: selections[group].features for group in selections}, feature_counts)


def _list_candidates(group: str, selection: FeatureSelection) -> list[dict[str, str]]:
    return [{"group": group, "feature": feature} for feature in selection.candidates]
