"""Build the posting lists of features, whose entries are votes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, with_columns
from opinionflow.mining.aggregation.summaries import count_votes
from opinionflow.mining.mapping.triplets import OVERALL_TOPIC
from opinionflow.mining.word_sets import parse_word_set
from opinionflow.report.encoding import JsonObject, encode_dictionary
from opinionflow.report.opinions import OpinionRows
from opinionflow.report.postings import Postings, build_postings
from opinionflow.report.selection import ReviewSelection, read_indexed_batches
from opinionflow.results.reader import Results

# A name of the entity as a whole attracts bare verdicts, and is frequent or one of `_ENTITY_NOUNS`.
_MIN_OVERALL_SHARE = 0.35  # of the feature's opinions
_MIN_OPINION_SHARE = 0.03  # of the group's opinions
_ENTITY_NOUNS = parse_word_set("app company experience hotel item place product purchase restaurant")


def read_votes(results: Results, selection: ReviewSelection, features: list[str | None]) -> pa.Table:
    """Read the `polarities` of all reviews of `selection` on `features`, with `feature` as an index."""
    columns = ["feature", "polarity", "complaint", "praise"]
    votes = pa.concat_tables(read_indexed_batches(results, "polarities", columns, selection.reviews))
    return with_columns(
        votes,
        feature=pc.index_in(votes["feature"], pa.array(features, pa.string())),
        group=selection.reviews["group"].take(votes["review"]),
        # Results of earlier releases lack these flags.
        complaint=pc.coalesce(votes["complaint"], pc.less(votes["polarity"], 0)),
        praise=pc.coalesce(votes["praise"], pc.greater(votes["polarity"], 0)),
    ).filter(pc.field("feature").is_valid())


def build_vote_postings(votes: pa.Table, decimals: int) -> tuple[Postings, list[float | None]]:
    """List the votes on each feature, rounded to `decimals` but never to 0.

    Returns:
        The lists, and the values that their `polarity` indexes. `flags` is `complaint + 2 * praise`.
    """
    values = votes["polarity"].to_numpy()
    rounded = np.sign(values) * np.maximum(np.abs(values).round(decimals), 10.0**-decimals) + 0.0
    polarities, polarity_indices = encode_dictionary(pa.array(rounded))
    flags = votes["complaint"].to_numpy() + 2 * votes["praise"].to_numpy()
    keys = {name: votes[name].to_numpy() for name in ("group", "feature")}
    return build_postings(
        keys, votes["review"].to_numpy(), polarity=polarity_indices, flags=flags
    ), polarities


def sum_unselected_votes(votes: pa.Table, selection: ReviewSelection) -> list[JsonObject]:
    """Return `count_votes`, by group and feature, over the entities that `--entity` excludes."""
    reviews = selection.reviews.select(["is_selected", "copy"]).take(votes["review"])
    is_peer = pc.invert(pc.or_(reviews["is_selected"], reviews["copy"]))
    totals = count_votes(votes.filter(is_peer), ["group", "feature"])
    return totals.sort_by([("group", "ascending"), ("feature", "ascending")]).to_pylist()


def find_entity_features(opinions: OpinionRows) -> set[tuple[int, int]]:
    """Return the group and feature indices of the features that name the entity, such as "hotel"."""
    rows = opinions.triplets.select(["group", "salient_feature", "topic"])
    has_topics = OVERALL_TOPIC in opinions.topics
    is_overall = pc.equal(rows["topic"], opinions.topics.index(OVERALL_TOPIC) if has_topics else -1)
    counts = aggregate_by_key(
        with_columns(rows, is_overall=is_overall),
        ["group", "salient_feature"],
        opinion_count=("is_overall", "count"),
        overall_share=("is_overall", "mean"),
    )
    group_counts = np.bincount(rows["group"].to_numpy())

    def is_entity_feature(row: JsonObject) -> bool:
        is_entity_noun = opinions.features[row["salient_feature"]] in _ENTITY_NOUNS
        if not has_topics:
            return is_entity_noun
        is_frequent = row["opinion_count"] >= _MIN_OPINION_SHARE * group_counts[row["group"]]
        return row["overall_share"] >= _MIN_OVERALL_SHARE and (is_entity_noun or is_frequent)

    return {(row["group"], row["salient_feature"]) for row in counts.to_pylist() if is_entity_feature(row)}
