"""Reduce an opinion's span to a triplet's `opinion`, `modifier` and `negated`."""

import math
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from opinionflow.mining import modifiers
from opinionflow.mining.learned.schema import Tag
from opinionflow.mining.learned.vocabulary import CLEAR_SENTIMENT
from opinionflow.mining.learned.words import Word
from opinionflow.mining.word_sets import parse_word_set

CONTEXT_LENGTH = 8  # words before a span that can negate or modify it

_ASPECTUAL_VERBS = parse_word_set("keep stop start begin continue quit")
# Words that are the head only of a span with no other content word: "keeps disconnecting", "please add".
_LIGHT_WORDS = (
    _ASPECTUAL_VERBS
    | modifiers.IMPLICIT_NEGATIONS
    | parse_word_set(
        """get go come make take give put let seem become try tend manage end use able
    please pls plz kindly thing way time"""
    )
)
# A span with no other word is a fragment of an opinion that the network is unsure of.
_EMPTY_WORDS = parse_word_set(
    """a an the this that it i we you they he she my our your there be to of for in on at as and or but so
    very really do will would"""
)
# Words that may separate a modifier from its head: "not AT ALL clean", "never BEEN A good".
_TRANSPARENT_WORDS = parse_word_set("a an the any at all that as be have of even well")
_CLAUSE_BOUNDARIES = parse_word_set(", ; : but and because")
_PARTICLES = parse_word_set("off out down apart up away back")
_OBJECT_PRONOUNS = parse_word_set("me us you it them him her")
_PREPOSITIONS = parse_word_set("on out above below within under over beyond")
_PARTICIPLE_PREFIXES = parse_word_set("well over under")
_PARTICIPLE_SUFFIXES = ("ed", "kept", "made", "built", "lit", "run", "laid", "worn", "done", "paid")
_ADJECTIVE_CONTEXTS = parse_word_set("be look feel seem appear become get a an the")
_COORDINATORS = parse_word_set(", and or but")
_MAX_IDIOM_LENGTH = 3
# Added to a word's opinion share. English phrases are mostly head-initial, hence the penalty for each word.
_TAG_BONUSES: dict[int, float] = {Tag.ADJECTIVE: 0.25, Tag.VERB: 0.1, Tag.ADVERB: -0.3}
_POSITION_PENALTY = 0.06
_CLASS_WEIGHT = 10  # exceeds all the other terms, so that they only rank the words of one class


class OpinionTerm(NamedTuple):
    """The first fields of an `ExtractedTriplet` after its feature."""

    modifier: str | None
    opinion: str
    negated: bool


def build_opinion_term(words: Sequence[Word], start: int, polarity: float) -> OpinionTerm | None:
    """Return the term of an opinion, or None if its span has no informative word.

    Args:
        words: Up to `CONTEXT_LENGTH` words of the sentence before the span, followed by the span.
        start: The index in `words` at which the span starts.
        polarity: The opinion's polarity, in which the network has resolved any negation.
    """
    if start == len(words):  # a line break
        return None
    head = start if len(words) == start + 1 else _find_head(words, start)
    if not words[head].is_content and not _is_informative(words[head]):
        return None
    modifier, negated = _interpret_modifiers(_find_modifiers(words, start, head))
    if head > start and (words[head].tag == Tag.VERB or _is_gerund(words, head)):
        negated ^= any(word.verb_lemma in modifiers.IMPLICIT_NEGATIONS for word in words[start:head][-2:])
    elif not words[head].is_content:  # an auxiliary, whose negation follows it: "can't"
        negated ^= any(word.lemma in modifiers.NEGATIONS for word in words[head + 1 : head + 2])
    agreement = ((polarity > 0) - (polarity < 0)) * words[head].usage.mean_sentiment
    if agreement < -CLEAR_SENTIMENT:  # "could be more helpful", "I don't think it was clean"
        clause = takewhile(lambda word: word.lemma not in _CLAUSE_BOUNDARIES, reversed(words[:head]))
        # A modal denies an adjective, but "should work" does not say that anything failed.
        denials = modifiers.NEGATIONS if words[head].tag == Tag.VERB else modifiers.DENIALS
        negated = negated or any(word.lemma in denials for word in clause)
    elif negated and agreement > CLEAR_SENTIMENT and _is_comparative(words, head):  # "could not be worse"
        negated = False
    return OpinionTerm(modifier, _build_lemma(words, start, head), negated)


