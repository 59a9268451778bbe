"""Map a triplet to its salient feature, by its feature and its topic."""

from collections.abc import Mapping, Sequence

from opinionflow.mining.mapping.feature_index import FeatureIndex, get_feature_index, look_up_feature
from opinionflow.mining.mapping.feature_list import FeatureList
from opinionflow.mining.mapping.normalize import list_candidate_keys, list_term_keys
from opinionflow.mining.mapping.terms import map_terms

OVERALL_TOPIC = "overall"  # an opinion of the whole entity, which implies no feature
# An opinion of one of these topics counts for the topic's feature, whatever noun it describes.
OVERRIDING_TOPICS = ("price", "noise")
# Other names that a list may have for a topic's feature, in order of preference.
_TOPIC_SYNONYMS = {
    "price": ("pricing", "cost", "value", "value for money"),
    "service": ("customer service", "customer support", "support", "staff"),
    "delivery": ("shipping",),
    "wait": ("wait time", "waiting time"),
    "usability": ("ease of use",),
    "safety": ("security",),
}


def map_salient_features(
    triplets: Sequence[tuple[str | None, str, str | None]],
    features: FeatureList,
    term_features: Mapping[str, str | None] | None = None,
) -> list[str | None]:
    """Map each triplet to its salient feature.

    Args:
        triplets: The `(feature, opinion, topic)` of each triplet. The feature and the topic may be None.
        features: The aliases and exclusions of each salient feature.
        term_features: The result of `map_terms` for every feature in `triplets`, if it is already known.

    Returns:
        The salient feature of each triplet, in order, or None where none matches.
    """
    if term_features is None:
        terms = list({term for term, _, _ in triplets if term})
        term_features = dict(zip(terms, map_terms(terms, features), strict=True))
    index = get_feature_index(features)
    topic_features = {
        topic: map_topic(topic, index) for topic in {topic for _, _, topic in triplets} if topic
    }

    def map_triplet(term: str | None, opinion: str, topic: str | None) -> str | None:
        if not term:
            return topic_features[topic] if topic else _map_opinion(opinion, index)
        term_feature = term_features[term]
        if topic not in OVERRIDING_TOPICS or not (topic_feature := topic_features[topic]):
            return term_feature
        is_excluded = topic_feature in index.get_excluding_features(list_term_keys(term))
        # A feature such as "noise cancellation" is more specific than its topic.
        return term_feature if is_excluded or topic in (term_feature or "").split() else topic_feature

    return [map_triplet(*triplet) for triplet in triplets]


def map_topic(topic: str, index: FeatureIndex) -> str | None:
    """Return the feature in `index` that has `topic` or its synonym as a name or an alias, or None."""
    if topic == OVERALL_TOPIC:
        return None
    names = (topic, *_TOPIC_SYNONYMS.get(topic, ()))
    return look_up_feature(index.by_name, [key for name in names for key in list_term_keys(name)], ())


def _map_opinion(opinion: str, index: FeatureIndex) -> str | None:
    """Map an opinion from an extractor without topics to the feature that it implies: "noisy" to "noise"."""
    keys = [*list_candidate_keys(opinion), *list_candidate_keys(opinion.rpartition(" ")[2])]
    return look_up_feature(index.by_implying_opinion, keys, index.get_excluding_features(keys))
