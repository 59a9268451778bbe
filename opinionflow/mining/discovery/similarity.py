"""Score whether two terms of a corpus name the same feature."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.cleaning.stop_words import LIGHT_NOUNS
from opinionflow.mining.discovery.terms import PERSON_NOUNS, Term
from opinionflow.mining.embeddings import correct_spelling, embed_phrases
from opinionflow.mining.mapping.feature_index import ATTRIBUTE_NOUNS
from opinionflow.mining.mapping.normalize import list_candidate_keys, list_term_keys, split_compound
from opinionflow.mining.mapping.similarity_tables import SIMILAR_TABLE, get_term_scores
from opinionflow.mining.word_sets import parse_word_set

_LIGHT_HEADS = ATTRIBUTE_NOUNS | LIGHT_NOUNS | {"member"}
# Head nouns that are interchangeable after the same modifier: "delivery boy" and "delivery agent".
_ROLE_NOUNS = PERSON_NOUNS | parse_word_set(
    "staff employee agent executive partner representative rep member team crew personnel worker"
)
# Synonyms in every kind of business that neither the pair table nor the embeddings relate closely enough.
_SYNONYM_SETS = [
    parse_word_set(keys)
    for keys in (
        "customerservice customersupport customercare support supportteam techsupport technicalsupport",
        "staff employee agent representative rep",
        "feature functionality function",
        "discount coupon voucher promo",
    )
]

_PROFILE_PSEUDO_COUNT = 0.05  # per topic and sign
_COMPOUND_PRIOR_COUNT = 8  # the opinions that a compound needs before it can differ from its words
_MIN_COMPOUND_OVERLAP = 0.87
_MAX_NEGATIVE_SHARE_GAP = 0.3
_MIN_SYNONYM_OVERLAP = 0.82
_OVERLAP_BIAS = 1.5  # the expected loss of overlap from sampling, times the number of opinions
_MAX_CORRECTED_OVERLAP = 0.91  # so a pair of rare terms needs a higher cosine
_MAX_TABLE_SCORE = 4
# The cosine and the topic overlap of a borderline pair, and the log odds per unit of each.
_NEUTRAL_COSINE, _COSINE_WEIGHT = 0.53, 8
_NEUTRAL_OVERLAP, _OVERLAP_WEIGHT = 0.95, 12


class Relation(IntEnum):
    """Why two terms name the same feature. A higher value is stronger evidence."""

    SYNONYM = 1  # "cab" and "taxi"
    MODIFIER = 2  # "battery" and "battery backup"
    HEAD = 3  # "crew" and "cabin crew"
    VARIANT = 4  # "wi-fi" and "wifi", "sound" and "sound quality"


class _Analysis(NamedTuple):
    words: list[str]  # spelling-corrected, head last, without a head that only names an attribute
    keys: set[str]


def find_related_terms(terms: Sequence[Term]) -> list[dict[int, tuple[Relation, float]]]:
    """Return, for each term, the relation and its strength for each earlier term with the same feature."""
    term_keys = {key for term in terms for key in list_term_keys(term.text)}
    analyses = [_analyze_term(term.text, term_keys) for term in terms]
    vectors = embed_phrases([" ".join(analysis.words) for analysis in analyses])
    cosines = (vectors @ vectors.T).round(4)
    profiles = np.array([term.profile for term in terms]) + _PROFILE_PSEUDO_COUNT
    topic_overlaps = _compute_topic_overlaps(profiles.sum(axis=2))
    table_scores = _build_table_scores(analyses)
    log_odds = (
        table_scores
        + _COSINE_WEIGHT * (cosines - _NEUTRAL_COSINE)
        + _OVERLAP_WEIGHT * (topic_overlaps - _NEUTRAL_OVERLAP)
    )
    log_odds[(topic_overlaps < _MIN_SYNONYM_OVERLAP) & (table_scores < _MAX_TABLE_SCORE)] = -np.inf

    def find_relation(index: int, other: int) -> tuple[Relation, float] | None:
        left, right = analyses[index], analyses[other]
        if not left.keys.isdisjoint(right.keys):
            return Relation.VARIANT, 0
        if table_scores[index, other] < 0:  # a breakfast room is no kind of room
            return None
        if relation := _find_compound_relation(left, right) or _find_compound_relation(right, left):
            # The bare "fire" is no name for the commoner "fire pit", but "crew" is one for "cabin crew".
            is_fragment = relation == Relation.MODIFIER and len(left.words) < len(right.words)
            overlap = _compare_profiles(profiles[index], profiles[other])
            return (relation, overlap) if overlap and not is_fragment else None
        score = log_odds[index, other]
        if score > 0 and (cosine := _compute_remainder_cosine(left.words, right.words)) is not None:
            score += _COSINE_WEIGHT * (cosine - cosines[index, other])
        return (Relation.SYNONYM, score) if score > 0 else None

    relations: list[dict[int, tuple[Relation, float]]] = [{} for _ in terms]
    is_candidate = (log_odds > 0) | _find_shared_keys(analyses)
    for index, other in np.argwhere(np.tril(is_candidate, -1)).tolist():
        if relation := find_relation(index, other):
            relations[index][other] = relation
    return relations


def _analyze_term(text: str, term_keys: set[str]) -> _Analysis:
    words = [correct_spelling(word) for word in split_compound(text)]
    keys = set(list_term_keys(text))
    # "Sound quality" is a variant of the term "sound", but "public area" of no term.
    if words[-1] in _LIGHT_HEADS and not term_keys.isdisjoint(list_candidate_keys("".join(words[:-1]))):
        words.pop()
    keys.update(list_candidate_keys("".join(words)))
    if len(words) > 1 and words[-1] in _ROLE_NOUNS:
        keys.add(f"{''.join(words[:-1])} role")
    return _Analysis(words, keys.union(*(synonyms for synonyms in _SYNONYM_SETS if keys & synonyms)))


def _compute_topic_overlaps(topic_counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the Bhattacharyya coefficient of each pair of rows, corrected for its bias in small samples."""
    totals = topic_counts.sum(axis=1, keepdims=True)
    roots = np.sqrt(topic_counts / totals)
    overlaps = roots @ roots.T
    corrected = (overlaps + _OVERLAP_BIAS * (1 / totals + 1 / totals.T)).clip(max=_MAX_CORRECTED_OVERLAP)
    return np.maximum(overlaps, corrected).round(9)


