import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.mapping import feature_index, map_terms, parse_feature_list


def build_feature_list(names):
    return parse_feature_list(names.replace(" | ", "\n"))


HOTEL_FEATURES = build_feature_list(
    "room | staff | service | price | breakfast | bar | bed | internet | noise | pool | area"
)
PRODUCT_FEATURES = build_feature_list(
    "battery | life | sound | cable | shoe | smell | taste | dog | color | size | shipping"
)


@pytest.mark.parametrize(
    ("features", "expected_feature", "terms"),
    [
        (HOTEL_FEATURES, "internet", "wifi, wi-fi, wi fi, free wifi, internet access, speed of wifi"),
        (HOTEL_FEATURES, "staff", "waiter, receptionist, front desk staff, staff member, breakfast waitress"),
        (HOTEL_FEATURES, "room", "room, bedroom, hotel room, double room, room size, size of the room"),
        (HOTEL_FEATURES, "service", "room service, customer service"),
        (HOTEL_FEATURES, "price", "cost, rate, room rate, nightly rate"),
        (HOTEL_FEATURES, None, "heart rate, refresh rate, resting heart rate, frame rates"),
        (build_feature_list("price | heart rate"), "heart rate", "resting heart rate"),
        (HOTEL_FEATURES, "breakfast", "breakfast room, breakfast buffet"),
        (HOTEL_FEATURES, "pool", "swimming pool, pool area"),
        (
            HOTEL_FEATURES,
            None,
            "bathroom, bath room, washroom, dining room, mini bar, lunch, pool table, zzzq, , -",
        ),
        (build_feature_list("bed | room"), None, "pool, sofa, kitchen"),
        (PRODUCT_FEATURES, "battery", "battery life, phone battery, batteries"),
        (PRODUCT_FEATURES, "sound", "audio, sound quality"),
        (PRODUCT_FEATURES, "cable", "cord, usb cable"),
        (PRODUCT_FEATURES, "shoe", "sneaker, running shoe"),
        (PRODUCT_FEATURES, "smell", "scent, odor"),
        (PRODUCT_FEATURES, "taste", "flavor, flavour"),
        (PRODUCT_FEATURES, "dog", "puppy"),
        (PRODUCT_FEATURES, "color", "colour"),
        (PRODUCT_FEATURES, "shipping", "shipment"),
        (PRODUCT_FEATURES, None, "sock, cat, hot dog, dog food, charger, shape"),
    ],
)
def test_map_terms_maps_synonyms_and_compounds(features, expected_feature, terms):
    terms = terms.split(", ")
    assert dict(zip(terms, map_terms(terms, features), strict=True)) == dict.fromkeys(terms, expected_feature)


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("Rooms", "room"),
        ("Rooms", "bedroom"),
        ("Amenities", "amenity"),
        ("Knives", "knife"),
        ("Glasses", "glass"),
        ("Wi-Fi", "wifi"),
        ("Café", "cafe"),
        ("Food & drink", "drink"),
        ("Battery life", "battery"),
        ("Zorblax: quux", "small quux"),
    ],
)
def test_map_terms_matches_spelling_variants_of_feature_name(name, term):
    assert map_terms([term], build_feature_list(name)) == [name.partition(":")[0].lower()]


def test_map_terms_prefers_names_and_aliases_to_similarity():
    features = build_feature_list(
        "staff | restaurant: waiter | glass | glasses | battery | battery life | price | value"
    )
    terms = ["waiter", "receptionist", "glass", "glasses", "battery", "battery life", "value"]
    assert map_terms(terms, features) == ["restaurant", "staff", *terms[2:]]


@pytest.mark.parametrize("order", [("a", "b", "c"), ("c", "b", "a")])
def test_map_terms_selects_highest_score_then_first_name(monkeypatch, order):
    table = {"a": {"x": 1, "y": 1}, "b": {"x": 1, "y": 2}, "c": {"y": 2, "z": -1}}
    monkeypatch.setattr(feature_index, "get_term_scores", lambda _, word: table[word])
    assert map_terms(["x", "y", "z"], dict.fromkeys(order, ())) == ["a", "b", None]


WORDS = st.sampled_from(["room", "size", "of", "wifi", "mini", "bar", "breakfast", "area"]) | st.text()


@given(st.lists(st.lists(WORDS, max_size=4).map(" ".join), max_size=6))
def test_mapping_is_independent_of_batch(terms):
    assert map_terms(terms, HOTEL_FEATURES) == [map_terms([term], HOTEL_FEATURES)[0] for term in terms]


def test_map_terms_truncates_long_compound_from_head():
    assert map_terms(["area " * 5000 + "staff", "size " * 5000], HOTEL_FEATURES) == ["staff", None]


def test_mapping_returns_none_for_empty_feature_list():
    assert map_terms(["room"], {}) == [None]


@pytest.mark.parametrize(
    ("line", "term"),
    [
        ("support: customer service", "service"),
        ("customer service", "service"),
        ("dining: waiter", "staff"),
        ("space: room size", "room"),
        ("luxury: suite", "room"),
        ("gym: sneaker", "shoe"),
    ],
)
def test_map_terms_does_not_map_broader_term_to_alias(line, term):
    assert map_terms([term], build_feature_list(line)) == [None]


def test_map_terms_maps_narrower_terms_to_alias():
    assert map_terms(["receptionist", "night staff"], build_feature_list("crew: staff")) == ["crew"] * 2


def test_map_terms_skips_feature_that_excludes_term():
    features = build_feature_list("service: !room service | staff: !waiters | pool: !pool area | area")
    terms = ["room service", "night room service", "customer service", "waiter", "receptionist", "pool area"]
    assert map_terms(terms, features) == [None, None, "service", None, "staff", "area"]


def test_map_terms_corrects_spelling_of_unknown_words_only():
    assert map_terms(["breakfsat", "hotel brekfast", "stuff"], HOTEL_FEATURES) == ["breakfast"] * 2 + [None]


def test_map_terms_does_not_import_nlp_libraries():
    code = (
        "import sys; from opinionflow.mining.mapping import map_terms; map_terms(['wifi'], {'internet': ()});"
        "print(*{'nltk', 'spacy', 'scipy', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
