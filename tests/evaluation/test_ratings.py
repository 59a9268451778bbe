from pathlib import Path

import pytest

from opinionflow.errors import InputError
from opinionflow.evaluation import ratings
from opinionflow.evaluation.datasets.hotel_ratings import ASPECTS
from opinionflow.mining.mapping import parse_feature_list
from tests.evaluation_data import write_result

FEATURES = ["room", "service", "staff", "location", "price"]
# Each hotel's text, number of reviews, and polarity for each feature.
HOTELS = {
    "a": ("Awful.", 30, [-1, 0.2, -1, 0.3, 0.5]),
    "b": ("Superb!", 30, [0, 0.1, 0, 0.2, 0.5]),
    "c": ("It is a hotel.", 30, [1, 0, 1, 0.1, 0.5]),
    "few": ("Awful.", 29, [-1, -1, -1, 1, -1]),
}


def build_ratings(**hotels):
    return {hotel: dict.fromkeys(ASPECTS, values) for hotel, values in hotels.items()}


def write_hotel_result(directory, features=FEATURES):
    reviews = [
        {"entity": hotel, "text": text}
        for hotel, (text, review_count, _) in HOTELS.items()
        for _ in range(review_count)
    ]
    polarities = [
        {"entity": hotel, "feature": feature, "polarity": polarity}
        for hotel, (_, _, values) in HOTELS.items()
        for feature, polarity in zip(features, values, strict=True)
    ]
    return write_result(directory, tables={"reviews": reviews, "polarities": polarities})


def test_score_ratings_uses_each_aspects_features(tmp_path):
    scores = ratings.score_ratings(
        {"rome": build_ratings(a=1, b=2, c=3, few=5, unmined=4)}, write_hotel_result(tmp_path)
    )
    system = {aspect: correlations.system for aspect, correlations in scores.aspects.items()}
    assert system == pytest.approx({"room": 1, "service": 1, "location": -1, "value": 0})
    assert (scores.mean.system, scores.mean.vader, scores.mean.hotel_count) == pytest.approx((0.25, 0.5, 3))


def test_score_ratings_averages_cities(tmp_path):
    cities = {
        "rome": build_ratings(a=1, b=2, c=3),
        "oslo": build_ratings(a=3, b=5, c=4),
        "bern": build_ratings(a=1, b=2, few=3),
    }
    scores = ratings.score_ratings(cities, write_hotel_result(tmp_path))
    assert (scores.aspects["room"].system, scores.aspects["room"].hotel_count) == pytest.approx((0.75, 6))
    assert scores.cities["oslo"]["mean"].vader == pytest.approx(1)
    assert scores.excluded_cities == ["bern"]


def test_score_ratings_rejects_other_hotels_or_features(tmp_path):
    with pytest.raises(InputError, match="Mine the reviews of rome"):
        ratings.score_ratings({"rome": build_ratings(x=1, y=2, z=3)}, write_hotel_result(tmp_path / "one"))
    with pytest.raises(InputError, match="no opinion on price"):
        ratings.score_ratings(
            {"rome": build_ratings(a=1, b=2, c=3)},
            write_hotel_result(tmp_path / "two", [*FEATURES[:4], "bar"]),
        )


def test_hotel_features_match_example_file():
    example = Path(__file__).parents[2] / "examples" / "hotel-features.txt"
    assert parse_feature_list(example.read_text()) == ratings.HOTEL_FEATURES
    assert len(ratings.HOTEL_FEATURES) == 15
