"""Map terms to salient features (polarity paper, section 3.4)."""

from collections.abc import Sequence

from opinionflow.mining.embeddings import correct_spelling
from opinionflow.mining.mapping.feature_index import (
    ATTRIBUTE_NOUNS,
    FeatureIndex,
    get_feature_index,
    look_up_feature,
)
from opinionflow.mining.mapping.feature_list import FeatureList
from opinionflow.mining.mapping.normalize import list_candidate_keys, list_term_keys, split_compound
from opinionflow.mining.word_sets import is_measured_rate


def map_terms(terms: Sequence[str], features: FeatureList) -> list[str | None]:
    """Map each term to the feature that it names or is most similar to.

    Args:
        terms: Lower-case lemmas or compounds, such as "front desk".
        features: The aliases and exclusions of each feature.

    Returns:
        The feature of each term, in order, or None where no feature matches.
    """
    index = get_feature_index(features)
    return [_map_compound(split_compound(term), index, frozenset()) for term in terms]


def map_names(terms: Sequence[str], features: FeatureList) -> list[str | None]:
    """Map each term to the feature that has it as a name or an alias, or to None."""
    index = get_feature_index(features)
    return [look_up_feature(index.by_name, list_term_keys(term), ()) for term in terms]


def _map_compound(words: list[str], index: FeatureIndex, excluded: frozenset[str]) -> str | None:
    """Map `words` to a feature that is not in `excluded`, the features that exclude a longer compound."""
    keys = list_candidate_keys("".join(words))
    excluded |= index.get_excluding_features(keys)
    if feature := look_up_feature(index.by_name, keys, excluded):
        return feature
    similar_feature = look_up_feature(index.by_similar_term, keys, excluded)
    if len(words) < 2:
        if similar_feature or not words or (correction := correct_spelling(words[0])) == words[0]:
            return similar_feature
        return _map_compound([correction], index, excluded)
    if is_measured_rate(words):
        return None if len(words) == 2 else _map_compound(words[1:], index, excluded)
    if not index.exceptional_compounds.isdisjoint(keys):
        return similar_feature or _map_compound(words[:-1], index, excluded)
    modifier_feature = _map_compound(words[:-1], index, excluded) if words[-1] in ATTRIBUTE_NOUNS else None
    return modifier_feature or _map_compound(words[1:], index, excluded) or similar_feature
