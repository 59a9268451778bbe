"""Build the posting lists of themes, topics and pairs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import with_columns
from opinionflow.keys import PAIR_KEY
from opinionflow.mining.mapping.triplets import OVERALL_TOPIC
from opinionflow.mining.themes.keys import PRAISE
from opinionflow.report.encoding import JsonObject
from opinionflow.report.opinions import OpinionRows
from opinionflow.report.postings import Postings, build_postings, combine_keys, rank_by_frequency
from opinionflow.report.selection import ReviewSelection
from opinionflow.results.reader import Results

_MAX_WORDINGS = 10  # per theme

ThemeRows = dict[tuple[int, int], JsonObject]


def read_themes(
    results: Results, selection: ReviewSelection, opinions: OpinionRows, max_praise_themes: int
) -> ThemeRows:
    """Return the rows of `themes` that the report includes, by group index and index in `opinions.themes`."""
    group_indices = {name: index for index, name in enumerate(selection.groups)}
    theme_indices = {name: index for index, name in enumerate(opinions.themes)}
    themes = results.table("themes", ["group", "theme", "kind", "rank", "feature", "topic"])
    return {
        (group_indices[row.get("group") or ""], theme_indices[row["theme"]]): row
        for row in themes.to_pylist()
        if (row.get("group") or "") in group_indices
        and row["theme"] in theme_indices
        and (row["kind"] != PRAISE or row["rank"] <= max_praise_themes)
    }


def retain_themes(opinions: OpinionRows, themes: ThemeRows) -> OpinionRows:
    """Set `theme` to 0 in the triplets whose theme is not in `themes`."""
    theme_count, theme_indices = len(opinions.themes), opinions.get_column("theme")
    keys = opinions.get_column("group").astype(np.int64) * theme_count + theme_indices
    is_retained = np.isin(keys, [group * theme_count + theme for group, theme in themes])
    return opinions._replace(triplets=with_columns(opinions.triplets, theme=theme_indices * is_retained))


def build_theme_postings(opinions: OpinionRows, themes: ThemeRows) -> Postings:
    """List the reviews of each theme. `wording` indexes the list's `wordings`, unless it is a rarer one."""
    has_theme = opinions.get_column("theme") > 0
    groups, theme_indices, wordings, reviews = (
        opinions.get_column(name)[has_theme] for name in ("group", "theme", "wording", "review")
    )
    ranks, _ = rank_by_frequency(combine_keys(groups, theme_indices), wordings)
    keys = {"group": groups, "theme": theme_indices}
    postings = build_postings(keys, reviews, wording=np.minimum(ranks, _MAX_WORDINGS))
    frequent = pa.table(keys | {"rank": ranks, "wording": wordings}).filter(ranks < _MAX_WORDINGS)
    wordings_by_theme: dict[tuple[int, int], list[str | None]] = {}
    for row in frequent.group_by(frequent.column_names).aggregate([]).sort_by("rank").to_pylist():
        wordings_by_theme.setdefault((row["group"], row["theme"]), []).append(
            opinions.wordings[row["wording"]]
        )
    for attributes in postings.lists:
        key = attributes["group"], attributes["theme"]
        attributes |= {name: themes[key][name] for name in ("kind", "feature", "topic")}
        attributes |= {"name": themes[key]["theme"], "wordings": wordings_by_theme[key]}
    return postings


def build_topic_postings(opinions: OpinionRows) -> Postings:
    """List the reviews with a complaint per topic (`feature` 0) and per feature, or with overall praise."""
    rows = opinions.expand_features("group", "topic", "polarity", "review").filter(pc.field("topic") > 0)
    overall_index = opinions.topics.index(OVERALL_TOPIC) if OVERALL_TOPIC in opinions.topics else 0
    is_complaint = pc.field("polarity") < 0
    totals = rows.filter(is_complaint | ((pc.field("polarity") > 0) & (pc.field("topic") == overall_index)))
    rows = pa.concat_tables(
        [
            with_columns(totals, feature=pc.multiply(totals["feature"], pa.scalar(0, pa.int32()))),
            rows.filter(is_complaint & (pc.field("feature") > 0)),
        ]
    )
    keys = {name: rows[name].to_numpy() for name in ("group", "feature", "topic")}
    keys["is_complaint"] = (rows["polarity"].to_numpy() < 0).astype(np.int8)
    return build_postings(keys, rows["review"].to_numpy())


def build_pair_postings(opinions: OpinionRows, max_pairs: int) -> Postings:
    """List the reviews of the `max_pairs` most frequent pairs of each feature and sign.

    Selection is by frequency, so that one opinion in a high-authority review cannot displace a common one.
    A list has its pair's rank by reliability, because reliabilities are too close to 0 to be readable.
    """
    rows = opinions.expand_features("group", "pair", "polarity", "review")
    rows = rows.filter((pc.field("pair") > 0) & (pc.field("feature") > 0) & (pc.field("polarity") != 0))
    keys = {name: rows[name].to_numpy() for name in ("group", "feature")}
    keys["is_complaint"] = (rows["polarity"].to_numpy() < 0).astype(np.int8)
    ranks, _ = rank_by_frequency(combine_keys(*keys.values()), rows["pair"].to_numpy())
    is_frequent = ranks < max_pairs
    keys = {name: column[is_frequent] for name, column in (keys | {"pair": rows["pair"].to_numpy()}).items()}
    postings = build_postings(keys, rows["review"].to_numpy()[is_frequent])
    reliability_ranks = pc.rank(pc.round(opinions.pairs["reliability"], 12), "descending", tiebreaker="min")
    pairs = with_columns(opinions.pairs.select(PAIR_KEY), reliability_rank=reliability_ranks)
    pair_indices = pa.array([attributes.pop("pair") - 1 for attributes in postings.lists], pa.int64())
    for attributes, pair in zip(postings.lists, pairs.take(pair_indices).to_pylist(), strict=True):
        attributes |= {"term": pair.pop("feature"), **pair}
    return postings
