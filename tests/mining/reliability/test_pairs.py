import pyarrow as pa

from opinionflow.mining.reliability.pairs import aggregate_pairs, explode_edges


def build_edge(feature, opinion, polarity, *modifiers, negated=False):
    return {
        "feature": feature,
        "opinion": opinion,
        "negated": negated,
        "polarity": polarity,
        "modifiers": modifiers,
    }


def test_aggregate_pairs_counts_reviews_and_sorts_modifiers_by_frequency():
    edges_by_review = [
        [build_edge("room", "clean", 1.0, "quite", "very"), build_edge("clean", "room", 0.0)],
        [build_edge("room", "clean", 0.5, "very"), build_edge("room", "clean", -0.5, negated=True)],
    ]
    pairs = aggregate_pairs(explode_edges(pa.table({"review_id": ["a", "b"], "edges": edges_by_review})))
    assert sorted(tuple(row.values()) for row in pairs.drop_columns("pair").to_pylist()) == [
        ("clean", "room", False, 1, 0.0, []),
        ("room", "clean", False, 2, 0.75, ["very", "quite"]),
        ("room", "clean", True, 1, -0.5, []),
    ]
