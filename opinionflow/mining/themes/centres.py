"""Cluster the keys of one subject around centres, and match any key to the nearest centre."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.themes.keys import REQUEST, Key
from opinionflow.mining.themes.wordings import GENERIC_WORDINGS, Vectors, embed_wordings, list_wordings

# A subject has one statement in each of these topics, however it is worded: "pricey", "$50 a day".
NARROW_TOPICS = ("price", "wait", "noise", "cleanliness", "quality", "comfort")
_MIN_SIMILARITY = 0.75  # to a centre, including the bonus
_TOPIC_BONUS = 0.125
_MIN_DEFAULT_SHARE = 0.4
_REQUEST_WEIGHT_FACTOR = 0.25  # requests are few, and may only reach their support by merging

Indices = NDArray[np.intp]
Weights = NDArray[np.int64]


class Centre(NamedTuple):
    """A cluster's representative key. The fields are stored, so that an append extends the themes."""

    key: Key
    is_default: bool = False  # the fallback for unmatched keys of its subject and topic
    theme: str = ""
    names_theme: bool = False


class KeyBatch(NamedTuple):
    """Keys, with aligned arrays for comparing them."""

    keys: list[Key]
    wordings: NDArray[np.object_]
    vectors: Vectors
    topic_hashes: NDArray[np.int64]
    is_generic: NDArray[np.bool_]

    @classmethod
    def from_keys(cls, keys: Sequence[Key]) -> Self:
        """Embed the wordings of `keys`."""
        wordings, index_by_wording = list_wordings(keys), dict(zip(GENERIC_WORDINGS, count(), strict=False))
        indices = np.array(
            [index_by_wording.setdefault(wording, len(index_by_wording)) for wording in wordings], np.intp
        )
        return cls(
            keys=list(keys),
            wordings=np.array(wordings, object),
            vectors=embed_wordings(list(index_by_wording))[indices],
            topic_hashes=np.array([hash(key.topic) for key in keys], np.int64),
            is_generic=indices < len(GENERIC_WORDINGS),
        )

    def take(self, indices: Sequence[int] | Indices) -> KeyBatch:
        """Return the keys at `indices`."""
        keys = [self.keys[index] for index in np.asarray(indices).tolist()]
        return KeyBatch(
            keys,
            self.wordings[indices],
            self.vectors[indices],
            self.topic_hashes[indices],
            self.is_generic[indices],
        )


def match_centres(
    keys: KeyBatch, centres: KeyBatch, is_default: NDArray[np.bool_]
) -> tuple[Indices, NDArray[np.bool_]]:
    """Match each key to the nearest of `centres` within the threshold, else to the default of its topic.

    Returns:
        Each key's index in `centres`, which must not be empty, or -1; and whether it is within the threshold.
    """
    similarities = _compute_similarities(keys, centres)
    is_fallback = (keys.topic_hashes[:, None] == centres.topic_hashes) & is_default
    is_near = similarities.max(axis=1) >= _MIN_SIMILARITY
    defaults = np.where(is_fallback.any(axis=1), is_fallback.argmax(axis=1), -1)
    return np.where(is_near, similarities.argmax(axis=1), defaults), is_near


def find_centres(
    keys: KeyBatch, weights: Weights, stored_centres: Sequence[Centre], min_weight: float
) -> list[Centre]:
    """Choose centres among the `keys` of one subject, by weighted Taylor-Butina clustering.

    Each step selects the key with the most unassigned reviews within the threshold, and assigns them to it.

    Args:
        keys: The keys, which include those of `stored_centres`. Their order breaks ties.
        weights: The review count of each key.
        stored_centres: The centres of an earlier commit, whose neighbours are assigned first.
        min_weight: The minimum weight of a centre, unless it is the first of its subject and topic.

    Returns:
        `stored_centres`, followed by the new ones.
    """
    is_near = _compute_similarities(keys, keys) >= _MIN_SIMILARITY
    has_subject = bool(keys.keys[0].subject)
    unassigned_weights = weights.astype(np.float32)
    densities, is_eligible = is_near @ unassigned_weights, is_near.diagonal().copy()
    if keys.keys[0].kind == REQUEST and not has_subject:
        min_weight *= _REQUEST_WEIGHT_FACTOR
    thresholds = np.full(len(weights), 1 if has_subject else min_weight, float)
    # A key's own weight favours a common wording over a long one that is near two clusters.
    priorities, indices = weights**0.25, []

    def choose_centre(index: int) -> None:
        indices.append(index)
        members = np.flatnonzero(is_near[index] & (unassigned_weights > 0))
        densities[:] -= unassigned_weights[members] @ is_near[members]
        unassigned_weights[members], is_eligible[members] = 0, False
        thresholds[keys.topic_hashes == keys.topic_hashes[index]] = min_weight

    for centre in stored_centres:
        choose_centre(keys.keys.index(centre.key))
    while (scores := densities * priorities * (is_eligible & (densities >= thresholds))).any():
        choose_centre(int(scores.argmax()))
    centres = [*stored_centres, *(Centre(keys.keys[index]) for index in indices[len(stored_centres) :])]
    if not has_subject or keys.keys[0].kind == REQUEST:
        return centres
    topic_weights = (keys.topic_hashes[indices, None] == keys.topic_hashes) * weights
    return _mark_defaults(centres, (topic_weights * is_near[indices]).sum(axis=1) / topic_weights.sum(axis=1))


def _mark_defaults(centres: list[Centre], topic_shares: NDArray[np.float64]) -> list[Centre]:
    """Make the largest centre of each topic its default, if the topic is unlikely to mix statements."""
    for topic in {centre.key.topic for centre in centres} - {""}:
        indices = [index for index, centre in enumerate(centres) if centre.key.topic == topic]
        largest = max(indices, key=topic_shares.__getitem__)
        is_uniform = (
            topic in NARROW_TOPICS
            or (len(indices) == 1 and not centres[0].key.is_salient)
            or topic_shares[largest] >= _MIN_DEFAULT_SHARE
        )
        if is_uniform and not any(centres[index].is_default for index in indices):
            centres[largest] = centres[largest]._replace(is_default=True)
    return centres


def _compute_similarities(keys: KeyBatch, others: KeyBatch) -> Vectors:
    same_topic = keys.topic_hashes[:, None] == others.topic_hashes
    similarities = keys.vectors @ others.vectors.T + same_topic * np.float32(_TOPIC_BONUS)
    # A generic wording is similar only to keys with the same topic.
    similarities[keys.is_generic] *= same_topic[keys.is_generic]
    return similarities
