"""A cluster of keys, and the arrays by which clusters are compared."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.themes.centres import NARROW_TOPICS, Centre, Indices, KeyBatch, Weights
from opinionflow.mining.themes.keys import REQUEST
from opinionflow.mining.themes.wordings import Vectors, embed_wordings, quantize_vectors

_LIGHT_NOUN = re.compile(
    r"\b(option|ability|feature|function|way)s?\b( to| for| of)?"
)  # would inflate subject similarity
MIN_GENERIC_SHARE = 0.4
_MIN_TOPIC_SIMILARITY = 0.5  # of a subject that only names its topic: "cost", of price
_MIN_SYNONYM_SIMILARITY = 0.65
_MIN_REQUEST_SYNONYM_SIMILARITY = 0.7  # higher, since requests have no wording that must also match
# For a subject to be the cluster's: its share of the members that have a subject, and of all members.
_MIN_SUBJECT_SHARE, _MIN_TOTAL_SHARE = 0.55, 0.2

Mask = NDArray[np.bool_]


@dataclass
class Cluster:
    """Centres, and the keys that they take. A weight is a number of reviews, summed over keys."""

    centres: list[Centre]
    member_indices: list[int]
    subject_weights: Counter[str]
    topic_weights: Counter[str]
    generic_weight: int
    vector_sum: Vectors  # of the wordings that are near a centre, by weight

    @classmethod
    def from_centre(
        cls, centre: Centre, keys: KeyBatch, weights: Weights, indices: Indices, is_near: Mask
    ) -> Self:
        """Build the cluster of `centre`, whose members are at `indices` in `keys` and `weights`."""
        weights, topic_weights = weights[indices], Counter[str]()
        for index, weight in zip(indices.tolist(), weights.tolist(), strict=True):
            topic_weights[keys.keys[index].topic] += weight
        return cls(
            [centre],
            indices.tolist(),
            Counter({centre.key.subject: topic_weights.total()}),
            topic_weights,
            int(weights @ keys.is_generic[indices]),
            (weights * is_near).astype(np.float32) @ keys.vectors[indices],
        )

    @property
    def weight(self) -> int:
        return self.topic_weights.total()

    @property
    def subject(self) -> str:
        """The subject that most members with a subject have, or "" if none has enough."""
        weights = self.subject_weights
        subject = max(weights, key=lambda subject: weights[subject] if subject else 0)
        threshold = max(_MIN_SUBJECT_SHARE * (self.weight - weights[""]), _MIN_TOTAL_SHARE * self.weight)
        return subject if weights[subject] >= threshold or "" not in weights else ""

    @property
    def topic(self) -> str:
        return max(self.topic_weights, key=self.topic_weights.__getitem__)

    @property
    def stored_theme(self) -> str:
        return max(centre.theme for centre in self.centres)

    def merge_cluster(self, other: Cluster) -> None:
        """Add the centres and members of `other`."""
        self.centres += other.centres
        self.member_indices += other.member_indices
        self.subject_weights.update(other.subject_weights)
        self.topic_weights.update(other.topic_weights)
        self.generic_weight += other.generic_weight
        self.vector_sum = self.vector_sum + other.vector_sum


class ClusterArrays:
    """Arrays with an entry for each of some clusters, and matrices with one for each pair of them."""

    def __init__(self, clusters: Sequence[Cluster]) -> None:
        self.weights = np.array([cluster.weight for cluster in clusters])
        self.generic_weights = np.array([cluster.generic_weight for cluster in clusters])
        self.is_generic = self.generic_weights >= MIN_GENERIC_SHARE * self.weights
        self.wordings = quantize_vectors(np.array([cluster.vector_sum for cluster in clusters]))
        self.similarities = self.wordings @ self.wordings.T

        self.topics = np.array([cluster.topic for cluster in clusters])
        topics, topic_indices = np.unique(self.topics, return_inverse=True)
        topic_vectors = embed_wordings(topics.tolist())[topic_indices]
        self.same_topic: Mask = topic_indices[:, None] == topic_indices
        self.is_narrow = np.isin(self.topics, NARROW_TOPICS)

        subjects, indices = np.unique([cluster.subject for cluster in clusters], return_inverse=True)
        vectors = embed_wordings([_LIGHT_NOUN.sub("", subject) or subject for subject in subjects.tolist()])
        self.subjects = subjects[indices]
        self.has_subject, self.subject_vectors = self.subjects != "", vectors[indices]
        self.names_topic = (self.subject_vectors * topic_vectors).sum(axis=1) >= _MIN_TOPIC_SIMILARITY
        # Feature discovery has already decided that two salient features are not synonyms.
        is_salient = np.isin(
            subjects,
            [
                centre.key.subject
                for cluster in clusters
                for centre in cluster.centres
                if centre.key.is_salient
            ],
        )
        self.is_salient = is_salient[indices]
        is_request = clusters[0].centres[0].key.kind == REQUEST
        threshold = _MIN_REQUEST_SYNONYM_SIMILARITY if is_request else _MIN_SYNONYM_SIMILARITY
        are_synonyms = (vectors @ vectors.T >= threshold) & ~np.outer(is_salient, is_salient)
        np.fill_diagonal(are_synonyms, True)
        self.same_subject: Mask = are_synonyms[indices][:, indices]
