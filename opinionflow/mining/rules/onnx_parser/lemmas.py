"""Compute parts of speech and lemmas with the model's attribute ruler and lemmatizer, caching the results."""

import re
from functools import lru_cache
from typing import Any, NamedTuple, cast

from spacy.language import Language
from spacy.matcher import Matcher
from spacy.tokens import Doc

_PLACEHOLDER_WORD = "\N{REPLACEMENT CHARACTER}"
_CACHE_SIZE = 2**17

_RulerToken = tuple[str, str, str]
"""A word, its tag and its dependency label."""


class _TokenAttributes(NamedTuple):
    """The attribute ruler's output for a token. `lemma` is empty if the lemmatizer must compute it."""

    pos: str
    morphology: int
    lemma: str
    may_start_bigram: bool


def is_ruler_cacheable(nlp: Language) -> bool:
    """Return whether each attribute rule maps the word, tag and label of 1 or 2 tokens to lexical values."""
    has_simple_rules = all(
        len(pattern) <= 2
        and all(set(token) <= {"LOWER", "TAG", "DEP", "IS_SPACE"} for token in pattern)
        # A rule for whitespace may set anything: passages have no such token.
        and (set(rule["attrs"]) <= {"POS", "MORPH", "LEMMA"} or pattern[0].get("IS_SPACE") is True)
        for rule in _get_ruler_rules(nlp)
        for pattern in rule["patterns"]
    )
    return has_simple_rules and all(
        isinstance(predicate, str) or set(predicate) <= {"IN", "NOT_IN", "REGEX"}
        for predicate in _get_word_predicates(nlp)
    )


class CachingLemmatizer:
    """The attribute ruler and lemmatizer of a model that satisfies `is_ruler_cacheable`."""

    def __init__(self, nlp: Language) -> None:
        self._vocab = nlp.vocab
        self._ruler: Any = nlp.get_pipe("attribute_ruler")
        self._lemmatizer = cast(Any, nlp.get_pipe("lemmatizer"))
        # The lemmatizer searches these lists for every word, so convert them to sets.
        lemma_index = self._lemmatizer.lookups.get_table("lemma_index", {})
        for pos, known_lemmas in list(lemma_index.items()):
            lemma_index[pos] = frozenset(known_lemmas)
        self._bigram_start_matcher = Matcher(nlp.vocab)
        self._bigram_start_matcher.add(
            "bigram_start", [pattern[:1] for pattern in _get_ruler_patterns(nlp) if len(pattern) == 2]
        )
        predicates: list[Any] = [
            {"IN": [predicate]} if isinstance(predicate, str) else predicate
            for predicate in _get_word_predicates(nlp)
        ]
        self._ruler_words = {
            word for predicate in predicates for key in ("IN", "NOT_IN") for word in predicate.get(key, ())
        }
        self._word_patterns = [
            re.compile(predicate["REGEX"]) for predicate in predicates if "REGEX" in predicate
        ]
        self._analyze_token = lru_cache(_CACHE_SIZE)(self._analyze_token_uncached)
        self._apply_ruler = lru_cache(_CACHE_SIZE)(self._apply_ruler_uncached)
        self._lemmatize = lru_cache(_CACHE_SIZE)(self._lemmatize_uncached)

    def __call__(self, words: list[str], tags: list[str], deps: list[str]) -> tuple[list[str], list[str]]:
        """Return the part of speech and the lower-case lemma of each token of a passage."""
        pos, lemmas, may_start_bigram = map(
            list, zip(*map(self._analyze_token, words, tags, deps, strict=True), strict=True)
        )
        # Bigram rules, such as those for "there is" and "gon na", are few and rarely apply.
        for start in [index for index, may_start in enumerate(may_start_bigram[:-1]) if may_start]:
            bigram = [
                self._build_ruler_token(words[index], tags[index], deps[index])
                for index in (start, start + 1)
            ]
            for index, (token, attributes) in enumerate(
                zip(bigram, self._apply_ruler(*bigram), strict=True), start
            ):
                if attributes != self._apply_ruler(token)[0]:
                    pos[index], lemmas[index] = attributes.pos, self._lemmatize(words[index], attributes)
        return pos, lemmas

    def _analyze_token_uncached(self, word: str, tag: str, dep: str) -> tuple[str, str, bool]:
        [attributes] = self._apply_ruler(self._build_ruler_token(word, tag, dep))
        return attributes.pos, self._lemmatize(word, attributes), attributes.may_start_bigram

    def _build_ruler_token(self, word: str, tag: str, dep: str) -> _RulerToken:
        """Build the ruler's input. Words that no rule matches share one placeholder and cache entry."""
        word = word.lower()
        is_ruler_word = word in self._ruler_words or any(
            pattern.search(word) for pattern in self._word_patterns
        )
        return word if is_ruler_word else _PLACEHOLDER_WORD, tag, dep

    def _apply_ruler_uncached(self, *tokens: _RulerToken) -> list[_TokenAttributes]:
        words, tags, deps = map(list, zip(*tokens, strict=True))
        doc = self._ruler(Doc(self._vocab, words, tags=tags, deps=deps))
        bigram_starts = {start for _, start, _ in self._bigram_start_matcher(doc, allow_missing=True)}
        return [
            _TokenAttributes(token.pos_, token.morph.key, token.lemma_, token.i in bigram_starts)
            for token in doc
        ]

    def _lemmatize_uncached(self, word: str, attributes: _TokenAttributes) -> str:
        if attributes.lemma and not self._lemmatizer.overwrite:
            return attributes.lemma.lower()
        token: Any = Doc(self._vocab, [word])[0]
        token.pos_ = attributes.pos
        token.set_morph(attributes.morphology)
        return self._lemmatizer.lemmatize(token)[0].lower()


def _get_ruler_rules(nlp: Language) -> list[dict[str, Any]]:
    ruler: Any = nlp.get_pipe("attribute_ruler")
    return ruler.patterns


def _get_ruler_patterns(nlp: Language) -> list[list[dict[str, Any]]]:
    return [pattern for rule in _get_ruler_rules(nlp) for pattern in rule["patterns"]]


def _get_word_predicates(nlp: Language) -> list[Any]:
    return [token["LOWER"] for pattern in _get_ruler_patterns(nlp) for token in pattern if "LOWER" in token]
