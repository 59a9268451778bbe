"""Map tables of triplets and nouns to salient features, once for each distinct key."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import explode_column, with_columns
from opinionflow.mining.mapping.feature_list import FeatureList
from opinionflow.mining.mapping.terms import map_names, map_terms
from opinionflow.mining.mapping.triplets import map_salient_features


class FeatureSelection(NamedTuple):
    """The features of one `--group` value."""

    features: FeatureList
    entity_terms: tuple[str, ...] = ()  # the terms for the reviewed entity as a whole: "headphone", "product"
    candidates: tuple[str, ...] = ()  # the features that `--rediscover` would add


def map_triplets(
    reviews: pa.Table, get_selection: Callable[[str], FeatureSelection], frozen_terms: pa.Table | None = None
) -> pa.Table:
    """Map the triplets of `reviews` to the salient features of their group.

    Args:
        reviews: A table with `group` and `triplets`. Other columns are passed through.
        get_selection: Returns the features of a group.
        frozen_terms: The output of an earlier `frozen_features.build_term_mapping`, which takes precedence.

    Returns:
        One row per triplet, with `salient_feature`; `term_feature`, the salient feature of its `feature`
        regardless of its topic; and `names_entity`, whether its `feature` is a term for the whole entity.
    """
    triplets = explode_column(reviews, "triplets")
    groups = pc.unique(triplets["group"]).to_pylist()
    if len(groups) <= 1:
        group = groups[0] if groups else ""
        return _map_group_triplets(triplets, group, get_selection(group), frozen_terms)
    return pa.concat_tables(
        _map_group_triplets(
            triplets.filter(pc.field("group") == group), group, get_selection(group), frozen_terms
        )
        for group in groups
    )


def add_term_feature_rows(triplets: pa.Table) -> pa.Table:
    """Return one row for each feature that a triplet counts for, with that feature as `salient_feature`.

    "Noisy room" counts for its `salient_feature`, noise, and for its `term_feature`, room.
    """
    rows = triplets.filter(pc.field("term_feature") != pc.field("salient_feature"))
    return pa.concat_tables([triplets, with_columns(rows, salient_feature=rows["term_feature"])])


def map_nouns(nouns: pa.Table, get_selection: Callable[[str], FeatureSelection]) -> pa.Array:
    """Return, for each `group` and `feature` in `nouns`, the salient feature with that name or alias."""

    def map_keys(keys: list[tuple[str, str]]) -> list[str | None]:
        nouns_by_group: dict[str, list[str]] = {}
        for group, noun in keys:
            nouns_by_group.setdefault(group, []).append(noun)
        features = {
            group: iter(map_names(names, get_selection(group).features))
            for group, names in nouns_by_group.items()
        }
        return [next(features[group]) for group, _ in keys]

    return _map_distinct_rows([nouns["group"], nouns["feature"]], map_keys)


def _map_group_triplets(
    triplets: pa.Table, group: str, selection: FeatureSelection, frozen_terms: pa.Table | None
) -> pa.Table:
    features, terms, topics = selection.features, triplets["feature"], triplets["topic"]
    distinct_terms = pc.unique(terms).drop_null().to_pylist()
    term_features = _get_frozen_features(frozen_terms, group, False, terms, features)
    new_terms = [term for term in distinct_terms if term not in term_features]
    term_features |= zip(new_terms, map_terms(new_terms, features), strict=True)

    # The opinion matters only to a triplet with neither a feature nor a topic.
    opinions = pc.if_else(pc.is_null(pc.coalesce(terms, topics)), triplets["opinion"], "")
    opinion_features = _get_frozen_features(frozen_terms, group, True, opinions, features)

    def map_keys(keys: list[tuple[str | None, str, str | None]]) -> list[str | None]:
        matches = zip(keys, map_salient_features(keys, features, term_features), strict=True)
        return [opinion_features.get(key[1], feature) if key[1] else feature for key, feature in matches]

    return with_columns(
        triplets,
        salient_feature=_map_distinct_rows([terms, opinions, topics], map_keys),
        term_feature=_map_distinct_rows([terms], lambda keys: [term_features.get(term) for (term,) in keys]),
        names_entity=pc.is_in(terms, pa.array(selection.entity_terms, pa.string())),
    )


def _get_frozen_features(
    frozen_terms: pa.Table | None, group: str, implied: bool, terms: pa.ChunkedArray, features: FeatureList
) -> dict[str, str | None]:
    """Return the frozen feature of each of `terms` that has an entry, unless it has left `features`."""
    if frozen_terms is None:
        return {}
    rows = frozen_terms.filter(pc.is_in(frozen_terms["term"], terms))
    rows = rows.filter((pc.field("group") == group) & (pc.field("implied") == implied))
    entries = zip(rows["term"].to_pylist(), rows["salient_feature"].to_pylist(), strict=True)
    return {term: feature for term, feature in entries if feature is None or feature in features}


def _map_distinct_rows(
    columns: Sequence[pa.ChunkedArray], map_keys: Callable[[list[Any]], list[str | None]]
) -> pa.Array:
    """Call `map_keys` on the distinct rows of `columns`, as tuples, and return its result for every row."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
        codes = codes * len(encoded.dictionary) + encoded.indices.to_numpy()
    _, first_rows, key_indices = np.unique(codes, return_index=True, return_inverse=True)
    keys = list(zip(*(column.take(first_rows).to_pylist() for column in columns), strict=True))
    return pa.array(map_keys(keys), pa.string()).take(key_indices)
