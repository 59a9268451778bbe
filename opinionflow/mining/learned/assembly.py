"""Assemble a batch's words and decoded opinions into an `ExtractionResult` for each text."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from opinionflow.mining.learned.decoding import Opinions
from opinionflow.mining.learned.negated_praise import MODALS, PRAISE_POLARITY, find_negated_praise
from opinionflow.mining.learned.opinion_terms import CONTEXT_LENGTH, OpinionTerm, build_opinion_term
from opinionflow.mining.learned.token_batch import Indices, TokenBatch
from opinionflow.mining.learned.vocabulary import Vocabulary
from opinionflow.mining.learned.words import Word, WordBatch
from opinionflow.mining.opinion_phrases import normalize_phrase
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, NounMention
from opinionflow.mining.word_sets import parse_word_set

RULE = "learned"
_PRONOUNS = parse_word_set("it they this")
_FEATURE_PARTICLES = parse_word_set("in out up off on")
_TRIMMED_WORDS = parse_word_set(", . ! - ( a an the and but")  # from the end of an opinion
_IMPLICIT_FEATURE = [(None, None, None)]

type _Feature = tuple[str | None, int | None, int | None]  # name, start offset and end offset


class _Sentences(NamedTuple):
    """The sentences of a batch."""

    word_bounds: Indices  # the index of each sentence's first word, followed by the word count
    text_bounds: Indices  # the index of each text's first sentence, followed by the sentence count
    text_indices: Indices
    numbers: Indices  # each sentence's index within its text


def assemble_results(
    texts: Sequence[str], tokens: TokenBatch, words: WordBatch, opinions: Opinions, vocabulary: Vocabulary
) -> list[ExtractionResult]:
    """Return the result of each of `texts`."""
    sentences, topics = _index_sentences(tokens, words), vocabulary.topics
    results = _build_results_without_triplets(words, sentences)
    indices = tokens.sentence_bounds.searchsorted(opinions.spans.starts, "right") - 1
    columns = (
        *words.convert_spans(opinions.spans),
        *(sentences.word_bounds[indices], sentences.text_indices[indices], sentences.numbers[indices]),
        *(opinions.polarities, opinions.topics, opinions.is_request),
    )
    rows = zip(*(column.tolist() for column in columns), _list_features(words, opinions), strict=True)
    for start, end, sentence_start, text_index, sentence, polarity, topic, is_request, features in rows:
        text, result = texts[text_index], results[text_index]
        opinion = _describe_opinion(text, words, sentence_start, start, end, polarity, vocabulary)
        if opinion is None:
            continue
        term, final_polarity, span = opinion
        phrase = normalize_phrase(text[span[0] : span[1]], term.negated)
        labels = phrase, topics[topic] if topics else None, is_request and final_polarity < 0
        for name, feature_start, feature_end in features:
            fields = name, *term, final_polarity, feature_start, feature_end, *span, RULE, sentence, *labels
            result.triplets.append(ExtractedTriplet._make(fields))
            if name and feature_start < words.starts.item(sentence_start):
                _resolve_pronoun(result.sentences[sentence], name)
    return results


def _describe_opinion(
    text: str,
    words: WordBatch,
    sentence_start: int,
    start: int,
    end: int,
    polarity: float,
    vocabulary: Vocabulary,
) -> tuple[OpinionTerm, float, tuple[int, int]] | None:
    """Return the term, polarity and offsets of the opinion in words `start` to `end`, or None to omit it."""
    while end > start + 1 and words.lemmas[end - 1] in _TRIMMED_WORDS:
        end -= 1
    context_start = max(sentence_start, start - CONTEXT_LENGTH)
    term = build_opinion_term(words.words[context_start:end], start - context_start, polarity)
    if term is None:
        return None
    span = words.starts.item(start), words.ends.item(end - 1)
    has_modal = not MODALS.isdisjoint(words.lemmas[context_start:end])
    if has_modal and (praise_span := find_negated_praise(text, span, vocabulary.is_positive)):
        return term._replace(negated=False), PRAISE_POLARITY, praise_span
    return term, polarity, span


def _index_sentences(tokens: TokenBatch, words: WordBatch) -> _Sentences:
    text_bounds = tokens.sentence_bounds.searchsorted(tokens.text_bounds)
    text_indices = np.arange(len(text_bounds) - 1).repeat(text_bounds[1:] - text_bounds[:-1])
    numbers = np.arange(len(text_indices)) - text_bounds[text_indices]
    return _Sentences(words.word_counts[tokens.sentence_bounds], text_bounds, text_indices, numbers)


def _build_results_without_triplets(words: WordBatch, sentences: _Sentences) -> list[ExtractionResult]:
    lemmas = [words.lemmas[start:end] for start, end in pairwise(sentences.word_bounds.tolist())]
    indices = words.noun_indices
    noun_columns = (
        map(words.lemmas.__getitem__, indices.tolist()),
        words.starts[indices].tolist(),
        words.ends[indices].tolist(),
        sentences.numbers[sentences.word_bounds.searchsorted(indices, "right") - 1].tolist(),
    )
    # `tuple.__new__` avoids a call of Python code for each noun.
    nouns = list(map(partial(tuple.__new__, NounMention), zip(*noun_columns, strict=True)))
    noun_bounds = indices.searchsorted(sentences.word_bounds[sentences.text_bounds])
    return [
        ExtractionResult(lemmas[first:last], nouns[first_noun:last_noun], [])
        for (first, last), (first_noun, last_noun) in zip(
            pairwise(sentences.text_bounds.tolist()), pairwise(noun_bounds.tolist()), strict=True
        )
    ]


def _build_feature_name(words: Sequence[Word]) -> str | None:
    """Join the lemmas from the first to the last content word of a span. Return None if there is none."""
    if len(words) == 1:
        return words[0].noun_lemma if words[0].is_content else None
    indices = [index for index, word in enumerate(words) if word.is_content]
    if not indices:
        return None
    end = len(words) if words[-1].form in _FEATURE_PARTICLES else indices[-1] + 1  # "check in", "set up"
    return " ".join(word.noun_lemma for word in words[indices[0] : end]).replace(" 's", "'s")


def _list_features(words: WordBatch, opinions: Opinions) -> list[Sequence[_Feature]]:
    """Return each opinion's named features, or one implicit feature if it has none."""
    features: list[_Feature | None] = []
    for start, end in zip(
        *(bounds.tolist() for bounds in words.convert_spans(opinions.features)), strict=True
    ):
        name = _build_feature_name(words.words[start:end])
        features.append((name, words.starts.item(start), words.ends.item(end - 1)) if name else None)
    features_by_opinion: list[list[_Feature]] = [[] for _ in range(len(opinions.polarities))]
    for opinion, index in zip(opinions.link_opinions.tolist(), opinions.link_features.tolist(), strict=True):
        if feature := features[index]:
            features_by_opinion[opinion].append(feature)
    return [linked_features or _IMPLICIT_FEATURE for linked_features in features_by_opinion]


def _resolve_pronoun(lemmas: list[str], feature: str) -> None:
    """Replace a sentence's first pronoun with `feature`, which an earlier sentence names."""
    index = next((index for index, lemma in enumerate(lemmas) if lemma in _PRONOUNS), None)
    if index is not None and feature not in lemmas:
        lemmas[index] = feature
