"""Group the terms of a corpus that name the same feature."""

from collections.abc import Sequence

from opinionflow.mining.discovery.similarity import Relation, find_related_terms
from opinionflow.mining.discovery.terms import Term
from opinionflow.mining.embeddings import embed_phrases
from opinionflow.mining.mapping.normalize import normalize_term, split_compound
from opinionflow.mining.mapping.triplets import OVERALL_TOPIC

TermGroup = list[Term]  # by descending `opined_count`

# A member attracts synonyms if it has this share of its leader's opinions. Rarer ones would form chains.
_MIN_CORE_SHARE = 0.25
# A term names an overriding topic if this share of its opinions has that topic, and it is close to a seed.
_MIN_TOPIC_SHARE = 0.35
_MIN_SEED_COSINE = 0.45
_TOPIC_SEEDS = {"price": ("price", "cost", "fee", "fare", "rate", "value", "pay"), "noise": ("noise",)}
# A group names the entity if this share of its opinions have the topic `overall`.
_MIN_OVERALL_SHARE = 0.4
_MIN_BRAND_OVERALL_SHARE = 0.3
_ENTITY_NOUNS = ("product", "item", "piece", "unit", "brand", "company")  # name the entity in every domain


def group_synonyms(terms: Sequence[Term]) -> list[TermGroup]:
    """Cluster `terms`, which are sorted by descending `opined_count`, by leader clustering.

    Each term joins the group of the earlier term that it is most related to, or else leads a new one.
    """
    if not terms:
        return []
    groups: dict[int | str, TermGroup] = {}
    group_keys: list[int | str] = []  # of each term: its topic, or the index of its leader

    def may_join(term: Term, other_index: int, relation: Relation) -> bool:
        other, key = terms[other_index], group_keys[other_index]
        is_compound_of_other = relation != Relation.SYNONYM and len(term.text) > len(other.text)
        if relation == Relation.VARIANT or is_compound_of_other:
            return True
        return key not in _TOPIC_SEEDS and other.opined_count >= _MIN_CORE_SHARE * groups[key][0].opined_count

    keys_by_spelling: dict[str, int | str] = {}  # a feature list cannot separate "pay out" and "payout"
    topics, relations = _find_topics(terms), find_related_terms(terms)
    for index, term in enumerate(terms):
        matches = [
            other for other, (relation, _) in relations[index].items() if may_join(term, other, relation)
        ]
        related_key = group_keys[max(matches, key=relations[index].__getitem__)] if matches else index
        key = keys_by_spelling.setdefault(normalize_term(term.text), topics[index] or related_key)
        group_keys.append(key)
        groups.setdefault(key, []).append(term)
    return list(groups.values())


def merge_entity_groups(groups: Sequence[TermGroup]) -> tuple[TermGroup, list[TermGroup]]:
    """Merge the groups that name the reviewed entity: its kind, its brand, "product" or "place".

    Returns:
        The merged group, which may be empty, and the other groups.
    """
    shares = [
        1 if group[0].text in _ENTITY_NOUNS else _compute_topic_share(group, OVERALL_TOPIC)
        for group in groups
    ]
    # A brand has a lower `overall` share, but precedes the entity's kind: "acme" in "acme insurance".
    brands = {
        term.text.partition(" ")[0]
        for group, share in zip(groups, shares, strict=True)
        for term in group
        if share >= _MIN_OVERALL_SHARE
    }
    entity_terms: TermGroup = []
    other_groups = []
    for group, share in zip(groups, shares, strict=True):
        if share >= (_MIN_BRAND_OVERALL_SHARE if group[0].text in brands else _MIN_OVERALL_SHARE):
            entity_terms += group
        else:
            other_groups.append(group)
    return sorted(entity_terms, key=lambda term: (-term.opined_count, term.text)), other_groups


def _find_topics(terms: Sequence[Term]) -> list[str | None]:
    """Return the overriding topic that each term is a name of: price for "fare", but none for "parking"."""
    topics: list[str | None] = [term.text if term.text in _TOPIC_SEEDS else None for term in terms]
    head_vectors = embed_phrases([split_compound(term.text)[-1] for term in terms])
    for topic, seeds in _TOPIC_SEEDS.items():
        cosines = (head_vectors @ embed_phrases(seeds).T).max(axis=1)
        for index, term in enumerate(terms):
            if cosines[index] >= _MIN_SEED_COSINE and _compute_topic_share([term], topic) >= _MIN_TOPIC_SHARE:
                topics[index] = topics[index] or topic
    return topics


def _compute_topic_share(group: TermGroup, topic: str) -> float:
    # The pseudo-count keeps one or two opinions from deciding.
    return sum(term.count_opinions(topic) for term in group) / (sum(map(Term.count_opinions, group)) + 3)
