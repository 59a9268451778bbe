import pytest

from opinionflow.mining.rules.parse import Parse
from training.lexicon.mentions import Mention, count_uses, estimate_opinion_probabilities, find_mentions

POS = {"room": "NOUN", "clean": "ADJ", "small": "ADJ", "didn": "VERB", "work": "VERB"}


def get_signs(text, opinion, sentiment):
    words = text.split()
    starts = [len(" ".join([*words[:index], ""])) for index in range(len(words))]
    parse = Parse(words, starts, [], [POS.get(word, "X") for word in words], words, [], [], [0] * len(words))
    start = text.index(opinion)
    triplets = [{"opinion": [start, start + len(opinion)], "sentiment": sentiment}]
    return {entry.word[0]: entry.sign for entry in find_mentions(parse, triplets, "hotels", 0)}


@pytest.mark.parametrize(
    ("text", "opinion", "sentiment", "expected"),
    [
        ("clean room", "clean", "positive", {"clean": 1, "room": 0}),
        ("room not clean", "clean", "negative", {"clean": 1, "room": 0}),
        ("not clean and small", "small", "negative", {"clean": 0, "small": -1}),
        ("it didn ' t work", "didn ' t work", "negative", {"work": 1}),
        ("room too small", "too small", "negative", {"room": 0}),
        ("small room", "small", "neutral", {"small": 0, "room": 0}),
    ],
)
def test_find_mentions_assigns_sign_before_negation(text, opinion, sentiment, expected):
    assert get_signs(text, opinion, sentiment) == expected


def test_shared_span_is_attributed_to_frequent_opinion_word():
    def build_mention(lemma, span=None, sign=0):
        return Mention((lemma, "ADJ"), "home", [], span, sign)

    mentions = [
        build_mention("easy", 0, 1),
        build_mention("use", 0, 1),
        build_mention("easy", 1, 1),
        build_mention("bad", 2, -1),
    ]
    mentions += [build_mention("use")] * 9
    uses = count_uses(mentions, estimate_opinion_probabilities(mentions))
    assert uses["bad", "ADJ"].tolist() == [0, 1, 0]
    assert uses["easy", "ADJ"][0] > 1.75
    assert uses["use", "ADJ"] == pytest.approx([0, 0, 10], abs=0.01)
