"""Triplets for features that a pros or cons field names without an opinion ("The breakfast")."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, NounMention

# A field name gives a sign but no intensity, so the polarity has medium magnitude.
FIELD_POLARITY = {"pros": 0.5, "cons": -0.5}

_ITEM_END = re.compile(r"[,;.!?\n]|\s(?:and|but|&|-)\s", re.IGNORECASE)
# Answers that name no pro or con: "Nothing, we liked the hotel."
_EMPTY_ANSWER = re.compile(r"\W*(?:nothing|none|no complaints?|can.?t think|cannot think)\b", re.IGNORECASE)


def build_field_triplets(
    text: str, result: ExtractionResult, field: str, start: int, end: int
) -> list[ExtractedTriplet]:
    """Return a triplet with `field`'s polarity for each noun in an opinion-free item of `text[start:end]`."""
    if _EMPTY_ANSWER.match(text, start, end):
        return []
    polarity = FIELD_POLARITY[field]
    item_ends = [match.start() for match in _ITEM_END.finditer(text, start, end)]
    opinions = [
        triplet for triplet in result.triplets if triplet.polarity and start <= triplet.opinion_start < end
    ]
    items_with_opinion = {
        bisect_right(item_ends, offset)
        for triplet in opinions
        for offset in (triplet.opinion_start, triplet.feature_start)
        if offset is not None and start <= offset < end
    }
    # "Lovely room but the wifi was slow, even by the window": the field's sign is unreliable here.
    mixed_sentences = {triplet.sentence for triplet in opinions if triplet.polarity * polarity < 0}
    return [
        ExtractedTriplet(
            lemma, None, field, False, polarity, first, last, first, last, field, sentence, field
        )
        for lemma, first, last, sentence in _join_compounds(text, result.nouns)
        if start <= first < end
        and sentence not in mixed_sentences
        and bisect_right(item_ends, first) not in items_with_opinion
    ]


def _join_compounds(text: str, nouns: Sequence[NounMention]) -> Iterator[NounMention]:
    """Yield `nouns` with adjacent ones joined into compounds: "room service"."""
    phrase = None
    for noun in nouns:
        if phrase and text[phrase.end : noun.start] == " ":
            phrase = phrase._replace(lemma=f"{phrase.lemma} {noun.lemma}", end=noun.end)
            continue
        if phrase:
            yield phrase
        phrase = noun
    if phrase:
        yield phrase
