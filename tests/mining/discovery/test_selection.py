from functools import partial

import numpy as np
import pyarrow as pa
import pytest

from opinionflow.columnar import with_columns
from opinionflow.mining.discovery.salience import rank_features
from opinionflow.mining.discovery.selection import FeatureOptions, select_features
from opinionflow.mining.discovery.term_counts import count_features, count_nouns, count_terms
from opinionflow.mining.mapping.tables import map_nouns, map_triplets

SCHEMA = pa.schema(
    {
        "group": pa.string(),
        "copy": pa.bool_(),
        "nouns": pa.list_(pa.struct({"feature": pa.string(), "phi": pa.float64(), "opined": pa.bool_()})),
        "triplets": pa.list_(
            pa.struct(
                dict.fromkeys(["feature", "opinion", "topic"], pa.string()) | {"polarity": pa.float64()}
            )
        ),
    }
)


def build_review(feature=None, topic=None, polarity=0.5, other_nouns=(), group=""):
    """Build the facts of a review with at most one opinion, in which each noun occurs once."""
    words = (feature or "").split()
    nouns = [{"feature": noun, "phi": 1.0, "opined": [noun] == words[-1:]} for noun in (*words, *other_nouns)]
    triplet = {"feature": feature, "opinion": "x", "topic": topic, "polarity": polarity}
    return {"group": group, "copy": False, "nouns": nouns, "triplets": [triplet] if feature or topic else []}


def run_selection(reviews, min_features=30, group_terms=True, frozen_features=None, **options):
    terms = (count_terms if group_terms else count_nouns)(pa.Table.from_pylist(reviews, SCHEMA))
    options = FeatureOptions(min_features, group_terms, **options)
    return dict(select_features(terms, options, frozen_features or {}))


def test_select_features_of_rules_are_single_nouns_with_opinions():
    reviews = [
        build_review("battery life", other_nouns=["week"]),
        build_review("cost"),
        build_review("price"),
    ]
    assert run_selection(reviews * 9, group_terms=False)[""].features == {"cost": (), "life": (), "price": ()}


def test_select_features_breaks_ties_by_name_in_each_group():
    reviews = [
        build_review("sole", group="shoes"),
        build_review("lace", group="shoes"),
        build_review("screen"),
    ]
    for group_terms in (False, True):
        selections = run_selection(reviews, 1, group_terms)
        assert {group: list(selections[group].features) for group in selections} == {
            "": ["screen"],
            "shoes": ["lace"],
        }


def test_select_features_keeps_term_with_many_opinions_and_low_opinion_rate():
    reviews = [build_review("battery"), build_review("cable")] * 20 + [build_review("week")]
    reviews += [build_review(other_nouns=["battery", "week"])] * 200 + [build_review("box")] * 300
    assert list(run_selection(reviews, 4)[""].features) == ["box", "battery", "cable"]


def test_select_features_discovers_price_and_noise_from_topics():
    reviews = [build_review(None, "noise"), build_review("parking", "price"), build_review(None, "comfort")]
    assert run_selection(reviews * 5)[""].features.keys() == {"noise", "parking", "price"}


def test_select_features_names_group_by_commonest_term():
    reviews = [build_review("battery life", "performance")] * 3 + [build_review("battery", "performance")]
    reviews += [build_review("salary", "price")] * 9 + [build_review("price", "price")]
    assert run_selection(reviews)[""].features == {"salary": ("price",), "battery life": ("battery",)}


def test_select_features_omits_generic_nouns():
    reviews = [build_review(noun, "service") for noun in ("guy", "person", "thing", "driver", "delivery guy")]
    assert run_selection(reviews * 5)[""].features.keys() == {"driver", "delivery guy"}


def test_select_features_lists_candidates_that_frozen_features_lack():
    reviews = [build_review("suite"), build_review("parking")]
    selection = run_selection(reviews, frozen_features={"": {"room": ("suite",)}})[""]
    assert (selection.features, selection.candidates) == ({"room": ("suite",)}, ("parking",))


def test_select_features_drops_frozen_terms_that_no_review_mentions():
    frozen_features = {"": {"room": ("suite", "zanzibar room"), "spa": ()}}
    reviews = [build_review("room"), build_review("suite")]
    assert run_selection(reviews, frozen_features=frozen_features, drop_unused=True)[""].features == {
        "room": ("suite",)
    }


@pytest.mark.parametrize("reviews", [[], [build_review()], [build_review(other_nouns=["week"])]])
def test_select_features_without_opinions(reviews):
    assert run_selection(reviews)[""].features == {}
    assert run_selection(reviews, listed_features={"spa": ()})[""].features == {"spa": ()}


def test_rank_features_counts_review_once_for_all_terms_of_feature():
    rows = [build_review("suite", other_nouns=["room", "week"]), build_review(other_nouns=["room"])]
    for noun in rows[0]["nouns"][:2]:
        noun["phi"] = 0.625  # each occurs a quarter as often as "week"
    get_selection = run_selection(rows, listed_features={"rooms": ("suite", "room"), "spa": ()}).get
    reviews = with_columns(pa.Table.from_pylist(rows, SCHEMA), review_index=np.arange(len(rows)))
    triplets = map_triplets(reviews, get_selection)
    counts = count_features(reviews, triplets, partial(map_nouns, get_selection=get_selection))
    ranking = rank_features(count_terms(reviews), {"": get_selection("").features}, counts)
    assert ranking.drop_columns("group").to_pydict() == {
        "feature": ["rooms", "week", "spa"],
        "phi": [1.75, 1.0, 0.0],
        "reviews": [2, 1, 0],
        "opined": [1, 0, 0],
        "rank": [1, 2, 3],
        "salient": [True, False, True],
        "aliases": ["suite, room", None, None],
    }
