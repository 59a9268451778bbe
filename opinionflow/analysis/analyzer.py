"""`analyze`: the job's cleaning, noise filter and extractor, applied in the caller's process."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

from opinionflow.analysis.types import Analyses, Analysis, Triplet
from opinionflow.errors import InputError
from opinionflow.mining.cleaning.markup import CleanedText, clean_with_offsets
from opinionflow.mining.extraction import filter_and_extract
from opinionflow.mining.mapping import (
    FeatureList,
    FeatureListSource,
    map_salient_features,
    map_terms,
    read_feature_list,
)
from opinionflow.mining.methods import DEFAULT_METHOD, Method
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, Extractor, split_into_batches
from opinionflow.sources.limits import MAX_REVIEW_CHARACTERS

_MISSING_VALUE_STRINGS = frozenset({"None", "nan", "<NA>", "NaT"})  # from Python, NumPy and pandas


@overload
def analyze(  # type: ignore[overload-overlap]
    texts: str, *, method: str | Method = ..., features: FeatureListSource | None = ...
) -> Analysis: ...
@overload
def analyze(
    texts: Iterable[str | None], *, method: str | Method = ..., features: FeatureListSource | None = ...
) -> Analyses: ...
def analyze(
    texts: str | Iterable[str | None],
    *,
    method: str | Method = DEFAULT_METHOD,
    features: FeatureListSource | None = None,
) -> Analysis | Analyses:
    """Extract the triplets of one review, or of each of several.

    >>> analysis = analyze("The room was lovely but the wifi was slow.")
    >>> [(triplet.feature, triplet.opinion) for triplet in analysis.triplets]
    [('room', 'lovely'), ('wifi', 'slow')]

    Args:
        texts: A string, or an iterable or column of strings. A missing value counts as an empty text.
        method: The extraction method or its name.
        features: A feature list or its file. If given, each triplet's `salient_feature` is set from it.

    Returns:
        An `Analysis` for a string, and otherwise `Analyses` in input order.

    Raises:
        InputError: An item is not a string, or the method or feature list is invalid.
    """
    if isinstance(texts, str):
        return analyze([texts], method=method, features=features)[0]
    strings = _iterate_strings(texts)
    extractor = (Method(method) if isinstance(method, str) else method).load()
    feature_list = None if features is None else read_feature_list(features)
    analyses: list[Analysis] = []
    for batch in split_into_batches(strings, len):
        analyses += _analyze_batch(batch, extractor, feature_list)
    index = getattr(texts, "index", None)
    return Analyses(analyses, None if callable(index) else index)


def convert_triplets(
    cleaned: CleanedText, result: ExtractionResult, feature_list: FeatureList | None = None
) -> tuple[Triplet, ...]:
    """Convert the triplets of `result` to public ones, with offsets into the raw text of `cleaned`."""
    triplets = []
    features = _map_features(result.triplets, feature_list)
    for triplet, (salient_feature, term_feature) in zip(result.triplets, features, strict=True):
        start, end = triplet.feature_start, triplet.feature_end
        feature_span = (None, None) if start is None or end is None else cleaned.raw_span(start, end)
        opinion_span = cleaned.raw_span(triplet.opinion_start, triplet.opinion_end)
        values = triplet.feature, triplet.modifier, triplet.opinion, triplet.negated, triplet.polarity
        labels = triplet.rule, triplet.phrase, triplet.topic, triplet.request, term_feature
        triplets.append(Triplet._make((*values, salient_feature, *feature_span, *opinion_span, *labels)))
    return tuple(triplets)


def _iterate_strings(texts: Any) -> Iterator[str]:
    # Bytes, mappings and tables are iterable, but yield integers, keys or columns instead of reviews.
    if isinstance(texts, bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(
            f"Cannot analyze a {type(texts).__name__}. Pass a string, or a list or column of strings."
        )
    values = texts.to_pylist() if hasattr(texts, "to_pylist") else texts
    return (_convert_to_string(value, index) for index, value in enumerate(values))


def _convert_to_string(value: object, index: int) -> str:
    if isinstance(value, str):
        return str(value)
    if str(value) not in _MISSING_VALUE_STRINGS:
        raise InputError(f"Item {index} is the {type(value).__name__} {value!r:.60}; expected a string.")
    return ""


def _analyze_batch(
    texts: Sequence[str], extractor: Extractor, feature_list: FeatureList | None
) -> Iterator[Analysis]:
    reject_reasons = ["too_long" if len(text) > MAX_REVIEW_CHARACTERS else None for text in texts]
    cleaned_texts = [
        clean_with_offsets("" if reason else text) for text, reason in zip(texts, reject_reasons, strict=True)
    ]
    results = filter_and_extract([cleaned.text for cleaned in cleaned_texts], extractor, reject_reasons)
    for text, cleaned, result in zip(texts, cleaned_texts, results, strict=True):
        if isinstance(result, str):
            yield Analysis(text, reason=result)
        else:
            yield Analysis(text, convert_triplets(cleaned, result, feature_list))


def _map_features(
    triplets: Sequence[ExtractedTriplet], feature_list: FeatureList | None
) -> list[tuple[str | None, str | None]]:
    """Return each triplet's `salient_feature` and `term_feature`."""
    if feature_list is None:
        return [(None, None)] * len(triplets)
    terms = list({triplet.feature for triplet in triplets if triplet.feature})
    term_features = dict(zip(terms, map_terms(terms, feature_list), strict=True))
    keys = [(triplet.feature, triplet.opinion, triplet.topic) for triplet in triplets]
    salient_features = map_salient_features(keys, feature_list, term_features)
    return [
        (salient_feature, term_features.get(triplet.feature or ""))
        for triplet, salient_feature in zip(triplets, salient_features, strict=True)
    ]
