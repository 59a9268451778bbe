"""The classes that a network predicts. Their order is part of the extractor format."""

from enum import IntEnum


class Tag(IntEnum):
    """The parts of speech that the network distinguishes."""

    OTHER = 0
    NOUN = 1
    PLURAL = 2
    NAME = 3
    ADJECTIVE = 4
    VERB = 5
    ADVERB = 6


# The keys of "lemmas" in vocabulary.json, indexed by `Tag`. They are not derived from identifiers.
TAG_KEYS = ("OTHER", "NOUN", "PLURAL", "NAME", "ADJECTIVE", "VERB", "ADVERB")
OUTSIDE, BEGIN, INSIDE = range(3)  # a token's position relative to a span
SENTIMENTS = ("negative", "neutral", "positive")
GRADES = (-3, -2, -1, 0, 1, 2, 3)
# Labelled sets mark spans by different conventions, so the convention is an input of the network.
DEFAULT_CONVENTION = "default"
# The network's opinion heads run only on tokens with a higher probability of being in an opinion.
MIN_OPINION_PROBABILITY = 0.3
