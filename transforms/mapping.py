"""Map triplets to salient features, and store the term mapping for later appends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import apache_beam as beam
import numpy as np
import pyarrow as pa

from opinionflow.columnar import with_columns
from opinionflow.mining.discovery.selection import FeatureOptions
from opinionflow.mining.discovery.term_counts import count_features
from opinionflow.mining.mapping.frozen_features import build_term_mapping, deduplicate_terms
from opinionflow.mining.mapping.tables import FeatureSelection, map_nouns, map_triplets
from opinionflow.results.state import read_state, write_state
from opinionflow.results.store import ResultStore
from opinionflow.transforms.deduplication import Shard
from opinionflow.transforms.shuffle.partition import Shuffle

_COUNTS_TAG = "feature_counts"


@dataclass
class MapTriplets(beam.PTransform):
    """Map each `Shard` to two outputs: the table of `map_triplets`, and that of `count_features`."""

    options: FeatureOptions
    selections: beam.PCollection  # `(group, FeatureSelection)`, joined as a side input
    term_paths: tuple[str, ...] = ()  # the frozen term mapping

    @beam.typehints.no_annotations  # Beam has no type hint for multiple outputs
    def expand(self, shards: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        map_shard = beam.FlatMap(
            _map_shard, beam.pvalue.AsDict(self.selections), self.options, self.term_paths
        )
        outputs = shards | map_shard.with_outputs(_COUNTS_TAG, main="triplets")
        return outputs.triplets, outputs[_COUNTS_TAG]


@dataclass
class WriteTermMapping(beam.PTransform):
    """Write the `terms` state table from tables of mapped triplets, and output its paths."""

    store: ResultStore
    partition_count: int

    def expand(self, triplets: beam.PCollection) -> beam.PCollection:
        return (
            triplets
            | beam.Map(build_term_mapping)
            | Shuffle(self.store, ["term"], self.partition_count)
            | beam.Map(_write_terms, self.store)
        )


@beam.typehints.no_annotations
def _map_shard(
    shard: Shard,
    selections: Mapping[str, FeatureSelection],
    options: FeatureOptions,
    term_paths: tuple[str, ...],
) -> Iterator[pa.Table | beam.TaggedOutput]:
    def get_selection(group: str) -> FeatureSelection:
        return selections.get(group) or FeatureSelection(options.get_listed_features(group))

    reviews = shard.read_reviews("group", "date", "rating", "rating_scale", "triplets", "nouns")
    reviews = with_columns(reviews, review_index=np.arange(len(reviews)))
    frozen_terms = read_state(shard.store, "terms", term_paths) if term_paths else None
    triplets = map_triplets(reviews.drop_columns("nouns"), get_selection, frozen_terms)
    yield triplets.drop_columns("review_index")
    if options.group_terms:
        counts = count_features(reviews, triplets, partial(map_nouns, get_selection=get_selection))
        yield beam.TaggedOutput(_COUNTS_TAG, counts)


def _write_terms(terms: pa.Table, store: ResultStore) -> str:
    return write_state(store, "terms", deduplicate_terms(terms))