def _build_table_scores(analyses: Sequence[_Analysis]) -> NDArray[np.float64]:
    """Return the pair table's scores, averaged over both directions, so that a mere kind scores less."""
    keys = [list_candidate_keys("".join(analysis.words))[0] for analysis in analyses]
    indices = {key: index for index, key in reversed(list(enumerate(keys)))}
    scores = np.zeros((len(keys), len(keys)))
    for key, index in indices.items():
        for other, score in get_term_scores(SIMILAR_TABLE, key).items():
            if other in indices:
                scores[index, indices[other]] = score
    rows = [indices[key] for key in keys]
    return ((scores + scores.T) / 2).clip(max=_MAX_TABLE_SCORE)[np.ix_(rows, rows)]


def _find_shared_keys(analyses: Sequence[_Analysis]) -> NDArray[np.bool_]:
    """Return a mask of the pairs that have a key or a word in common."""
    indices_by_key: dict[str, list[int]] = {}
    for index, analysis in enumerate(analyses):
        for key in analysis.keys.union(*map(list_candidate_keys, analysis.words)):
            indices_by_key.setdefault(key, []).append(index)
    has_shared_key = np.zeros((len(analyses), len(analyses)), bool)
    for indices in indices_by_key.values():
        if len(indices) > 1:
            has_shared_key[np.ix_(indices, indices)] = True
    return has_shared_key


def _find_compound_relation(compound: _Analysis, part: _Analysis) -> Relation | None:
    length = len(part.words)
    if length >= len(compound.words):
        return None
    if not part.keys.isdisjoint(list_candidate_keys("".join(compound.words[-length:]))):
        return Relation.HEAD
    is_modifier = not part.keys.isdisjoint(list_candidate_keys("".join(compound.words[:length])))
    return Relation.MODIFIER if is_modifier else None


def _compare_profiles(profile: NDArray[np.float64], reference: NDArray[np.float64]) -> float:
    """Return the topic overlap of two profiles, or 0 if they differ too much in topics or in sign."""
    reference = reference / reference.sum()
    shares = (profile + _COMPOUND_PRIOR_COUNT * reference) / (profile.sum() + _COMPOUND_PRIOR_COUNT)
    overlap = float(np.sqrt(shares.sum(axis=1) * reference.sum(axis=1)).sum())
    has_same_sign = abs(shares[:, 1].sum() - reference[:, 1].sum()) <= _MAX_NEGATIVE_SHARE_GAP
    return overlap if overlap >= _MIN_COMPOUND_OVERLAP and has_same_sign else 0


def _compute_remainder_cosine(left: list[str], right: list[str]) -> float | None:
    """Return the cosine without the shared words, which alone make "hot water" similar to "hot tub"."""
    shared = set(left) & set(right)
    if not shared or set(left) == set(right):
        return None
    vectors = embed_phrases(
        [" ".join(word for word in words if word not in shared) for words in (left, right)]
    )
    return round(float(vectors[0] @ vectors[1]), 4)
