import pyarrow as pa

from opinionflow.mining.themes.keys import count_keys, derive_keys, select_frequent_keys
from tests.mining.themes.factories import NO_CENTRES, build_rows, build_triplets


def test_derive_keys_assigns_kind():
    overrides = [{}, {"polarity": 0.3}, {"request": True}, {"polarity": 0.0}, {"topic": "overall"}]
    rows = [row for override in overrides for row in build_rows({"room|small|size": 1}, **override)]
    assert derive_keys(build_triplets(rows))["kind"].to_pylist() == [
        "complaint",
        "praise",
        "request",
        None,
        None,
    ]


def test_select_frequent_keys_sums_partial_counts_and_retains_stored_keys(monkeypatch):
    monkeypatch.setattr("opinionflow.mining.themes.keys.MAX_KEYS", 2)
    shards = [{"room|small|size": 2, "room|hot|comfort": 3}, {"room|small|size": 2, "room|old|quality": 1}]
    counts = pa.concat_tables(count_keys(build_triplets(build_rows(shard))) for shard in shards)

    def select_phrases(stored_keys):
        return select_frequent_keys(counts, stored_keys).select(["phrase", "reviews"]).to_pydict()

    assert select_phrases(NO_CENTRES) == {"phrase": ["small", "hot"], "reviews": [4, 3]}
    assert select_phrases(counts[3:]) == {"phrase": ["old", "small"], "reviews": [1, 4]}
