"""Read triplets with integer keys, because joining and grouping millions of strings is slow."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import with_columns
from opinionflow.keys import PAIR_KEY
from opinionflow.mining.mapping.tables import add_term_feature_rows
from opinionflow.mining.pros_cons import FIELD_POLARITY
from opinionflow.report.encoding import Integers, encode_dictionary
from opinionflow.report.selection import ReviewSelection, read_indexed_batches
from opinionflow.results.reader import Results

SPAN_COLUMNS = ["opinion_start", "opinion_end", "feature_start", "feature_end"]
_STRING_COLUMNS = ["salient_feature", "term_feature", "topic", "theme"]


class OpinionRows(NamedTuple):
    """The non-neutral triplets and the requests of the selected reviews, and the names that they index.

    Attributes:
        triplets: `review`, `group`, `polarity`, `SPAN_COLUMNS`, `names_theme` (whether its words are the name
            of its theme), and these indices, which are 0 for none:
            `salient_feature` and `term_feature` into `features`, `topic` into `topics`, `theme` into
            `themes`, `wording` into `wordings`, and `pair`, which is a row of `pairs` counted from 1.
    """

    triplets: pa.Table
    features: list[str | None]
    topics: list[str | None]
    themes: list[str | None]
    wordings: list[str | None]
    pairs: pa.Table

    def get_column(self, name: str) -> Integers:
        """Return a column of `triplets` that has no nulls."""
        return self.triplets[name].to_numpy()

    def expand_features(self, *columns: str) -> pa.Table:
        """Return `columns` and `feature` for each feature that a triplet counts for, or 0 if none."""
        salient_features, term_features = map(self.get_column, ("salient_feature", "term_feature"))
        rows = with_columns(
            self.triplets.select(columns),
            salient_feature=salient_features,
            term_feature=pa.array(term_features, mask=(term_features == 0) | (salient_features == 0)),
        )
        return add_term_feature_rows(rows).rename_columns({"salient_feature": "feature"})


def read_opinions(results: Results, selection: ReviewSelection) -> OpinionRows:
    """Read the triplets of the selected reviews."""
    pairs = results.table("pairs", [*PAIR_KEY, "reliability"])
    pairs = pairs.sort_by([(name, "ascending") for name in PAIR_KEY])
    columns = [*PAIR_KEY, *_STRING_COLUMNS, "phrase", "request", "polarity", "rule", *SPAN_COLUMNS]
    batches = read_indexed_batches(results, "triplets", columns, selection.selected_reviews)
    triplets = pa.concat_tables(_reduce_triplets(batch, pairs) for batch in batches)
    feature_chunks = triplets["salient_feature"].chunks + triplets["term_feature"].chunks
    features, feature_indices = encode_dictionary(pa.chunked_array(feature_chunks, pa.string()))
    (topics, topic_indices), (themes, theme_indices), (wordings, wording_indices) = (
        encode_dictionary(triplets[name]) for name in ("topic", "theme", "wording")
    )
    triplets = with_columns(
        triplets,
        group=selection.reviews["group"].take(triplets["review"]),
        salient_feature=feature_indices[: len(triplets)],
        term_feature=feature_indices[len(triplets) :],
        topic=topic_indices,
        theme=theme_indices,
        wording=wording_indices,
    )
    return OpinionRows(triplets.combine_chunks(), features, topics, themes, wordings, pairs)


def _reduce_triplets(triplets: pa.Table, pairs: pa.Table) -> pa.Table:
    is_from_pros_cons = pc.is_in(triplets["rule"], pa.array(list(FIELD_POLARITY)))
    has_pair = pc.and_not(pc.is_valid(triplets["feature_start"]), is_from_pros_cons)
    terms, phrases, themes = (triplets[name] for name in ("feature", "phrase", "theme"))
    full_wordings = pc.coalesce(pc.binary_join_element_wise(terms, phrases, ": "), phrases)
    # "Please add" and "no" say nothing without their term.
    needs_term = pc.or_kleene(triplets["request"], pc.equal(phrases, "no"))
    wordings = pc.if_else(pc.fill_null(needs_term, False), full_wordings, phrases)
    return with_columns(
        triplets.select(["review", "polarity", *_STRING_COLUMNS, *SPAN_COLUMNS]),
        pair=pc.fill_null(pc.if_else(has_pair, pc.add(_find_pair_indices(triplets, pairs), 1), None), 0),
        wording=pc.if_else(pc.is_valid(themes), wordings, None),
        names_theme=pc.fill_null(pc.equal(full_wordings, themes), False),
    ).filter((pc.field("polarity") != 0) | pc.field("theme").is_valid())


def _find_pair_indices(triplets: pa.Table, pairs: pa.Table) -> pa.ChunkedArray:
    """Return each triplet's row index in `pairs`, matching on a mixed-radix encoding of the pair key."""
    codes = [pa.array(np.zeros(len(table), np.int64)) for table in (triplets, pairs)]
    for name in PAIR_KEY:
        values = pc.unique(pairs[name])
        codes = [
            pc.add(pc.multiply(code, len(values)), pc.index_in(table[name], values))
            for code, table in zip(codes, (triplets, pairs), strict=True)
        ]
    return pc.index_in(*codes)
