"""Merge the clusters that make the same statement, within and across subjects."""

from collections.abc import Callable

import numpy as np

from opinionflow.mining.themes.clusters import MIN_GENERIC_SHARE, Cluster, ClusterArrays, Mask
from opinionflow.mining.themes.keys import REQUEST
from opinionflow.mining.themes.wordings import quantize_vectors

MIN_REVIEWS = 3  # of a theme
# In these topics the subject only says who or where: rude staff and a rude manager are one theme.
EVENT_TOPICS = ("service", "wait", "delivery", "noise", "cleanliness")
_MONETARY_TOPICS = ("price", "billing")
_FAILURE_TOPICS = ("reliability", "quality")
# Thresholds on the cosine of two clusters' mean wordings.
_SAME_WORDING, _SIMILAR_WORDING, _RELATED_WORDING = 0.72, 0.6, 0.25
_MIN_RESTATEMENT_SIMILARITY = 0.5  # of a subject to a wording
_MIN_PARAPHRASE_SIMILARITY = 0.4  # the same, within a topic
_MIN_ACTION_SIMILARITY = 0.5  # of two requests
_MIN_FEE_SIMILARITY = 0.35  # of two wordings about the price or billing of one subject
_MIN_DOMINANT_SHARE = 0.55
_MIN_SUBJECTLESS_SHARE = 0.15
_MAX_MINOR_RATIO = 0.35
_MAX_MERGED_RATIO = 0.6  # of a cluster's weight to the generic weight of its subject


def merge_clusters(clusters: list[Cluster]) -> list[Cluster]:
    """Merge `clusters`, which are of one kind, in place. Two stored themes are never merged."""
    if not clusters:
        return []
    # Requests of one topic can ask for different things, so only their wordings link them.
    request_links = (_link_wordings, _link_requests)
    opinion_links = (_link_wordings, _link_subjectless, _link_topics, _link_generic, _link_failures)
    for link in request_links if clusters[0].centres[0].key.kind == REQUEST else opinion_links:
        clusters = _merge_linked(clusters, link)
    return clusters


def _merge_linked(clusters: list[Cluster], link: Callable[[ClusterArrays], Mask]) -> list[Cluster]:
    """Merge into each cluster, largest first, the unassigned clusters that `link` marks in its row."""
    clusters = sorted(clusters, key=lambda cluster: -cluster.weight)
    links, is_unassigned = link(ClusterArrays(clusters)), np.ones(len(clusters), bool)
    np.fill_diagonal(links, False)
    is_merged = ~is_unassigned
    for index in np.flatnonzero(links.any(axis=1)):
        if is_unassigned[index]:
            is_unassigned[index] = False
            for other_index in np.flatnonzero(links[index] & is_unassigned):
                if len({clusters[index].stored_theme, clusters[other_index].stored_theme} - {""}) < 2:
                    clusters[index].merge_cluster(clusters[other_index])
                    is_unassigned[other_index], is_merged[other_index] = False, True
    return [clusters[index] for index in np.flatnonzero(~is_merged)]


def _match_wordings(clusters: ClusterArrays) -> Mask:
    similarities = clusters.similarities
    return (similarities >= _SAME_WORDING) | (clusters.same_topic & (similarities >= _SIMILAR_WORDING))


def _link_wordings(clusters: ClusterArrays) -> Mask:
    """Link the clusters of one subject with similar wordings."""
    is_monetary = np.isin(clusters.topics, _MONETARY_TOPICS)
    is_same_fee = np.outer(is_monetary, is_monetary) & (clusters.similarities >= _MIN_FEE_SIMILARITY)
    is_similar = clusters.similarities >= _SIMILAR_WORDING
    is_same_statement = is_similar | is_same_fee | (clusters.same_topic & clusters.is_narrow)
    return clusters.same_subject & (_match_wordings(clusters) | (clusters.has_subject & is_same_statement))


def _link_subjectless(clusters: ClusterArrays) -> Mask:
    """Link each cluster without a subject to those that have one and a similar wording."""
    same_wording, links = _match_wordings(clusters), np.zeros_like(clusters.same_subject)
    is_event = np.isin(clusters.topics, EVENT_TOPICS)
    wordings_without_absence = np.pad(clusters.wordings[:, :-1], ((0, 0), (0, 1)))
    statements = quantize_vectors(clusters.subject_vectors + wordings_without_absence)
    nearest_indices = np.where(same_wording & ~clusters.has_subject, clusters.similarities, -1).argmax(axis=1)
    for index in np.flatnonzero(~clusters.has_subject):
        wording = clusters.wordings[index]
        is_similar = clusters.has_subject & same_wording[index] & (nearest_indices == index)
        # The subject is part of the wording: "no response" and "never responds".
        is_restatement = (clusters.subject_vectors @ wording >= _MIN_RESTATEMENT_SIMILARITY) & (
            is_similar | (statements @ wording >= _SAME_WORDING)
        )
        weights, cluster_weight = clusters.weights * is_similar, clusters.weights[index]
        total_weight = cluster_weight + weights.sum()
        is_mostly_event = 2 * (weights @ is_event + cluster_weight * is_event[index]) > total_weight
        if is_mostly_event and cluster_weight >= _MIN_SUBJECTLESS_SHARE * total_weight:
            links[index] = is_restatement | is_similar
        elif clusters.topics[index] == "price":
            links[index] = is_restatement  # "expensive" is about the entity, whatever else is expensive
        else:
            # The subject is implicit if it has most such opinions: "card: declined" and "declined".
            is_main = is_similar & clusters.same_subject[weights.argmax()]
            is_dominant = weights @ is_main >= max(_MIN_DOMINANT_SHARE * weights.sum(), cluster_weight / 2)
            links[index] = is_restatement | (is_main & is_dominant)
    return links


