import numpy as np
import pytest

from opinionflow.mining.learned.decoding import decode_opinions
from opinionflow.mining.learned.network import Predictions
from opinionflow.mining.learned.schema import GRADES

# A token's probabilities of OUTSIDE, BEGIN and INSIDE.
SYMBOLS = {".": (1, 0, 0), "B": (0, 1, 0), "I": (0, 0, 1), "i": (0.52, 0, 0.48), "b": (0.69, 0.31, 0)}


def decode(opinion, feature=None, links=(), passages=(), sentences=(), sentiment=2, grade=2, request=0):
    """Decode one passage. `links` has (opinion token, position in the passage, probability)."""
    token_count = len(opinion)
    link_matrix = np.zeros((token_count, 96), np.float32)
    for token, position, probability in links:
        link_matrix[token, position] = probability
    heads = [
        np.eye(size, dtype=np.float32)[[index] * token_count]
        for size, index in ((3, sentiment), (7, GRADES.index(grade)), (2, request), (19, 4))
    ]
    spans = [
        np.float32([SYMBOLS[symbol] for symbol in row]) for row in (opinion, feature or "." * token_count)
    ]
    predictions = Predictions(
        *spans, np.zeros(token_count, int), np.arange(token_count), np.hstack([*heads, link_matrix])
    )
    return decode_opinions(
        predictions, *(np.array([0, *bounds, token_count]) for bounds in (passages, sentences))
    )


def list_spans(spans):
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))


def list_links(opinions):
    spans, features = list_spans(opinions.spans), list_spans(opinions.features)
    pairs = zip(opinions.link_opinions, opinions.link_features, strict=True)
    return [(spans[opinion], features[feature]) for opinion, feature in pairs]


@pytest.mark.parametrize(
    ("opinion", "expected"),
    [
        ("...", []),
        (".BI.B", [(1, 3), (4, 5)]),
        ("BBI", [(0, 1), (1, 3)]),
        (".II", [(1, 3)]),
        ("iIi", [(1, 2)]),
        ("b", []),
    ],
)
def test_decode_opinions_finds_spans(opinion, expected):
    assert list_spans(decode(opinion).spans) == expected


@pytest.mark.parametrize("bound", ["passages", "sentences"])
def test_decode_opinions_splits_span_at_bound(bound):
    assert list_spans(decode("BIII", **{bound: [2]}).spans) == [(0, 2), (2, 4)]


def test_decode_opinions_links_each_probable_feature_once():
    opinions = decode("....B", "BIBB.", [(4, 0, 0.9), (4, 1, 0.8), (4, 2, 0.05), (4, 3, 0.7)])
    assert list_links(opinions) == [((4, 5), (0, 2)), ((4, 5), (3, 4))]


def test_decode_opinions_ignores_links_to_padding():
    opinions = decode("B..B", "..B.", [(0, 2, 1), (3, 0, 1), (3, 90, 1)], passages=[2])
    assert list_links(opinions) == [((3, 4), (2, 3))]


def test_decode_opinions_ignores_feature_inside_opinion():
    assert list_links(decode("BI", ".B", [(0, 1, 1), (1, 1, 1)])) == []


@pytest.mark.parametrize(
    ("sentiment", "grade", "is_request", "polarity"),
    [(2, 3, 0, 1), (2, 1, 0, 0.333), (0, -2, 0, -0.667), (1, 2, 0, 0), (0, 2, 0, -0.05), (2, 3, 1, -0.333)],
)
def test_decode_opinions_grades_polarity(sentiment, grade, is_request, polarity):
    opinions = decode("BI", sentiment=sentiment, grade=grade, request=is_request)
    assert opinions.polarities.tolist() == [polarity]
    assert (opinions.is_request.tolist(), opinions.topics.tolist()) == ([is_request], [4])
