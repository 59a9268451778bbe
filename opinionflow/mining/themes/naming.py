"""Name a theme in reviewers' own words, or else by its term and topic."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import count

import numpy as np

from opinionflow.mining.themes.centres import NARROW_TOPICS, KeyBatch, Weights
from opinionflow.mining.themes.clusters import Cluster
from opinionflow.mining.themes.keys import COMPLAINT, PRAISE, REQUEST, Key
from opinionflow.mining.themes.quotes import (
    NEGATION,
    Scores,
    compute_agreement,
    score_subject,
    select_quotes,
    sum_weights,
)
from opinionflow.mining.themes.wordings import DURATION_WORDING, Vectors, quantize_vectors
from opinionflow.mining.themes.words import is_truncated

_MAX_CANDIDATES = 200
_MIN_CENTRALITY = 0.3
_MIN_SIGN_SHARE = 0.5
_TOPIC_LABELS = {(COMPLAINT, "wait"): "long wait", (PRAISE, "wait"): "short wait"}
_STRAY_PUNCTUATION = re.compile(r"[^\w\s'’/&-]|(?<!\w)['’-]|['’-](?!\w)")


def choose_name(
    cluster: Cluster, keys: KeyBatch, weights: Weights, sign_shares: Scores, used_names: Container[str]
) -> tuple[str, Key]:
    """Return a name for `cluster` that is not in `used_names`, and the member whose words it consists of.

    Args:
        cluster: The cluster, whose `member_indices` index the next three arguments.
        keys: The keys of one group and kind.
        weights: The review count of each key.
        sign_shares: For each key, the share of such statements in the corpus that have its sign.
        used_names: The names of the group's other themes.
    """
    indices = cluster.member_indices
    candidates = list(_list_names(cluster, keys.take(indices), weights[indices], sign_shares[indices]))
    best_name, best_key = candidates[0]
    numbered_names = ((f"{best_name} ({number})", best_key) for number in count(2))
    return next(pair for pairs in (candidates, numbered_names) for pair in pairs if pair[0] not in used_names)


def _list_names(
    cluster: Cluster, members: KeyBatch, weights: Weights, sign_shares: Scores
) -> Iterator[tuple[str, Key]]:
    """Yield at least one name, best first, each with its member."""
    keys, topic = members.keys, cluster.topic
    # Many subjects share a theme such as "service: bad", but the commonest one is the topic itself.
    subject = cluster.subject or (topic if cluster.subject_weights.most_common(1)[0][0] == topic else "")
    centralities = members.vectors @ quantize_vectors(cluster.vector_sum[None])[0]
    indices = _rank_members(subject, keys, weights * sign_shares**2, centralities)
    if keys[0].kind == REQUEST:
        # What is asked for is the term, or else the content of the phrase: "map: update".
        for index in indices:
            key, wording = keys[index], members.wordings[index]
            if members.is_generic[index]:
                yield _format_name(key.term), key
            else:
                is_concise = not subject or len(key.phrase.split()) <= 2
                action = key.phrase if is_concise and not is_truncated(key.phrase) else wording
                yield _format_name(key.term if subject else "", action), key
        return
    signed_indices = [index for index in indices if sign_shares[index] >= _MIN_SIGN_SHARE]
    quotes = select_quotes(subject, members, weights, centralities, signed_indices)
    for key in quotes:
        yield (
            (f"no {_format_name(key.term)}" if key.phrase == "no" else _format_name(key.term, key.phrase)),
            key,
        )
    if not quotes:
        index = next(
            (index for index in indices if keys[index].subject == subject and members.wordings[index]),
            indices[0],
        )
        key, wording = keys[index], "" if members.is_generic[index] else members.wordings[index]
        term, label = key.term if subject else "", _TOPIC_LABELS.get((key.kind, topic), topic)
        if (term and topic) or topic in NARROW_TOPICS:
            yield _format_name(term, "" if label in term else label), key
        head = "duration" if wording == DURATION_WORDING else wording.partition(" ")[0]
        yield _format_name(term or topic, head) or _format_name(key.term, key.phrase), key


def _rank_members(subject: str, keys: Sequence[Key], weights: Scores, centralities: Vectors) -> list[int]:
    """Order the indices of the most frequent members by how common, typical and short their name would be."""
    scores = sum_weights([(key.subject, key.phrase) for key in keys], weights)
    scores *= sum_weights([key.term for key in keys], weights)
    if keys[0].kind != REQUEST:  # whose term matters most
        scores /= sum_weights([key.subject for key in keys], weights)
    scores *= sum_weights([key.topic for key in keys], weights)
    # Wordings ignore negations, so "can't wait" would be as typical as "had to wait".
    scores *= sum_weights([bool(NEGATION.search(key.phrase)) for key in keys], weights)
    scores *= centralities.clip(_MIN_CENTRALITY) ** 2
    indices = np.argsort(-scores, kind="stable")[:_MAX_CANDIDATES].tolist()
    for index in indices:
        scores[index] *= (
            score_subject(keys[index], subject) * _score_length(keys[index]) * _score_sign(keys[index])
        )
    return sorted(indices, key=lambda index: -scores[index])


def _score_sign(key: Key) -> float:
    """Prefer a phrase that has the sign of its kind even out of context: "expensive", not "low cost"."""
    if key.kind == REQUEST:
        return 1
    agreement = compute_agreement(key)
    return 3 if agreement > 0.1 else 2 if agreement > 0 else 1 if key.term else 0.3


def _score_length(key: Key) -> float:
    """Score a name from 0 to 1. The best have two or three words."""
    word_count = len(key.phrase.split()) + bool(key.term)
    if key.phrase.startswith(("more ", "less ")):  # a comparison that lacks its other half
        return 0.25
    return 0.5 if word_count <= 1 or key.phrase == "no" else min(1, 3 / word_count)


def _format_name(*parts: str) -> str:
    cleaned_parts = (" ".join(_STRAY_PUNCTUATION.sub(" ", part).split()) or part for part in parts)
    return ": ".join(filter(None, cleaned_parts))
