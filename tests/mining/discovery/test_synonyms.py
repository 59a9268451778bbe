import numpy as np
import pytest

from opinionflow.mining.discovery.synonyms import group_synonyms, merge_entity_groups
from opinionflow.mining.discovery.terms import Term
from opinionflow.mining.types import TOPICS


def build_terms(specification, count=100):
    """Build terms from "text=topic" entries, each rarer than the last. "-" after a topic means negative."""
    terms = []
    for index, entry in enumerate(specification.split(", ")):
        text, _, topic = entry.partition("=")
        profile = np.zeros((len(TOPICS) + 1, 2))
        profile[TOPICS.index(topic.rstrip("-")), int(topic.endswith("-"))] = count - index
        terms.append(Term(text, count - index, count - index, count - index, profile))
    return terms


def list_groups(specification, count=100):
    return [[term.text for term in group] for group in group_synonyms(build_terms(specification, count))]


@pytest.mark.parametrize(
    "specification",
    [
        "wifi=reliability, wi-fi=price, wi fi=features",
        "restaurant=food, resturant=service, restaurants=price",
        "battery life=performance, battery=reliability, battery backup=performance",
        "sound quality=performance, sound=performance, audio=performance, quality of sound=quality",
        "airfare=wait, air fare=price",
        "staff=service, agent=service, representative=service",
        "cab=comfort, taxi=comfort",
        "cabin crew=service, crew=service",
        "noise cancellation=performance, cancellation=performance",
        "delivery boy=service, delivery executive=service",
        "customer service=service, support=service, customer care=service",
        "cancellation fee=billing, cancellation charge=billing",
        "price=price, fare=price, rate=price, cost=price, pricing=price, fee=price-",
    ],
)
def test_group_synonyms_merges(specification):
    assert len(list_groups(specification)) == 1


@pytest.mark.parametrize(
    "specification",
    [
        "room=size, bathroom=size, breakfast room=size",
        "breakfast=food, lunch=food",
        "bathroom=cleanliness, shower=performance",
        "service=service, customer service=service-",
        "service=service, room service=food",
        "hot water=comfort, hot tub=comfort",
        "fire pit=features, fire=features",
        "price=price, parking=price",
        "noise=noise, sound=performance",
    ],
)
def test_group_synonyms_separates(specification):
    assert len(list_groups(specification)) == specification.count("=")


def test_group_synonyms_merges_rare_compound_despite_its_topic():
    assert list_groups("driver=service, cab driver=wait", count=2) == [["driver", "cab driver"]]


def test_merge_entity_groups_merges_groups_with_overall_verdicts():
    terms = build_terms("earphone=overall, bass=performance, product=overall, zorblax=overall")
    entity_group, other_groups = merge_entity_groups(group_synonyms(terms))
    assert [term.text for term in entity_group] == ["earphone", "product", "zorblax"]
    assert [[term.text for term in group] for group in other_groups] == [["bass"]]


def test_merge_entity_groups_merges_brand_with_fewer_verdicts():
    terms = build_terms("acme insurance=overall, acme=billing, claim=billing")
    for term in terms[1:]:
        term.profile[TOPICS.index("overall"), 0] = 55  # about a third of its opinions
    entity_group, _ = merge_entity_groups([[term] for term in terms])
    assert [term.text for term in entity_group] == ["acme insurance", "acme"]
