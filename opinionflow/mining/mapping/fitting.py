"""Extend a feature list so that it reproduces a stored term mapping."""

import re
from collections.abc import Mapping

from opinionflow.mining.mapping.feature_list import EXCLUSION_PREFIX, FeatureList
from opinionflow.mining.mapping.normalize import normalize_term
from opinionflow.mining.mapping.triplets import map_salient_features

_SEPARATORS = re.compile(r"[\s,;:]+")  # `normalize_term` ignores them, so a space can replace them
_UNLISTABLE = re.compile(r"^[!#]| #|^\W*$")


def fit_feature_list(
    features: FeatureList, term_features: Mapping[str, str | None], opinion_features: Mapping[str, str | None]
) -> FeatureList:
    """Add the aliases and exclusions that make `features` give a mapping from an earlier release.

    Args:
        features: The salient features of one group.
        term_features: The expected feature of each term.
        opinion_features: The expected feature of each opinion that has neither a feature nor a topic.

    Returns:
        A copy of `features`, which is equal to it if it already gives the mapping.
    """
    expected = {**opinion_features, **term_features}
    texts = sorted(expected)
    triplets = [(text, "", None) if text in term_features else (None, text, None) for text in texts]
    fitted = dict(features)
    listed_keys = {normalize_term(term) for name in features for term in (name, *features[name])}
    word_count = 1
    # A new entry also changes the mapping of longer compounds, so the shortest terms are corrected first.
    while True:
        entries = [
            entry
            for text, feature in zip(texts, map_salient_features(triplets, fitted), strict=True)
            if (entry := _build_entry(text, feature, expected[text]))
            and entry[1] not in fitted[entry[0]]
            and (entry[1].startswith(EXCLUSION_PREFIX) or normalize_term(entry[1]) not in listed_keys)
        ]
        if not entries:
            return fitted
        word_count = max(word_count, min(len(alias.split()) for _, alias in entries))
        for name, alias in entries:
            is_exclusion = alias.startswith(EXCLUSION_PREFIX)
            if len(alias.split()) <= word_count and (
                is_exclusion or normalize_term(alias) not in listed_keys
            ):
                fitted[name] += (alias,)
                listed_keys.add(normalize_term(alias))


def _build_entry(text: str, feature: str | None, expected_feature: str | None) -> tuple[str, str] | None:
    """Return the `(feature, alias)` that corrects the mapping of `text`, or None if there is none."""
    if feature == expected_feature or _UNLISTABLE.search(term := _SEPARATORS.sub(" ", text).strip()):
        return None
    return (expected_feature, term) if expected_feature else (str(feature), EXCLUSION_PREFIX + term)
