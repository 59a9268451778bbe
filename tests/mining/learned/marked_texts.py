"""Run the steps after the network on a text whose [features] and {opinions} are marked."""

import re

import numpy as np

from opinionflow.mining.learned.assembly import assemble_results
from opinionflow.mining.learned.decoding import Opinions, Spans
from opinionflow.mining.learned.schema import Tag
from opinionflow.mining.learned.token_batch import tokenize_batch
from opinionflow.mining.learned.vocabulary import Vocabulary
from opinionflow.mining.learned.words import Lemmatizer

_USAGE = {
    **dict.fromkeys(["clean", "superb", "fine", "loved"], (0.9, 0.9)),
    "bad": (0.9, -0.9),
    "small": (0.6, -0.3),
    "keeps": (0.9, -0.8),
    "issues": (0.7, -0.4),
}
_VERBS = {
    "loved": "love",
    "was": "be",
    "been": "be",
    "kept": "keep",
    "keeps": "keep",
    "worn": "wear",
    "dated": "date",
    "stopped": "stop",
    "working": "work",
    "fell": "fall",
    "fried": "fry",
    "load": "load",
    "fails": "fail",
    "insulated": "insulate",
}
_LEMMAS = {"VERB": _VERBS | {"disconnecting": "disconnect"}, "OTHER": {"n't": "not"}}
_TAGS = {
    **dict.fromkeys(["room", "desk", "front", "pool", "fi", "check", "c", "one", "rice"], Tag.NOUN),
    **dict.fromkeys(["superb", "disconnecting", "bad"], Tag.ADJECTIVE),
    **dict.fromkeys(["rooms", "ins", "issues"], Tag.PLURAL),
    **dict.fromkeys(_VERBS, Tag.VERB),
    "poorly": Tag.ADVERB,
}
_MARKS = re.compile(r"[][{}]")


def extract_marked(marked_text, polarity=0.5):
    """Return the `ExtractionResult` in which every opinion has `polarity` and every feature."""
    text = _MARKS.sub("", marked_text)
    tokens = tokenize_batch([text])

    def find_spans(pattern):
        matches = list(re.finditer(pattern, marked_text))
        starts, ends = (
            [len(_MARKS.sub("", marked_text[: match.span()[side]])) for match in matches] for side in (0, 1)
        )
        return Spans(tokens.ends.searchsorted(starts, "right"), tokens.starts.searchsorted(ends))

    spans, features = find_spans(r"\{.*?\}"), find_spans(r"\[.*?\]")
    count = len(spans.starts)
    links = np.ones((count, len(features.starts))).nonzero()
    labels = np.full(count, polarity), np.zeros(count, bool), np.zeros(count, int)
    opinions = Opinions(spans, *labels, features, *links)
    tags = np.array([_TAGS.get(tokens.forms[index].lower(), Tag.OTHER) for index in tokens.ids])
    vocabulary = Vocabulary(["towel", "new"], _LEMMAS, _USAGE, topics=["size"])
    words = Lemmatizer(vocabulary).build_words(tokens, tags, opinions)
    return assemble_results([text], tokens, words, opinions, vocabulary)[0]
