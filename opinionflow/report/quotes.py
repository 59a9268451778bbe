"""Select the pool of quotes from which the page picks those that pass its filters."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from opinionflow.report.encoding import Integers, encode_dictionary
from opinionflow.report.excerpts import extract_excerpt
from opinionflow.report.opinions import SPAN_COLUMNS, OpinionRows
from opinionflow.report.postings import combine_keys, rank_by_frequency, rank_within_groups
from opinionflow.report.selection import ReviewSelection, read_texts
from opinionflow.results.reader import Results

_MAX_SCORE = 31
_MAX_TERM_DISTANCE, _MAX_CONTEXT_DISTANCE = 30, 80  # characters from the opinion
# Relative numbers of quotes.
_GROUP_WEIGHT, _HEADLINE_WEIGHT, _PRAISE_WEIGHT = 4, 5, 0.4
_HEADLINES_PER_SEGMENT = 7


class Quotes(NamedTuple):
    """Quotes in order of priority, so that any prefix is a usable pool."""

    columns: dict[str, Integers]  # indices as in `OpinionRows`, `score`, and `sign` from 0 to 2
    excerpts: list[list[str]]


def select_quotes(
    results: Results, selection: ReviewSelection, opinions: OpinionRows, max_quotes: int
) -> Quotes:
    """Select at most `max_quotes` triplets to quote, by theme or feature, group and segment."""
    triplets, reviews = opinions.triplets, opinions.get_column("review")
    signs = np.sign(triplets["polarity"].to_numpy()).astype(np.int32) + 1
    themes, features = opinions.get_column("theme"), opinions.get_column("salient_feature")
    # A quote illustrates its theme or, failing that, one side of its feature.
    feature_keys = combine_keys(features, signs)
    subjects = np.where(themes > 0, themes + feature_keys.max(initial=0), feature_keys)
    scores = _score_typicality(selection, opinions, combine_keys(opinions.get_column("group"), subjects))
    rows = np.flatnonzero((themes > 0) | (features > 0))
    starts = opinions.get_column("opinion_start")
    rows = rows[np.argsort(combine_keys(_MAX_SCORE - scores[rows], _shuffle(reviews[rows]), starts[rows]))]

    segments, ratings = (
        encode_dictionary(column)[1][reviews[rows]]
        for column in (selection.reviews["segment"], pc.round(selection.reviews["rating"]))
    )
    group_lists = combine_keys(opinions.get_column("group")[rows], subjects[rows])
    segment_lists, is_praise = combine_keys(group_lists, segments), signs[rows] > 1
    priorities = _compute_priorities(segment_lists, ratings)
    complaints = np.flatnonzero(~is_praise & (themes[rows] > 0 if themes.any() else True))
    complaints = complaints[np.argsort(priorities[complaints], kind="stable")]
    priorities[_select_headlines(complaints, segment_lists, segments)] /= _HEADLINE_WEIGHT
    priorities = np.minimum(priorities, _compute_priorities(group_lists, ratings) / _GROUP_WEIGHT)
    priorities[is_praise] /= _PRAISE_WEIGHT
    rows = rows[np.argsort(priorities, kind="stable")[:max_quotes]]

    names = ("review", "theme", "salient_feature", "term_feature")
    columns = {name: opinions.get_column(name)[rows] for name in names}
    excerpts = _extract_excerpts(results, selection, triplets.select(["review", *SPAN_COLUMNS]).take(rows))
    return Quotes(columns | {"sign": signs[rows], "score": scores[rows]}, excerpts)


def _shuffle(reviews: Integers) -> Integers:
    """Map review indices to distinct pseudo-random ones, so that ties favour no entity."""
    return np.random.default_rng(0).permutation(reviews.max(initial=0) + 1)[reviews]


def _score_typicality(selection: ReviewSelection, opinions: OpinionRows, lists: Integers) -> Integers:
    """Score each triplet from 0 to `_MAX_SCORE`: a common wording counts most, then clarity and recency."""
    themes, pairs = opinions.get_column("theme"), opinions.get_column("pair")
    wordings = np.where(themes > 0, opinions.get_column("wording"), pairs)
    ranks, counts = rank_by_frequency(lists, wordings)
    centralities = np.where(wordings > 0, np.minimum(counts / 3, 1) / (1 + np.log1p(ranks) / 3), 0)
    centralities[opinions.get_column("names_theme")] = 1.15
    dates = pc.fill_null(selection.reviews["date"].cast(pa.int32()), np.iinfo(np.int32).min)
    recencies = pc.rank(dates, tiebreaker="min").to_numpy()[opinions.get_column("review")] / len(dates)
    distances = pc.abs(pc.subtract(opinions.triplets["feature_start"], opinions.triplets["opinion_start"]))
    has_near_term = pc.fill_null(pc.less_equal(distances, _MAX_TERM_DISTANCE), False).to_numpy()
    clarities = (has_near_term + 2 * ~_find_mixed_contexts(opinions)) / 3
    return np.round(_MAX_SCORE * (0.5 * centralities + 0.25 * clarities + 0.17 * recencies)).astype(np.int32)


def _find_mixed_contexts(opinions: OpinionRows) -> NDArray[np.bool_]:
    """Return whether each triplet is next to one of the opposite sign, which would blur its quote."""
    reviews, starts, polarities = map(opinions.get_column, ("review", "opinion_start", "polarity"))
    order = np.argsort(combine_keys(reviews, starts, (polarities > 0).astype(np.int8)))
    is_near = (np.diff(reviews[order]) == 0) & (np.diff(starts[order]) <= _MAX_CONTEXT_DISTANCE)
    boundaries = np.flatnonzero(is_near & np.diff(polarities[order] > 0))
    is_mixed = np.zeros(len(order), bool)
    is_mixed[order[boundaries]] = is_mixed[order[boundaries + 1]] = True
    return is_mixed


def _compute_priorities(lists: Integers, ratings: Integers) -> NDArray[np.float64]:
    """Return a priority for each row, lowest first, given rows in order of preference.

    Below any threshold, a list has rows in proportion to the square root of its size, and they are a sample
    stratified by rating, so they rate as the list does.
    """
    _, list_sizes = rank_within_groups(lists)
    ranks, stratum_sizes = rank_within_groups(combine_keys(lists, ratings))
    return (ranks + 0.5) / stratum_sizes * np.sqrt(list_sizes)


def _select_headlines(rows: Integers, lists: Integers, segments: Integers) -> Integers:
    """Select the first of `rows` in each of a segment's first lists, so that a small segment has quotes."""
    first_rows = rows[rank_within_groups(lists[rows])[0] == 0]
    return first_rows[rank_within_groups(segments[first_rows])[0] < _HEADLINES_PER_SEGMENT]


def _extract_excerpts(results: Results, selection: ReviewSelection, triplets: pa.Table) -> list[list[str]]:
    texts = read_texts(results, selection.reviews.take(pc.unique(triplets["review"])))
    return [
        extract_excerpt(texts[review], (start, end), None if term_start is None else (term_start, term_end))
        for review, start, end, term_start, term_end in zip(*triplets.to_pydict().values(), strict=True)
    ]
