"""Compute the additive statistics of terms and features over a batch of reviews.

`phi` is the paper's name for a term's augmented frequency, summed over reviews. `opined` is the number of
reviews in which the term is the target of an opinion.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, explode_column, with_columns
from opinionflow.mining.mapping.tables import add_term_feature_rows
from opinionflow.mining.mapping.triplets import OVERRIDING_TOPICS

FEATURE_KEY = ("group", "feature")
# A row with a null `topic` has a term's `phi`, `reviews` and `opined`. Any other has its opinion counts.
TERM_KEY = (*FEATURE_KEY, "topic")
_TERM_SCHEMA = pa.schema(
    dict.fromkeys(TERM_KEY, pa.string())
    | {"phi": pa.float64()}
    | dict.fromkeys(("reviews", "opined", "positive", "negative"), pa.int64())
)


def count_nouns(reviews: pa.Table) -> pa.Table:
    """Sum the statistics of single nouns by `TERM_KEY`, over a table with `group` and `nouns`."""
    return _combine_term_rows(_sum_mentions(explode_column(reviews.select(["group", "nouns"]), "nouns")))


def count_terms(reviews: pa.Table) -> pa.Table:
    """Sum the statistics of nouns and phrases by `TERM_KEY`.

    Args:
        reviews: A table with `group`, `nouns` and `triplets`. A phrase is the feature of a triplet.
            An opinion of an overriding topic also mentions that topic.
    """
    reviews = with_columns(reviews, review_index=np.arange(len(reviews)))
    triplets = explode_column(reviews.select(["group", "review_index", "triplets"]), "triplets")
    triplets = triplets.select(["group", "review_index", "feature", "topic", "polarity"])
    opinions = triplets.filter(pc.field("polarity") != 0)
    topic_opinions = opinions.filter(pc.field("topic").isin(OVERRIDING_TOPICS))
    topic_opinions = with_columns(topic_opinions, feature=topic_opinions["topic"])
    opinions = opinions.filter(pc.field("feature").is_valid())
    nouns = explode_column(reviews.select(["group", "review_index", "nouns"]), "nouns")
    mentions = _merge_mentions(nouns, pa.concat_tables([opinions, topic_opinions]), len(reviews))
    polarities = opinions["polarity"].to_numpy()
    signs = with_columns(
        opinions, topic=opinions["topic"].fill_null(""), positive=polarities > 0, negative=polarities < 0
    )
    opinion_counts = aggregate_by_key(
        signs, TERM_KEY, positive=("positive", "sum"), negative=("negative", "sum")
    )
    return _combine_term_rows(_sum_mentions(mentions), opinion_counts)


def count_features(
    reviews: pa.Table, triplets: pa.Table, map_nouns: Callable[[pa.Table], pa.Array]
) -> pa.Table:
    """Sum `phi`, `reviews` and `opined` by `FEATURE_KEY`, counting a review once for all terms of a feature.

    Args:
        reviews: A table with `group`, `review_index`, `copy` and `nouns`. Copies are not counted.
        triplets: The output of `map_triplets` for `reviews`.
        map_nouns: Returns the salient feature of each row of a table with `group` and `feature`.
    """
    is_counted = ~pc.field("copy")
    nouns = explode_column(reviews.select(["group", "review_index", "copy", "nouns"]), "nouns").filter(
        is_counted
    )
    opinions = add_term_feature_rows(
        triplets.select(["group", "review_index", "copy", "polarity", "salient_feature", "term_feature"])
    )
    opinions = opinions.filter(is_counted & (pc.field("polarity") != 0)).rename_columns(
        {"salient_feature": "feature"}
    )
    return _sum_mentions(
        _merge_mentions(with_columns(nouns, feature=map_nouns(nouns)), opinions, len(reviews))
    )


def _merge_mentions(nouns: pa.Table, opinions: pa.Table, review_count: int) -> pa.Table:
    """Return `phi` and `opined` for each review and non-null `feature`.

    The frequencies of a feature's nouns are summed. Without a noun, it uses the review's rarest noun.
    """
    min_phi = np.ones(review_count)
    np.minimum.at(min_phi, nouns["review_index"].to_numpy(), nouns["phi"].to_numpy())
    key_columns = ["group", "review_index", "feature"]
    rows = pa.concat_tables(
        with_columns(table.select(key_columns), frequency=frequencies, opined=np.full(len(table), is_opinion))
        for table, frequencies, is_opinion in (
            (nouns, nouns["phi"].to_numpy() - 0.5, False),
            (opinions, np.zeros(len(opinions)), True),
        )
    ).filter(pc.field("feature").is_valid())
    mentions = aggregate_by_key(rows, key_columns, frequency=("frequency", "sum"), opined=("opined", "any"))
    phi = (0.5 + mentions["frequency"].to_numpy()).clip(min_phi[mentions["review_index"].to_numpy()], 1)
    return with_columns(mentions, phi=phi)


def _sum_mentions(mentions: pa.Table) -> pa.Table:
    mentions = with_columns(mentions, opined=mentions["opined"].cast(pa.int64()))
    return aggregate_by_key(
        mentions, FEATURE_KEY, phi=("phi", "sum"), reviews=("phi", "count"), opined=("opined", "sum")
    )


def _combine_term_rows(*tables: pa.Table) -> pa.Table:
    """Concatenate `tables` in `_TERM_SCHEMA`, with zero for each missing statistic."""
    casts = (table.cast(pa.schema(map(_TERM_SCHEMA.field, table.column_names))) for table in tables)
    rows = pa.concat_tables([_TERM_SCHEMA.empty_table(), *casts], promote_options="default")
    return with_columns(
        rows, **{name: rows[name].fill_null(0) for name in _TERM_SCHEMA.names[len(TERM_KEY) :]}
    )
