import pyarrow as pa
import pyarrow.compute as pc
import pytest

from opinionflow.errors import OpinionflowError
from opinionflow.results.compaction import compact_facts, delete_rows, get_facts_sizes
from opinionflow.results.store import ResultStore


@pytest.fixture
def store(tmp_path):
    return ResultStore(str(tmp_path))


def write_facts(store, review_ids, columns=("entity", "review_id")):
    path = store.create_path("facts", "parquet")
    store.write_table(
        path, pa.table({"entity": ["x"] * len(review_ids), "review_id": review_ids}).select(columns)
    )
    return path


def read_review_ids(store, paths):
    return [store.read_table(path)["review_id"].to_pylist() for path in paths]


def test_get_facts_sizes_names_missing_file(store):
    with pytest.raises(OpinionflowError, match=r"facts/absent\.parquet is missing"):
        get_facts_sizes(store, [write_facts(store, ["a"]), "facts/absent.parquet"])


def test_compact_facts_skips_three_small_files(store):
    paths = [write_facts(store, [review_id]) for review_id in "abc"]
    assert compact_facts(store, get_facts_sizes(store, paths)) == paths


def test_compact_facts_merges_small_files_by_column_name(store):
    paths = [write_facts(store, [review_id]) for review_id in "abc"]
    paths.append(write_facts(store, ["d"], columns=("review_id", "entity")))
    large_path = write_facts(store, ["e"])
    compacted_paths = compact_facts(store, get_facts_sizes(store, paths) | {large_path: 5 << 20})
    assert compacted_paths[0] == large_path
    assert read_review_ids(store, compacted_paths) == [["e"], ["a", "b", "c", "d"]]


def test_delete_rows_rewrites_only_affected_files(store):
    paths = [write_facts(store, review_ids) for review_ids in (["a"], ["b", "c"], ["d"])]
    remaining_paths = delete_rows(
        store, paths, lambda path: pc.is_in(store.read_table(path)["review_id"], pa.array(["b", "d"]))
    )
    assert remaining_paths[0] == paths[0]
    assert read_review_ids(store, remaining_paths) == [["a"], ["c"]]
    assert read_review_ids(store, paths) == [["a"], ["b", "c"], ["d"]]
