"""Compute mapped triplets, feature polarities and their summaries."""

from dataclasses import dataclass

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.aggregation.summaries import (
    SUMMARY_KEY,
    compute_votes,
    count_votes,
    join_polarity_summary,
    summarise_entities,
    summarise_months,
    summarise_topics,
)
from opinionflow.mining.discovery.term_counts import FEATURE_KEY
from opinionflow.mining.mapping.tables import add_term_feature_rows
from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.combine import SumByKey
from opinionflow.transforms.shuffle.partition import Shuffle


class ComputeFeaturePolarities(beam.PTransform):
    """Map tables of mapped triplets to rows of `polarities`, plus `copy`, `group` and `date`."""

    def expand(self, triplets: beam.PCollection) -> beam.PCollection:
        return (
            triplets
            | beam.Map(add_term_feature_rows)
            | beam.Map(compute_votes, [*REVIEW_KEY, "copy", "group", "date"])
        )


@dataclass
class SummariseEntities(beam.PTransform):
    """Map tables of polarities to two outputs: rows of `summary` and rows of `trends`."""

    store: ResultStore
    partition_count: int

    @beam.typehints.no_annotations  # Beam has no type hint for multiple outputs
    def expand(self, polarities: beam.PCollection) -> tuple[beam.PCollection, beam.PCollection]:
        partitions = (
            polarities
            | beam.Map(lambda table: table.drop_columns(["review_id", "copy", "opinions"]))
            | Shuffle(self.store, ["entity", "feature"], self.partition_count)
        )
        return partitions | beam.Map(summarise_entities), partitions | beam.Map(summarise_months)


@dataclass
class SummariseTopics(beam.PTransform):
    """Map tables of triplets to rows of `topic_summary`."""

    store: ResultStore
    partition_count: int

    def expand(self, triplets: beam.PCollection) -> beam.PCollection:
        return (
            triplets
            | beam.Map(_count_topic_votes)
            | Shuffle(self.store, ["entity"], self.partition_count)
            | beam.Map(summarise_topics)
        )


@dataclass
class SummariseFeatures(beam.PTransform):
    """Reduce tables of polarities to the `features` table: `ranking` with polarities over all entities."""

    store: ResultStore
    ranking: beam.PCollection

    def expand(self, polarities: beam.PCollection) -> beam.PCollection:
        votes = polarities | beam.Map(_count_votes_without_copies) | SumByKey(self.store, FEATURE_KEY)
        return self.ranking | beam.Map(join_polarity_summary, beam.pvalue.AsSingleton(votes))


def _count_topic_votes(triplets: pa.Table) -> pa.Table:
    return count_votes(compute_votes(triplets, [*REVIEW_KEY, "group"], "topic"), SUMMARY_KEY)


def _count_votes_without_copies(polarities: pa.Table) -> pa.Table:
    return count_votes(polarities.filter(~pc.field("copy")), FEATURE_KEY)
