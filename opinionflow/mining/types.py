"""The extractor interface and its records. Offsets are code points in the cleaned text, end exclusive."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

# The respects in which an opinion can evaluate something. docs/tables.md defines them.
TOPICS = (
    *("overall", "price", "billing", "service", "wait", "delivery", "location", "cleanliness", "noise"),
    *("comfort", "size", "design", "quality", "reliability", "performance", "usability", "features"),
    *("food", "safety"),
)


class ExtractedTriplet(NamedTuple):
    """One opinion on one feature, before the feature is mapped to a salient feature."""

    feature: str | None  # lower-case lemma ("front desk"); inferred or None if the review names none
    modifier: str | None  # the opinion's adverbs, lower case, in text order, without the negation
    opinion: str  # lower-case lemma, without modifier or negation
    negated: bool
    polarity: float  # -1 to 1, after modifier and negation; 0 is neutral
    feature_start: int | None  # None if the feature is implicit
    feature_end: int | None
    opinion_start: int
    opinion_end: int
    rule: str
    sentence: int  # index of the opinion's sentence in `ExtractionResult.sentences`
    phrase: str = ""  # the opinion's span, normalized, with its negation: "keeps disconnecting"
    topic: str | None = None  # one of `TOPICS`, or None if the extractor does not predict topics
    request: bool = False  # whether it asks for a change; a request's polarity is negative


class NounMention(NamedTuple):
    """One occurrence of a noun that is not a stop word."""

    lemma: str
    start: int
    end: int
    sentence: int


class ExtractionResult(NamedTuple):
    """An extractor's output for one review."""

    # Each sentence as its tokens' lower-case lemmas. A resolved pronoun is replaced by its feature.
    sentences: list[list[str]]
    nouns: list[NounMention]  # in text order
    triplets: list[ExtractedTriplet]


# Maps cleaned texts to one result each. A result never depends on the other texts in the batch.
Extractor = Callable[[Sequence[str]], list[ExtractionResult]]

# Large batches let the network group passages of similar length. The character limit bounds memory.
MAX_BATCH_TEXTS = 4096
MAX_BATCH_CHARACTERS = 500_000


def split_into_batches[Item](
    items: Iterable[Item], get_length: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Split `items`, in order, into extractor batches. `get_length` returns an item's character count."""
    batch: list[Item] = []
    character_count = 0
    for item in items:
        batch.append(item)
        character_count += get_length(item)
        if len(batch) == MAX_BATCH_TEXTS or character_count >= MAX_BATCH_CHARACTERS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch
