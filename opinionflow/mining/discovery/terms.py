"""The terms of a corpus that may be features, with the distribution of their opinions."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from opinionflow.mining.cleaning.stop_words import LIGHT_NOUNS, is_content_word
from opinionflow.mining.types import TOPICS
from opinionflow.mining.word_sets import parse_word_set

PERSON_NOUNS = parse_word_set("guy person people man men woman women lady girl boy gentleman folk")
# Nouns of general English that receive opinions in every domain, and name nothing that could be improved.
_GENERIC_NOUNS = (
    LIGHT_NOUNS
    | PERSON_NOUNS
    | parse_word_set(
        "option choice type kind level issue problem situation process system life user customer"
    )
)
_LIST_SYNTAX = re.compile(r"^\W|[,;:#]")  # a feature list could not contain the term
_TOPIC_INDICES = {topic: index for index, topic in enumerate((*TOPICS, ""))}


class Term(NamedTuple):
    """A noun or a phrase, with its statistics in one `--group` value."""

    text: str
    phi: float
    review_count: int
    opined_count: int
    # Opinion counts by topic (`TOPICS`, then none) and sign (positive, negative).
    profile: NDArray[np.float64]

    def count_opinions(self, topic: str | None = None) -> float:
        """Count the opinions that have this term as their feature, in all or only in `topic`."""
        return float((self.profile if topic is None else self.profile[_TOPIC_INDICES[topic]]).sum())


def read_terms(statistics: pa.Table, max_count: int) -> list[Term]:
    """Return at most `max_count` terms that may be features, by descending `opined_count`.

    Args:
        statistics: The output of `count_terms` for one group.
        max_count: The number of terms with most opinions to consider.
    """
    mentions = statistics.filter(pc.field("topic").is_null() & (pc.field("opined") > 0))
    order = [("opined", "descending"), ("phi", "descending"), ("feature", "ascending")]
    mentions = mentions.sort_by(order)[:max_count]
    profiles = {text: np.zeros((len(_TOPIC_INDICES), 2)) for text in mentions["feature"].to_pylist()}
    opinions = statistics.filter(pc.is_in(statistics["feature"], mentions["feature"]))
    for row in opinions.filter(pc.field("topic").is_valid()).to_pylist():
        profiles[row["feature"]][_TOPIC_INDICES[row["topic"]]] = row["positive"], row["negative"]
    return [
        Term(row["feature"], row["phi"], row["reviews"], row["opined"], profiles[row["feature"]])
        for row in mentions.to_pylist()
        if _may_be_feature(row["feature"])
    ]


def _may_be_feature(text: str) -> bool:
    content_words = [word for word in text.split() if is_content_word(word)]
    is_generic = not content_words or (len(content_words) == 1 and content_words[0] in _GENERIC_NOUNS)
    return not is_generic and not _LIST_SYNTAX.search(text)
