"""Build the data that the page embeds. The page computes every figure from its rows."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.mining.aggregation.summaries import count_votes, summarise_votes
from opinionflow.report.encoding import Integers, JsonObject, encode_dictionary
from opinionflow.report.exclusions import list_exclusions
from opinionflow.report.limits import ReportLimits
from opinionflow.report.opinions import read_opinions
from opinionflow.report.quotes import Quotes, select_quotes
from opinionflow.report.selection import ReviewSelection
from opinionflow.report.themes import (
    build_pair_postings,
    build_theme_postings,
    build_topic_postings,
    read_themes,
    retain_themes,
)
from opinionflow.report.versions import build_version_key
from opinionflow.report.votes import (
    build_vote_postings,
    find_entity_features,
    read_votes,
    sum_unselected_votes,
)
from opinionflow.results.reader import Results


class ReportContent(NamedTuple):
    """The data of one page."""

    metadata: JsonObject  # includes the values that the columns index, and the attributes of posting lists
    columns: dict[str, Integers]  # by "table.column"
    quotes: Quotes
    preview: JsonObject  # the figures for a viewer that runs no scripts


def build_content(results: Results, selection: ReviewSelection, limits: ReportLimits) -> ReportContent:
    """Build the page's data for the reviews in `selection`, within `limits`."""
    reviews, options, manifest = selection.selected_reviews, selection.options, results.typed_manifest
    opinions = read_opinions(results, selection)
    themes = read_themes(results, selection, opinions, limits.max_praise_themes)
    opinions = retain_themes(opinions, themes)
    all_votes = read_votes(results, selection, opinions.features)
    votes = all_votes.filter(pc.field("review") < len(reviews))
    vote_postings, polarities = build_vote_postings(votes, limits.polarity_decimals)
    entity_features = find_entity_features(opinions)
    for attributes in vote_postings.lists:
        attributes["names_entity"] = (attributes["group"], attributes["feature"]) in entity_features
    postings = {
        "features": vote_postings,
        "themes": build_theme_postings(opinions, themes),
        "topics": build_topic_postings(opinions),
        "pairs": build_pair_postings(opinions, limits.max_pairs),
    }
    dictionaries, columns = _encode_reviews(reviews)
    columns |= {
        f"{table}.{name}": column for table in postings for name, column in postings[table].columns.items()
    }
    entities, groups = pc.unique(reviews["entity"]), _list_groups(selection)
    metadata = {
        "title": entities[0].as_py() if len(entities) == 1 else "",
        "created": manifest.created_at[:10],
        "segment_column": options.segment_column,
        "rating_scale": selection.rating_scale,
        "groups": groups,
        "values": dictionaries
        | {"feature": opinions.features, "topic": opinions.topics, "polarity": polarities},
        "lists": {table: postings[table].lists for table in postings},
        "unselected_votes": sum_unselected_votes(all_votes, selection),
        "exclusions": list(list_exclusions(manifest, selection, opinions).items()),
    }
    quotes = select_quotes(results, selection, opinions, limits.max_quotes)
    return ReportContent(
        metadata, columns, quotes, _build_preview(reviews, votes, groups[0], opinions.features)
    )


def _encode_reviews(reviews: pa.Table) -> tuple[JsonObject, dict[str, Integers]]:
    """Return the distinct values of each column of `reviews` that the page needs, and the rows' indices."""
    values = {name: reviews[name] for name in ("segment", "rating", "omission")}
    values["day"] = reviews["date"].cast(pa.int32())
    dictionaries, columns = {}, {name: reviews[name].to_numpy() for name in ("group", "is_counted")}
    for name, column in values.items():
        dictionaries[name], columns[name] = encode_dictionary(column)
    versions = sorted(filter(None, pc.unique(reviews["version"]).to_pylist()), key=build_version_key)
    dictionaries["version"] = [None, *versions]
    version_indices = pc.index_in(reviews["version"], pa.array(versions, pa.string()))
    columns["version"] = np.asarray(pc.fill_null(version_indices, -1)) + 1
    return dictionaries, {f"reviews.{name}": column for name, column in columns.items()}


def _list_groups(selection: ReviewSelection) -> list[JsonObject]:
    """List the groups of the selected records, the largest first."""
    counts = np.bincount(selection.selected_reviews["group"].to_numpy())
    indices = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return [{"index": index, "name": selection.groups[index]} for index in indices.tolist()]


def _build_preview(
    reviews: pa.Table, votes: pa.Table, group: JsonObject, features: list[str | None]
) -> JsonObject:
    is_counted = pc.field("is_counted") & pc.field("omission").is_null()
    review_indices = reviews.filter(is_counted & (pc.field("group") == group["index"]))["review"]
    summary = summarise_votes(
        count_votes(votes.filter(pc.is_in(votes["review"], review_indices)), ["feature"])
    )
    rows = summary.sort_by([("reviews", "descending"), ("feature", "ascending")]).to_pylist()
    return {
        "group": group["name"],
        "reviews": len(review_indices),
        "features": [row | {"name": features[row["feature"]]} for row in rows],
    }
