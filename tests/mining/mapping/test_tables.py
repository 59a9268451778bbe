import pyarrow as pa

from opinionflow.mining.mapping.frozen_features import build_term_mapping
from opinionflow.mining.mapping.tables import FeatureSelection, add_term_feature_rows, map_triplets

TRIPLETS = [
    {"feature": "sole", "opinion": "thin", "topic": "quality"},
    {"feature": "sole", "opinion": "expensive", "topic": "price"},
    {"feature": None, "opinion": "overpriced", "topic": None},
    {"feature": "product", "opinion": "great", "topic": "overall"},
]


def test_map_triplets_uses_features_of_review_group():
    reviews = pa.table({"group": ["shoes", "phones"], "triplets": [TRIPLETS, TRIPLETS]})
    selections = {"shoes": FeatureSelection({"sole": ()}), "phones": FeatureSelection({"price": ()})}
    triplets = map_triplets(reviews, selections.get)
    assert triplets["salient_feature"].to_pylist() == [
        "sole",
        "sole",
        None,
        None,
        None,
        "price",
        "price",
        None,
    ]


def test_map_triplets_reports_feature_of_term_and_entity_terms():
    reviews = pa.table({"group": [""], "triplets": [TRIPLETS]})
    triplets = map_triplets(reviews, lambda _: FeatureSelection({"sole": (), "price": ()}, ("product",)))
    assert triplets.select(["salient_feature", "term_feature", "names_entity"]).to_pydict() == {
        "salient_feature": ["sole", "price", "price", None],
        "term_feature": ["sole", "sole", None, None],
        "names_entity": [False, False, False, True],
    }
    assert add_term_feature_rows(triplets)["salient_feature"].to_pylist() == [
        "sole",
        "price",
        "price",
        None,
        "sole",
    ]


def test_map_triplets_prefers_frozen_terms_except_to_overriding_topic():
    reviews = pa.table({"group": [""], "triplets": [TRIPLETS]})
    frozen_terms = build_term_mapping(map_triplets(reviews, lambda _: FeatureSelection({"shoe": ("sole",)})))
    selection = FeatureSelection({"shoe": ("product",), "price": ()})
    triplets = map_triplets(reviews, lambda _: selection, frozen_terms)
    assert triplets["salient_feature"].to_pylist() == ["shoe", "price", None, None]
