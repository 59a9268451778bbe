"""Stem words, and classify those that say little about what is wrong or right, in any domain."""

import re
from collections.abc import Collection

import numpy as np

from opinionflow.mining.cleaning.stop_words import LIGHT_NOUNS, STOP_WORDS
from opinionflow.mining.embeddings import correct_spelling, embed_phrases, get_frequency_rank
from opinionflow.mining.word_sets import parse_word_set

# The stems of the words that express only polarity, absence or impossibility.
VERDICT, ABSENCE = "<verdict>", "<absence>"

# Their synonyms are found by embedding. "Pros" and "cons" are the phrase of a noun under that heading.
_VERDICT_WORDS = parse_word_set(
    """good great excellent amazing awesome wonderful fantastic perfect superb outstanding exceptional nice
    fine decent ok okay best better love liked enjoyed happy pleased satisfied satisfactory impressed
    impressive lovely brilliant incredible fabulous terrific notch recommend pros cons
    bad poor worse worst terrible horrible horrendous awful pathetic useless lousy rubbish garbage crap sucks
    shocking appalling abysmal atrocious dreadful ridiculous unacceptable disappointing disappointed joke
    disappointment frustrating annoying upset angry hate average mediocre mark expected expectations par
    problem issue"""
)
_ABSENCE_WORDS = parse_word_set(
    """no zero lack without missing none nonexistent existent absent
    not never cant cannot couldnt wont doesnt didnt dont unable impossible fail"""
)
_QUANTIFIERS = parse_word_set("many much")
# Function words, intensifiers, auxiliaries, and the words that make a request.
_FILLER_WORDS = (STOP_WORDS - _QUANTIFIERS) | parse_word_set(
    """really extremely quite pretty totally completely absolutely super bit little lot slightly always often
    still properly well like upto hasnt havent stop able try want let get got keep kept
    make made go went give gave given take took say said tell told
    please pls plz kindly need wish hope improve improvement fix add"""
)
DURATION_WORDS = parse_word_set("sec minute min mins hour hr hrs day week month year time half")
CURRENCY_WORDS = parse_word_set("dollar buck euro eur pound quid rupee rs")
_LIGHT_WORDS = LIGHT_NOUNS | parse_word_set(
    """ask use look seem feel felt put come came know think see show offer provide run ran move turn find
    found bother happen start back customer people person company"""
)
# These count only if a phrase has no other content: "runs small", "broke within a month".
SECONDARY_WORDS = DURATION_WORDS | CURRENCY_WORDS | _LIGHT_WORDS | _QUANTIFIERS
# Alone, these mean nothing without a subject.
DEPENDENT_WORDS = (_LIGHT_WORDS | _QUANTIFIERS) | parse_word_set(
    "wrong incorrect mistake difficult hard easy high low long change call money big huge available"
)
# A request for one of these does not specify the requested change.
VAGUE_SUBJECTS = _LIGHT_WORDS | parse_word_set(
    "service quality issue problem matter check feature option help info information detail"
)
VAGUE_VERBS = parse_word_set("work bring sort solve resolve address")
_DANGLING_WORDS = STOP_WORDS - parse_word_set("more much many enough up off out down no cant")

_INFLECTION = re.compile(r"(?<=[a-z]{2})(?:ing|ed|es|(?<!s)s)$")
_MIN_VERDICT_SIMILARITY = 0.72
_MIN_STEM_SIMILARITY = 0.4
_MIN_NEGATED_LENGTH = 5
_MAX_CACHED_STEMS = 200_000

_cached_stems: dict[str, str] = {}


def get_stems(words: Collection[str]) -> dict[str, str]:
    """Map each lower-case word to its stem, `VERDICT`, `ABSENCE`, or "" if it has no content."""
    stems = {word: stem for word in words if (stem := _cached_stems.get(word)) is not None}
    if new_words := [word for word in words if word not in stems]:
        new_stems = dict(zip(new_words, _compute_stems(new_words), strict=True))
        if len(_cached_stems) < _MAX_CACHED_STEMS:
            _cached_stems.update(new_stems)
        stems |= new_stems
    return stems


def is_truncated(phrase: str) -> bool:
    """Return whether `phrase` lacks its beginning or its end: "to pay", "needs a"."""
    words = phrase.split()
    return not words or words[0] == "to" or words[-1] in _DANGLING_WORDS


def _compute_stems(words: list[str]) -> list[str]:
    words = [word if word in _FILLER_WORDS else _remove_negation(correct_spelling(word)) for word in words]
    vectors = embed_phrases(words).astype(np.float64)  # so that rounding does not depend on the batch
    is_verdict = (vectors @ embed_phrases(list(_VERDICT_WORDS)).T).max(axis=1) >= _MIN_VERDICT_SIMILARITY
    candidates = [(index, stem) for index, word in enumerate(words) for stem in _list_stem_candidates(word)]
    candidate_vectors = embed_phrases([stem for _, stem in candidates])
    similarities = (candidate_vectors * vectors[[index for index, _ in candidates]]).sum(axis=1)
    # The embedding distinguishes a stem ("charged", "charge") from another word ("rating", "rat").
    ranked_candidates = sorted(zip(similarities.tolist(), candidates, strict=True))
    stems = {
        index: stem for similarity, (index, stem) in ranked_candidates if similarity >= _MIN_STEM_SIMILARITY
    }

    def classify_word(index: int, word: str) -> str:
        forms = (word, stems.get(index, word))
        if not _ABSENCE_WORDS.isdisjoint(forms):
            return ABSENCE
        if not _FILLER_WORDS.isdisjoint(forms) or not word.isalpha():
            return ""
        return VERDICT if is_verdict[index] else forms[1]

    return [classify_word(index, word) for index, word in enumerate(words)]


def _remove_negation(word: str) -> str:
    """Drop the prefix of "uncomfortable", as the "not" of "not comfortable" is dropped."""
    root = word.removeprefix("un")
    is_negated = len(root) >= _MIN_NEGATED_LENGTH and _is_known(root) and root not in _VERDICT_WORDS
    return root if is_negated else word


def _list_stem_candidates(word: str) -> list[str]:
    root = _INFLECTION.sub("", word)
    if root == word:
        return []
    stems = {root, f"{root}e", root.removesuffix(root[-2])}  # "cancelled" doubles its last letter
    return list(filter(_is_known, stems))


def _is_known(word: str) -> bool:
    return get_frequency_rank(word) < get_frequency_rank("")
