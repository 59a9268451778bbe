"""Rank correlation of hotels' mean feature polarities with their guests' star ratings."""

import multiprocessing
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache
from statistics import fmean

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
from scipy.stats import spearmanr
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from opinionflow.columnar import aggregate_by_key
from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.hotel_ratings import ASPECTS, HotelRatings
from opinionflow.mining.mapping import FeatureList
from opinionflow.results.reader import Results

MIN_REVIEWS = 30
MIN_HOTELS = 3  # With two hotels, the correlation is always 1 or -1.

# The same as examples/hotel-features.txt, which an installed package lacks.
HOTEL_FEATURES: FeatureList = {
    **dict.fromkeys(["service", "location", "breakfast", "bar", "bed", "bathroom", "view", "pool"], ()),
    **dict.fromkeys(["internet", "parking", "noise"], ()),
    "price": ("value", "deal", "bargain"),
    "room": ("suite",),
    "staff": ("concierge", "front desk"),
    "restaurant": ("food",),
}

_MIN_REVIEWS_FOR_POOL = 5000  # Below this, starting a process pool costs more than it saves.


class Correlations(msgspec.Struct, frozen=True):
    """Spearman correlations of the feature polarity and of the VADER baseline, over the same hotels."""

    system: float = msgspec.field(name="ours")
    vader: float = msgspec.field(name="vader")
    hotel_count: int = msgspec.field(name="hotels")


class RatingScores(msgspec.Struct, frozen=True):
    """The output of `evaluate ratings --json`."""

    mean: Correlations = msgspec.field(name="mean")  # over the aspects
    aspects: dict[str, Correlations] = msgspec.field(name="aspects")  # means over the cities
    cities: dict[str, dict[str, Correlations]] = msgspec.field(name="cities")  # by aspect, and "mean"
    excluded_cities: list[str] = msgspec.field(name="cities_left_out")  # too few eligible hotels


def score_ratings(cities: Mapping[str, HotelRatings], results: Results) -> RatingScores:
    """Correlate the polarities in `results` with the star ratings of each city in `cities`.

    Raises:
        InputError: `results` lacks a required feature, or no city has `MIN_HOTELS` eligible hotels.
    """
    review_counts = Counter(results.table("reviews", ["entity"])["entity"].to_pylist())
    polarities = _compute_mean_polarities(results)
    # An aspect is scored over the hotels that have both stars and a polarity for it.
    eligible_hotels = {
        city: {
            aspect: [
                hotel
                for hotel in ratings
                if review_counts[hotel] >= MIN_REVIEWS
                and aspect in ratings[hotel]
                and hotel in hotel_polarities
            ]
            for aspect, hotel_polarities in polarities.items()
        }
        for city, ratings in cities.items()
    }
    eligible_hotels = {
        city: hotels
        for city, hotels in eligible_hotels.items()
        if min(map(len, hotels.values())) >= MIN_HOTELS
    }
    if not eligible_hotels:
        raise InputError(
            f"No city has {MIN_HOTELS} rated hotels with {MIN_REVIEWS} reviews and opinions on every "
            f"aspect. Mine the reviews of {', '.join(cities)}, with each hotel's doc_id as its entity."
        )
    vader = _compute_mean_vader_scores(
        results, {hotel for city in eligible_hotels.values() for hotels in city.values() for hotel in hotels}
    )

    def compute_correlations(city: str, aspect: str) -> Correlations:
        hotels = eligible_hotels[city][aspect]
        ratings = [cities[city][hotel][aspect] for hotel in hotels]
        system, baseline = ([scores[hotel] for hotel in hotels] for scores in (polarities[aspect], vader))
        return Correlations(
            _compute_spearman(system, ratings), _compute_spearman(baseline, ratings), len(hotels)
        )

    by_city = {
        city: {aspect: compute_correlations(city, aspect) for aspect in ASPECTS} for city in eligible_hotels
    }
    aspects = {aspect: _average_cities([city[aspect] for city in by_city.values()]) for aspect in ASPECTS}
    return RatingScores(
        mean=_average_aspects(aspects.values()),
        aspects=aspects,
        cities={name: city | {"mean": _average_aspects(city.values())} for name, city in by_city.items()},
        excluded_cities=[city for city in cities if city not in eligible_hotels],
    )


def _compute_mean_polarities(results: Results) -> dict[str, dict[str, float]]:
    """Return the mean polarity of each aspect's features, keyed by aspect and hotel."""
    polarities = results.table("polarities", ["entity", "feature", "polarity"])
    means = {}
    for aspect, features in ASPECTS.items():
        rows = polarities.filter(pc.field("feature").isin(features))
        if not len(rows):
            raise InputError(
                f"The run has no opinion on {' or '.join(features)}, which {aspect} is scored by. "
                "Mine hotel reviews with a --features list that has it, or give them to --reviews."
            )
        hotels = aggregate_by_key(rows, ["entity"], polarity=("polarity", "mean")).to_pydict()
        # Rounded, so that the order of the rows cannot break a tie.
        means[aspect] = {
            hotel: round(polarity, 9)
            for hotel, polarity in zip(hotels["entity"], hotels["polarity"], strict=True)
        }
    return means


def _compute_mean_vader_scores(results: Results, hotels: Collection[str]) -> dict[str, float]:
    is_requested = pc.field("entity").isin(list(hotels))
    reviews = pa.concat_tables(
        part.filter(is_requested) for part in results.parts("reviews", ["entity", "text"])
    )
    texts = reviews["text"].to_pylist()
    if len(texts) < _MIN_REVIEWS_FOR_POOL:
        compounds = list(map(_compute_vader_score, texts))
    else:
        with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
            compounds = list(pool.map(_compute_vader_score, texts, chunksize=200))
    by_hotel = defaultdict(list)
    for hotel, compound in zip(reviews["entity"].to_pylist(), compounds, strict=True):
        by_hotel[hotel].append(compound)
    return {hotel: fmean(scores) for hotel, scores in by_hotel.items()}


_load_vader = lru_cache(maxsize=1)(SentimentIntensityAnalyzer)


def _compute_vader_score(text: str) -> float:
    return _load_vader().polarity_scores(text)["compound"]


def _compute_spearman(scores: list[float], ratings: list[float]) -> float:
    """Return Spearman's correlation, or 0 if either list is constant."""
    return (
        float(spearmanr(scores, ratings).statistic) if min(len(set(scores)), len(set(ratings))) > 1 else 0.0
    )


def _average_cities(cities: Collection[Correlations]) -> Correlations:
    return _average_correlations(cities, hotel_count=sum(city.hotel_count for city in cities))


def _average_aspects(aspects: Collection[Correlations]) -> Correlations:
    return _average_correlations(aspects, hotel_count=max(aspect.hotel_count for aspect in aspects))


def _average_correlations(parts: Collection[Correlations], hotel_count: int) -> Correlations:
    return Correlations(
        fmean(part.system for part in parts), fmean(part.vader for part in parts), hotel_count
    )
