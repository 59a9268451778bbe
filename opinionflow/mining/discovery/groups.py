"""Discover the features of one `--group` value, as single nouns or as groups of terms."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.mining.discovery.salience import find_critical_drop, find_opinion_targets
from opinionflow.mining.discovery.synonyms import TermGroup, group_synonyms, merge_entity_groups
from opinionflow.mining.discovery.terms import read_terms
from opinionflow.mining.mapping.tables import FeatureSelection
from opinionflow.mining.mapping.triplets import OVERRIDING_TOPICS

# Grouping compares pairs of terms, so it takes only this many per feature sought: those with most opinions.
TERMS_PER_FEATURE = 12
MIN_TERM_COUNT = 360
MAX_TERM_COUNT = 2000
_TOPIC_NAME_WEIGHT = 4  # "price" names its group unless another term, such as "salary", is far commoner


def discover_nouns(terms: pa.Table, min_features: int) -> FeatureSelection:
    """Select single nouns by the paper's method from the output of `count_nouns` for one group."""
    nouns = terms.sort_by([("phi", "descending"), ("feature", "ascending")])
    review_counts, opinion_counts = nouns["reviews"].to_numpy(), nouns["opined"].to_numpy()
    base_rate = opinion_counts.sum() / review_counts.sum()
    nouns = nouns.filter(find_opinion_targets(review_counts, opinion_counts, base_rate))
    names = nouns["feature"][: find_critical_drop(nouns["phi"].to_numpy(), min_features)]
    return FeatureSelection(dict.fromkeys(names.to_pylist(), ()))


def discover_term_groups(terms: pa.Table, min_features: int) -> FeatureSelection:
    """Select groups of synonymous nouns and phrases from the output of `count_terms` for one group."""
    mentions = terms.filter(pc.field("topic").is_null())
    base_rate = pc.sum(mentions["opined"]).as_py() / pc.sum(mentions["reviews"]).as_py()
    term_count = min(max(TERMS_PER_FEATURE * min_features, MIN_TERM_COUNT), MAX_TERM_COUNT)
    entity_group, groups = merge_entity_groups(group_synonyms(read_terms(terms, term_count)))
    groups += [entity_group] if entity_group else []
    if not groups:
        return FeatureSelection({})
    groups.sort(key=lambda group: (-_sum_statistics(group)[0], group[0].text))
    phi, review_counts, opinion_counts = np.array([_sum_statistics(group) for group in groups]).T

    # The groups with most opinions are features whatever their opinion rate and their rank.
    has_many_opinions = np.zeros(len(groups), bool)
    has_many_opinions[np.argsort(-opinion_counts, kind="stable")[: (min_features + 1) // 2]] = True
    targets = np.flatnonzero(
        has_many_opinions | find_opinion_targets(review_counts, opinion_counts, base_rate)
    )
    is_salient = has_many_opinions.copy()
    is_salient[targets[: find_critical_drop(phi[targets], min_features)]] = True
    features = dict(_name_group(groups[index]) for index in np.flatnonzero(is_salient))
    return FeatureSelection(features, tuple(term.text for term in entity_group))


def _sum_statistics(group: TermGroup) -> tuple[float, int, int]:
    """Sum `phi`, `reviews` and `opined`. A mention of "hotel room" is already counted as one of "room"."""
    texts = {term.text for term in group}
    counted = [term for term in group if " " not in term.text or texts.isdisjoint(term.text.split())]
    return (
        round(sum(term.phi for term in counted), 6),
        sum(term.review_count for term in counted),
        sum(term.opined_count for term in group),
    )


def _name_group(group: TermGroup) -> tuple[str, tuple[str, ...]]:
    """Return the name of `group`, which is its commonest term, and its aliases."""
    weights = [
        term.count_opinions() * (_TOPIC_NAME_WEIGHT if term.text in OVERRIDING_TOPICS else 1)
        for term in group
    ]
    name = group[weights.index(max(weights))].text
    return name, tuple(term.text for term in group if term.text != name)
