"""Build mapped triplets from a compact notation, and find their themes in process."""

import pyarrow as pa

from opinionflow.mining.themes.assignment import assign_themes, build_matchers
from opinionflow.mining.themes.discovery import discover_themes
from opinionflow.mining.themes.keys import count_keys, select_frequent_keys
from opinionflow.results.state import STATE_SCHEMAS

NO_CENTRES = STATE_SCHEMAS["themes"].empty_table()
_ENTITY_TERMS = {"app", "product", "earphone"}
_SALIENT_FEATURES = {"parking fee": "price"} | {
    name: name
    for name in ("driver", "room", "bathroom", "parking", "breakfast", "support", "staff", "manager")
}
_SCHEMA = pa.schema(
    dict.fromkeys(("entity", "review_id", "group", "feature", "term_feature", "phrase", "topic"), pa.string())
    | dict.fromkeys(("copy", "request", "names_entity"), pa.bool_())
    | dict.fromkeys(("polarity", "rating", "rating_scale"), pa.float64())
    | {"date": pa.date32()}
)


def build_rows(review_counts, **overrides):
    """Build one complaint per review from `{"feature|phrase|topic": review_count}`."""
    rows = []
    for statement, review_count in review_counts.items():
        feature, phrase, topic = statement.split("|")
        row = {
            "entity": "",
            "group": "",
            "feature": feature or None,
            "term_feature": _SALIENT_FEATURES.get(feature),
            "names_entity": feature in _ENTITY_TERMS,
            "phrase": phrase,
            "topic": topic or None,
            "polarity": -0.5,
            "copy": False,
            "request": False,
        }
        rows += [row | {"review_id": f"{statement} {index}"} | overrides for index in range(review_count)]
    return rows


def build_triplets(rows):
    return pa.Table.from_pylist(rows, _SCHEMA)


def run_themes(rows, stored_centres=NO_CENTRES):
    """Return the centres of `rows`, and the rows as a table with `theme` and `kind`."""
    triplets = build_triplets(rows)
    centres = discover_themes(select_frequent_keys(count_keys(triplets), stored_centres), stored_centres)
    return centres, assign_themes(triplets, build_matchers(centres))


def map_themes(rows, stored_centres=NO_CENTRES):
    """Return the theme of each "feature|phrase" in `rows`."""
    triplets = run_themes(rows, stored_centres)[1].to_pylist()
    return {f"{row['feature'] or ''}|{row['phrase']}": row["theme"] for row in triplets}