def _find_head(words: Sequence[Word], start: int) -> int:
    """Return the index of the span's most informative word: "disconnecting" in "keeps disconnecting"."""
    head, best_score = start, -math.inf
    for index, word in enumerate(words[start:]):
        if word.lemma in modifiers.MODIFIERS:
            word_class = 1
        elif word.is_content:
            word_class = 3 if word.verb_lemma in _LIGHT_WORDS else 4
        else:
            word_class = 2 if _is_informative(word) else 0
        score = _CLASS_WEIGHT * word_class + word.usage.opinion_share - _POSITION_PENALTY * index
        score += _TAG_BONUSES.get(word.tag, 0)
        if score > best_score:
            head, best_score = start + index, score
    return head


def _is_informative(word: Word) -> bool:
    character = word.lemma[0]
    return word.lemma not in _EMPTY_WORDS and (character.isalnum() or unicodedata.category(character) == "So")


def _find_modifiers(words: Sequence[Word], start: int, head: int) -> tuple[str, ...]:
    """Return the negations in the span, and the modifiers that directly precede the head, in text order."""
    modifier_words: list[str] = []
    is_adjacent, next_lemma = True, words[head].lemma
    for index in range(head - 1, -1, -1):
        word = words[index]
        lemma = word.lemma
        if lemma in _CLAUSE_BOUNDARIES or (lemma == "not" and next_lemma == "only"):
            break
        is_manner_adverb = index >= start and word.tag == Tag.ADVERB and lemma.endswith("ly")
        if lemma in modifiers.NEGATIONS or (
            is_adjacent and (is_manner_adverb or lemma in modifiers.MODIFIERS)
        ):
            modifier_words.append(lemma)
        elif lemma not in _TRANSPARENT_WORDS:
            is_adjacent = False
        if not is_adjacent and index <= start:
            break
        next_lemma = lemma
    return tuple(modifier_words[::-1])


@lru_cache(10_000)
def _interpret_modifiers(modifier_words: tuple[str, ...]) -> tuple[str | None, bool]:
    return modifiers.join_adverbs(modifier_words), modifiers.is_negated(modifier_words)


def _is_comparative(words: Sequence[Word], head: int) -> bool:
    word = words[head]
    return word.tag == Tag.ADJECTIVE and (word.form != word.lemma or words[max(head - 1, 0)].form == "more")


def _build_lemma(words: Sequence[Word], start: int, head: int) -> str:
    """Return the head's lemma, with the words that its meaning depends on."""
    word = words[head]
    if len(words) > start + 1:
        following = [other.form for other in words[head + 1 : head + 3] if other.form not in _OBJECT_PRONOUNS]
        if following and following[0] in _PARTICLES and word.tag != Tag.ADJECTIVE and word.is_content:
            return f"{word.verb_lemma} {following[0]}"  # "fell apart", "kept us up"
        is_idiom = words[start].form in _PREPOSITIONS and head == len(words) - 1 < start + _MAX_IDIOM_LENGTH
        if is_idiom and not word.form.endswith(_PARTICIPLE_SUFFIXES):
            return " ".join(other.form for other in words[start:])  # "on time", "below average"
    for index in (head, head - 1):
        if 0 <= index < len(words) - 1 and words[index].form in _PARTICIPLE_PREFIXES:
            participle = words[index + 1]
            if participle.tag in (Tag.VERB, Tag.ADJECTIVE) and participle.form.endswith(_PARTICIPLE_SUFFIXES):
                return f"{words[index].form}-{participle.form}"  # as if it were written "well-kept"
    if _is_gerund(words, head):
        return word.verb_lemma
    return word.form if word.tag == Tag.VERB and _is_adjectival(words, head) else word.lemma


def _is_gerund(words: Sequence[Word], index: int) -> bool:
    return index > 0 and words[index - 1].verb_lemma in _ASPECTUAL_VERBS and words[index].form.endswith("ing")


def _is_adjectival(words: Sequence[Word], index: int) -> bool:
    """Return whether a verb is a participle used as an adjective: "is old and worn", "a stained rug"."""
    if words[index].form.endswith(("s", "ing")):
        return False
    is_coordinated = False
    for word in reversed(words[:index]):
        if word.lemma in _ADJECTIVE_CONTEXTS:
            return True
        if word.lemma in _COORDINATORS:
            is_coordinated = True
        elif is_coordinated and word.tag in (Tag.ADJECTIVE, Tag.VERB):
            is_coordinated = False
        elif word.tag != Tag.ADVERB and word.lemma not in modifiers.MODIFIERS:
            return False
    return False
