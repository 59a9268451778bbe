from opinionflow.mining.mapping import map_salient_features, map_terms, read_feature_list
from opinionflow.mining.mapping.fitting import fit_feature_list

FEATURES = {"price": (), "staff": (), "service": (), "noise": ()}


def test_fit_feature_list_adds_nothing_to_list_that_gives_mapping():
    terms = {"waiter": "staff", "room service": "service", "spa": None}
    assert fit_feature_list(FEATURES, terms, {"noisy": "noise"}) == FEATURES


def test_fit_feature_list_reproduces_other_mapping_after_parsing():
    terms = {
        "deal": "price",
        "good deal": "price",
        "big deal": None,
        "waiter": None,
        "head waiter": "staff",
        "room service": "staff",
        "tip, tax": "price",
    }
    fitted = read_feature_list(fit_feature_list(FEATURES, terms, {"noisy": None}))
    assert map_terms(list(terms), fitted) == list(terms.values())
    assert map_salient_features([(None, "noisy", None)], fitted) == [None]
    assert "good deal" not in fitted["price"]


def test_fit_feature_list_terminates_on_mapping_that_no_list_gives():
    terms = {"wi fi": "staff", "wifi": "price", "#1": "price", "noise": "price"}
    assert fit_feature_list(FEATURES, terms, {}) == FEATURES | {"price": ("wifi",)}
