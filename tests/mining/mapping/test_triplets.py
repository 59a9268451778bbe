import pytest

from opinionflow.mining.mapping import map_salient_features, parse_feature_list

FEATURES = parse_feature_list(
    "room\nparking\nprices: !tip\nnoise\nnoise cancellation\nstaff\noverall\nlocation"
)


@pytest.mark.parametrize(
    ("triplet", "expected_feature"),
    [
        ((None, "overpriced", "price"), "prices"),
        ((None, "loud", "noise"), "noise"),
        ((None, "close", "location"), "location"),
        ((None, "rude", "service"), "staff"),
        ((None, "dirty", "cleanliness"), None),
        ((None, "great", "overall"), None),
        (("parking", "expensive", "price"), "prices"),
        (("zzzq", "loud", "noise"), "noise"),
        (("room", "close", "location"), "room"),
        (("noise cancellation", "weak", "noise"), "noise cancellation"),
        (("tip", "high", "price"), None),
    ],
)
def test_map_salient_features_by_topic(triplet, expected_feature):
    assert map_salient_features([triplet], FEATURES) == [expected_feature]


def test_map_salient_features_uses_noun_if_list_lacks_topic():
    assert map_salient_features([("parking", "expensive", "price")], {"parking": ()}) == ["parking"]


@pytest.mark.parametrize(
    ("expected_feature", "opinions"),
    [
        ("prices", "overpriced, over-priced, overprice, expensive, pricey, too expensive"),
        ("noise", "noisy, quiet, noise"),
        ("size", "tiny, huge"),
        ("cleanliness", "clean, dirty"),
        (None, "great, good, bad, excellent, terrible, nice, love, recommend, ideal"),
    ],
)
def test_map_salient_features_without_topic_uses_opinion(expected_feature, opinions):
    opinions = opinions.split(", ")
    features = parse_feature_list("Prices\nnoise\nsize\ncleanliness\nquality\nroom\nvalue")
    triplets = [(None, opinion, None) for opinion in opinions]
    assert dict(zip(opinions, map_salient_features(triplets, features), strict=True)) == dict.fromkeys(
        opinions, expected_feature
    )
