"""Choose the features of each group: the listed ones, else the frozen ones, else the discovered ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import find_group_starts, with_columns
from opinionflow.mining.discovery.groups import discover_nouns, discover_term_groups
from opinionflow.mining.mapping.feature_list import FeatureList, select_group_features
from opinionflow.mining.mapping.tables import FeatureSelection
from opinionflow.mining.mapping.terms import map_names


@dataclass(frozen=True)
class FeatureOptions:
    """The parameters of feature selection."""

    min_features: int
    group_terms: bool  # discover groups of phrases and synonyms, instead of the paper's single nouns
    listed_features: FeatureList | None = None
    drop_unused: bool = False  # omit the frozen features and aliases that no review mentions

    def get_listed_features(self, group: str) -> FeatureList:
        """Return the features that `--features` lists for `group`, which may be none."""
        return select_group_features(self.listed_features or {}, group)


def select_features(
    terms: pa.Table, options: FeatureOptions, frozen_features: Mapping[str, FeatureList]
) -> Iterator[tuple[str, FeatureSelection]]:
    """Yield each group with its features.

    Args:
        terms: The output of `count_terms` or `count_nouns` for the entire corpus.
        options: The parameters of the selection.
        frozen_features: The features of each group in the previous commit.
    """
    if not len(terms):
        yield "", FeatureSelection(options.get_listed_features(""))
    # Rounding removes the floating-point error that depends on the order of summation.
    terms = with_columns(terms, phi=pc.round(terms["phi"], 6)).sort_by("group")
    starts, lengths = np.unique(find_group_starts(terms, ["group"]), return_counts=True)
    discover = discover_term_groups if options.group_terms else discover_nouns
    for start, length in zip(starts, lengths, strict=True):
        group_terms = terms.slice(start, length)
        group = group_terms["group"][0].as_py()
        selection = discover(group_terms, options.min_features)
        if features := options.get_listed_features(group):
            selection = selection._replace(features=features)
        elif features := frozen_features.get(group, {}):
            if options.drop_unused:
                features = _drop_unused_terms(features, set(group_terms["feature"].to_pylist()))
            names = list(selection.features)
            matches = zip(names, map_names(names, features), strict=True)
            candidates = tuple(name for name, feature in matches if feature is None)
            selection = selection._replace(features=features, candidates=candidates)
        yield group, selection


def _drop_unused_terms(features: FeatureList, terms: set[str]) -> FeatureList:
    return {name: tuple(filter(terms.__contains__, features[name])) for name in features if name in terms}
