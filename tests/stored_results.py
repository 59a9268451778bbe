"""Write small results directly, without running the pipeline."""

from datetime import date

import pyarrow as pa

from opinionflow.columnar import aggregate_by_key, with_columns
from opinionflow.mining.aggregation import summaries
from opinionflow.results.schemas import TABLE_COLUMNS, OutputSchema, get_kept_column_names
from opinionflow.results.store import ResultStore
from tests.manifests import write_test_manifest


def make_review(review_id, entity="Inn", polarity=0.5, **overrides):
    """Build a review with one opinion about the room, which maps to the salient feature `maps_to`."""
    return {
        "review_id": str(review_id),
        "entity": entity,
        "opinion_polarity": polarity,
        "date": date(2024, 3, 5),
        "rating": 4.0,
        "rating_scale": 5.0,
        "text": "The room was clean.",
        "source": "in.csv:1",
        "copy": False,
        "group": "",
        "maps_to": "room",
    } | overrides


def store_result(directory, reviews, keep=(), grouped=False, rejects=("???", "???")):
    """Commit a result of `reviews` to `directory`, with each table in two files, and return `directory`."""
    kept_columns = get_kept_column_names(keep)
    store = ResultStore(str(directory), OutputSchema(grouped, kept_columns))
    tables = _build_tables(reviews, rejects, OutputSchema(True, kept_columns))
    table_paths = {
        name: [store.write_part(name, part).path for part in (tables[name][:2], tables[name][2:])]
        for name in TABLE_COLUMNS
    }
    row_counts = {name: len(tables[name]) for name in TABLE_COLUMNS}
    write_test_manifest(
        str(directory), table_paths, row_counts, keep=list(keep), group="kind" if grouped else None
    )
    return directory


def _build_tables(reviews, rejected_texts, output_schema):
    def build_table(name, rows):
        return pa.Table.from_pylist(rows, output_schema.get_table_schema(name))

    spans = {"feature_start": 4, "feature_end": 8, "opinion_start": 13, "opinion_end": 18}
    pair_key = {"feature": "room", "opinion": "clean", "negated": False}
    opinions = [spans | row | pair_key | {"polarity": row["opinion_polarity"]} for row in reviews]
    vote_rows = [
        row
        | {
            "feature": row["maps_to"],
            "opinions": 1,
            "complaint": row["polarity"] < 0,
            "praise": row["polarity"] > 0,
        }
        for row in opinions
        if row["maps_to"]
    ]
    review_columns = build_table("reviews", vote_rows).select(["group", "date"])
    votes = with_columns(build_table("polarities", vote_rows), **review_columns.to_pydict())
    votes = votes.cast(pa.schema([*output_schema.get_table_schema("polarities"), *review_columns.schema]))
    features = aggregate_by_key(votes, ["group", "feature"], reviews=("polarity", "count"))
    pair = pair_key | {"reviews": len(reviews), "modifiers": ["very", 'a "b", {c}']}
    themes = {
        (row["group"], row["theme"]): row | {"kind": "praise", "rank": len(opinions) - index, "rising": False}
        for index, row in enumerate(opinions)
        if row.get("theme")
    }
    rows_by_table = {
        "reviews": reviews,
        "themes": list(themes.values()),
        "rejects": [{"source": "in.csv:9", "reason": "unreadable", "text": text} for text in rejected_texts],
        "triplets": [row | {"salient_feature": row["maps_to"]} for row in opinions],
        "features": features.to_pylist(),
        "pairs": [pair, pair | {"negated": True, "modifiers": []}] if reviews else [],
        "authorities": [row | {"authority": 1 / rank} for rank, row in enumerate(reviews, 1)],
    }
    return {name: build_table(name, rows) for name, rows in rows_by_table.items()} | {
        "polarities": votes,
        "summary": summaries.summarise_entities(votes),
        "topic_summary": summaries.summarise_entities(votes).rename_columns({"feature": "topic"}),
        "trends": summaries.summarise_months(votes),
    }