def _link_topics(clusters: ClusterArrays) -> Mask:
    """Link the clusters of one topic whose subject adds nothing: "pricey" and "price: high"."""
    is_event = np.isin(clusters.topics, EVENT_TOPICS)
    names_topic = clusters.names_topic | (
        is_event & np.isin(clusters.subjects, EVENT_TOPICS)
    )  # "service: slow"
    is_general = names_topic | ~clusters.has_subject
    is_related = clusters.similarities >= _RELATED_WORDING
    is_minor = clusters.weights <= _MAX_MINOR_RATIO * clusters.weights[:, None]
    # A wait that one subject dominates is a theme of its own: "flight: delayed".
    is_same_wait = (clusters.similarities >= _SAME_WORDING) | (is_minor & is_general[:, None])
    is_same_event = is_event & is_related & (is_same_wait | (clusters.topics != "wait"))
    is_same_general = np.outer(is_general, is_general) & (is_related | names_topic | names_topic[:, None])
    is_action = is_event & ~clusters.is_generic & ~clusters.is_narrow
    is_same_action = np.outer(is_action, is_action) & (clusters.similarities >= _SIMILAR_WORDING)
    is_same_statement = is_same_action | (clusters.is_narrow & (is_same_general | is_same_event))
    return _link_wordings(clusters) | (clusters.same_topic & is_same_statement)


def _link_generic(clusters: ClusterArrays) -> Mask:
    """Link the minor clusters of a subject to its main one, if they add little information.

    That is so if reviewers seldom say more than "battery: poor", or if the subject is rare.
    """
    weights, same_subject = clusters.weights, clusters.same_subject & clusters.has_subject
    is_generic = clusters.is_generic
    subject_generic_weights = same_subject @ clusters.generic_weights.astype(np.float32)
    is_target = is_generic & (
        subject_generic_weights >= MIN_GENERIC_SHARE * (same_subject @ weights.astype(np.float32))
    )
    is_minor = (is_generic | (weights <= _MAX_MERGED_RATIO * subject_generic_weights)) & ~np.isin(
        clusters.topics, ("price", "wait")
    )
    is_rare = ~clusters.is_salient & (weights < MIN_REVIEWS)
    # "Service: bad" repeats "customer service: bad".
    names_topic = is_generic & (clusters.subjects == clusters.topics)
    ends_with_topic = np.strings.endswith(clusters.subjects, clusters.topics) & (
        is_generic | (clusters.topics == "service")
    )
    is_repeat = clusters.same_topic & np.outer(names_topic, ends_with_topic)
    return (same_subject & (np.outer(is_target, is_minor) | is_rare)) | is_repeat | is_repeat.T


def _link_failures(clusters: ClusterArrays) -> Mask:
    """Link the clusters that describe one failure, some of them only vaguely."""
    same_subject, is_generic = clusters.same_subject & clusters.has_subject, clusters.is_generic
    # "Account: frozen" and "account: blocked".
    is_outage = (clusters.topics == "reliability") & ~is_generic
    is_same_outage = np.outer(is_outage, is_outage) & (clusters.similarities >= _RELATED_WORDING)
    # "Mic: bad" repeats "mic: not working", if that is most of what else is said.
    specific_weights = (clusters.weights * ~is_generic).astype(np.float32)
    is_dominant = specific_weights >= _MIN_DOMINANT_SHARE * (same_subject @ specific_weights)
    is_verdict = np.outer(is_generic, ~is_generic & is_dominant & np.isin(clusters.topics, _FAILURE_TOPICS))
    # "Connectivity: poor" and "disconnects"; "noise: awful" and "noisy".
    is_minor = clusters.weights <= _MAX_MINOR_RATIO * clusters.weights[:, None]
    thresholds = np.where(clusters.same_topic & is_minor, _MIN_PARAPHRASE_SIMILARITY, _SAME_WORDING)
    is_paraphrase = np.outer(is_generic, ~clusters.has_subject) & (
        clusters.subject_vectors @ clusters.wordings.T >= thresholds
    )
    links: Mask = (same_subject & (is_same_outage | is_verdict)) | is_paraphrase
    return links | links.T


def _link_requests(clusters: ClusterArrays) -> Mask:
    """Link the requests for one action whose subjects are absent or rare: "needs renovating"."""
    is_action = ~clusters.is_generic & (~clusters.has_subject | (clusters.weights < MIN_REVIEWS))
    is_similar = np.outer(is_action, is_action) & (clusters.similarities >= _MIN_ACTION_SIMILARITY)
    is_implied = np.outer(is_action & ~clusters.has_subject, ~clusters.is_generic) & _match_wordings(clusters)
    links: Mask = is_similar | is_implied | is_implied.T
    return links
