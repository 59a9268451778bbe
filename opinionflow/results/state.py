"""Read and write the state tables that appends depend on. The manifest lists them under `memory`."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import pyarrow as pa

from opinionflow.results.store import ResultStore

# The table and column names are part of the stored format.
STATE_SCHEMAS = {
    # For each input file read: a digest of its location and content, and its record count.
    "inputs": pa.schema({"digest": pa.string(), "records": pa.int64()}),
    # Hashes of each forgotten review: see `records.tombstones`.
    "forgotten": pa.schema({"review": pa.string(), "review_id": pa.string()}),
    # The former names of renamed entities.
    "renames": pa.schema({"former_entity": pa.string(), "entity": pa.string()}),
    # The frozen term mapping. Where `implied` is true, `term` is an opinion that implies the feature.
    "terms": pa.schema(
        {"group": pa.string(), "implied": pa.bool_(), "term": pa.string(), "salient_feature": pa.string()}
    ),
    # The centres that define the themes: see `mining.themes.centres.Centre`.
    "themes": pa.schema(
        dict.fromkeys(("group", "theme", "kind", "subject", "term", "topic", "phrase"), pa.string())
        | dict.fromkeys(("is_salient", "is_default", "names_theme"), pa.bool_())
    ),
}


def write_state(store: ResultStore, name: str, table: pa.Table) -> str:
    """Write `table` as a new file of the state table `name`, and return its path."""
    schema = STATE_SCHEMAS[name]
    path = store.create_path(f"facts/{name}", "parquet")
    store.write_table(path, table.select(schema.names).cast(schema))
    return path


def read_state(store: ResultStore, name: str, paths: Sequence[str]) -> pa.Table:
    """Read the state table `name` from `paths`, which may be empty."""
    return _read_state_cached(store, name, tuple(paths))


@lru_cache(maxsize=2)  # every shard reads the same files, which are immutable
def _read_state_cached(store: ResultStore, name: str, paths: tuple[str, ...]) -> pa.Table:
    return pa.concat_tables([STATE_SCHEMAS[name].empty_table(), *map(store.read_table, paths)])


def list_salient_features(tables: Iterable[pa.Table]) -> dict[str, dict[str, tuple[str, ...]]]:
    """Return the aliases of each group's salient features, from the parts of a `features` table."""
    features_by_group: dict[str, dict[str, tuple[str, ...]]] = {}
    for table in tables:
        for row in table.filter(table["salient"]).to_pylist():
            features = features_by_group.setdefault(row.get("group", ""), {})
            features[row["feature"]] = tuple(row["aliases"].split(", ")) if row.get("aliases") else ()
    return features_by_group


def read_renames(store: ResultStore, paths: Sequence[str]) -> dict[str, str]:
    """Read the `renames` state table, as the current name by former name."""
    return {row["former_entity"]: row["entity"] for row in read_state(store, "renames", paths).to_pylist()}
