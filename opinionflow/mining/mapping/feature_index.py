"""Lookup tables from normalized terms to the features of a feature list."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache

from opinionflow.mining.embeddings import get_frequency_rank
from opinionflow.mining.mapping.feature_list import EXCLUSION_PREFIX, FeatureList, select_group_features
from opinionflow.mining.mapping.normalize import list_candidate_keys, list_term_keys
from opinionflow.mining.mapping.similarity_tables import IMPLIED_TABLE, SIMILAR_TABLE, get_term_scores
from opinionflow.mining.word_sets import parse_word_set

# Domain-independent head nouns that name an attribute of their modifier: "room size" maps to "room".
ATTRIBUTE_NOUNS = parse_word_set(
    """size quality level life condition design layout style type range selection choice option variety
    area space section facility access speed performance capacity strength system setup experience
    issue problem situation process availability"""
)
_COORDINATOR = re.compile(r" and |&|(?<=\w{3})/(?=\w{3})")


class FeatureIndex:
    """The lookup tables of `features`. No table depends on the order of the features.

    Attributes:
        by_name: The feature of each key of a name or an alias.
    """

    def __init__(self, features: FeatureList) -> None:
        self._exclusions: dict[str, frozenset[str]] = {}
        self._terms: list[tuple[str, str]] = []  # (feature, name or alias)
        for name, aliases in select_group_features(features, None).items():
            self._terms += [(name, term) for term in (name, *aliases) if term[:1] != EXCLUSION_PREFIX]
            for term in (alias[1:] for alias in aliases if alias[:1] == EXCLUSION_PREFIX):
                for key in list_term_keys(term):
                    self._exclusions[key] = self._exclusions.get(key, frozenset()) | {name}
        entries = sorted(
            (rank, name, key) for name, term in self._terms for rank, key in _iterate_ranked_keys(name, term)
        )
        self.by_name = {key: name for _, name, key in reversed(entries) if key}

    def get_excluding_features(self, keys: list[str]) -> frozenset[str]:
        """Return the features that exclude one of `keys`."""
        return frozenset().union(*filter(None, map(self._exclusions.get, keys)))

    @cached_property
    def by_similar_term(self) -> dict[str, str]:
        """The highest-scoring feature of each term that is similar to a name or an alias."""
        return self._index_table(SIMILAR_TABLE)

    @cached_property
    def by_implying_opinion(self) -> dict[str, str]:
        """The highest-scoring feature of each opinion that implies a name or an alias."""
        return self._index_table(IMPLIED_TABLE) | self.by_name

    @cached_property
    def exceptional_compounds(self) -> set[str]:
        """The compounds that must not map to their head noun, such as "breakfast room"."""
        scores = (item for key in self.by_name for item in get_term_scores(SIMILAR_TABLE, key).items())
        return {term for term, score in scores if score < 0}

    def _index_table(self, table_name: str) -> dict[str, str]:
        entries = sorted(
            (-score, name, other)
            for name, term in self._terms
            for _, key in _iterate_ranked_keys(name, term)
            if self.by_name.get(key) == name
            for other, score in get_term_scores(table_name, key).items()
            if score >= 0 and (table_name == IMPLIED_TABLE or not _is_broader(other, term, term != name))
        )
        return {other: name for _, name, other in reversed(entries)}


def get_feature_index(features: FeatureList) -> FeatureIndex:
    """Return the index of `features`. It is cached, because each batch and each shard needs it."""
    return _build_feature_index(tuple(features.items()))


@lru_cache(maxsize=16)
def _build_feature_index(items: tuple[tuple[str, tuple[str, ...]], ...]) -> FeatureIndex:
    return FeatureIndex(dict(items))


def look_up_feature(
    features_by_key: Mapping[str, str], keys: list[str], excluded: Collection[str]
) -> str | None:
    """Return the feature of the first of `keys` in `features_by_key`, unless it is in `excluded`."""
    for key in keys:
        if key in features_by_key:
            return None if features_by_key[key] in excluded else features_by_key[key]
    return None


def _is_broader(key: str, term: str, is_alias: bool) -> bool:
    """Return whether `key` is a word of `term`, or is more frequent in reviews than the alias `term`.

    A general word is more frequent than the words for its kinds: "staff" than "waiter".
    """
    words = term.split()
    if len(words) > 1 and any(key in list_candidate_keys(word) for word in words):
        return True
    return is_alias and get_frequency_rank(key) < get_frequency_rank(term)


def _iterate_ranked_keys(name: str, term: str) -> Iterator[tuple[tuple[bool, bool], str]]:
    """Yield (rank, key) for a name or an alias. A part and a singularized key have a higher, worse rank."""
    *modifier, head = term.split() or [""]
    # "food & drink" also matches "food" and "drink", and the name "battery life" also matches "battery".
    parts = _COORDINATOR.split(term)
    if term == name and head in ATTRIBUTE_NOUNS:
        parts.append("".join(modifier))
    for is_part, variant in ((False, term), *((True, part) for part in parts)):
        yield from (((is_part, index > 0), key) for index, key in enumerate(list_term_keys(variant)))
