"""Convert tagged tokens to lemmatized words. A hyphenated compound is one word, and a line break is none."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from opinionflow.mining.cleaning.stop_words import is_content_word
from opinionflow.mining.learned.decoding import Opinions, Spans, find_spans
from opinionflow.mining.learned.schema import Tag
from opinionflow.mining.learned.token_batch import Indices, TokenBatch, find_distinct
from opinionflow.mining.learned.tokens import normalize_word
from opinionflow.mining.learned.vocabulary import Usage, Vocabulary

_MAX_COMPOUND_PARTS = 4  # "state-of-the-art"; a longer sequence is a list with dashes for commas
_NOUN_TAGS = frozenset({Tag.NOUN, Tag.PLURAL})
_CACHE_SIZE = 100_000


class Word(Struct, frozen=True):
    """A word with its tag. All tokens of the word that have this tag share one instance."""

    form: str  # normalized
    lemma: str
    tag: int
    usage: Usage
    is_content: bool
    # The lemmas for contexts that require a noun or a verb, where they are more reliable than the tag.
    noun_lemma: str
    verb_lemma: str


class WordBatch(NamedTuple):
    """The concatenated words of a `TokenBatch`."""

    words: list[Word]
    lemmas: list[str]
    noun_indices: Indices
    starts: Indices  # offsets into the word's own text
    ends: Indices
    word_counts: Indices  # the number of words that start before each token, followed by the total
    is_continuation: NDArray[np.bool_]  # whether each token is a later part of a compound

    def convert_spans(self, spans: Spans) -> Spans:
        """Convert spans of tokens to the spans of the words that they overlap, which may be empty."""
        starts = self.word_counts[spans.starts] - self.is_continuation[spans.starts]
        return Spans(starts, self.word_counts[spans.ends])


class Lemmatizer:
    """Builds words with the lemmas of `vocabulary`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._get_word = lru_cache(_CACHE_SIZE)(self._build_word)

    def build_words(self, batch: TokenBatch, tags: Indices, opinions: Opinions) -> WordBatch:
        """Return the words of `batch`, given each token's tag and the decoded spans."""
        keys, ids = find_distinct(batch.ids * len(Tag) + tags, len(batch.forms) * len(Tag))
        forms = map(batch.forms.__getitem__, (keys // len(Tag)).tolist())
        distinct_words = list(map(self._get_word, forms, (keys % len(Tag)).tolist(), strict=True))
        is_word = np.array([word.form != "\n" for word in distinct_words])[ids]

        ends, is_continuation = batch.ends.copy(), np.zeros(len(ids), bool)
        for first, last in _find_compounds(batch, opinions):
            prefix = "".join(distinct_words[index].form for index in ids[first:last].tolist())
            final_part, tag = distinct_words[ids[last]], int(tags[last] or tags[first])
            form, noun_lemma = prefix + final_part.form, prefix + final_part.noun_lemma
            lemma = noun_lemma if tag in _NOUN_TAGS else form
            # The parts say little about the compound: "well-appointed", "sub-par".
            usage = Usage(max(final_part.usage.opinion_share, Usage().opinion_share))
            ids[first], ends[first] = len(distinct_words), ends[last]
            distinct_words.append(Word(form, lemma, tag, usage, is_content_word(lemma), noun_lemma, form))
            is_continuation[first + 1 : last + 1] = True

        is_word &= ~is_continuation
        ids = ids[is_word]
        is_noun = np.array([word.is_content and word.tag in _NOUN_TAGS for word in distinct_words])
        return WordBatch(
            words=np.fromiter(distinct_words, object)[ids].tolist(),
            lemmas=np.array([word.lemma for word in distinct_words], object)[ids].tolist(),
            noun_indices=is_noun[ids].nonzero()[0],
            starts=batch.starts[is_word],
            ends=ends[is_word],
            word_counts=np.append(0, is_word.cumsum()),
            is_continuation=is_continuation,
        )

    def _build_word(self, token: str, tag: int) -> Word:
        vocabulary, form = self._vocabulary, normalize_word(token)
        is_plural = tag == Tag.PLURAL or vocabulary.is_plural(form)
        # As a noun, a participle keeps its form: "parking", "fried rice".
        noun_lemma = vocabulary.get_lemma(form, Tag.PLURAL if is_plural else Tag.NOUN)
        lemma = noun_lemma if tag == Tag.NOUN else vocabulary.get_lemma(form, tag)
        usage, verb_lemma = vocabulary.get_usage(form), vocabulary.get_lemma(form, Tag.VERB)
        return Word(form, lemma, tag, usage, is_content_word(lemma), noun_lemma, verb_lemma)


def _find_compounds(batch: TokenBatch, opinions: Opinions) -> list[tuple[int, int]]:
    """Return the first and last token of each compound: "check-in" and "a/c", but not "bed/pillows"."""
    forms, ids = batch.forms, batch.ids
    if "-" not in forms and "/" not in forms:
        return []
    joiners = np.array([form in ("-", "/") for form in forms])[ids[1:-1]].nonzero()[0] + 1
    is_adjacent = (batch.ends[joiners - 1] == batch.starts[joiners]) & (
        batch.ends[joiners] == batch.starts[joiners + 1]
    )
    text_indices = batch.text_bounds.searchsorted((joiners - 1, joiners + 1), "right")
    joiners = joiners[is_adjacent & (text_indices[0] == text_indices[1])]
    # A dash between two spans is punctuation: "location-great".
    neighbours = np.array((joiners - 1, joiners + 1))
    opinion_indices = find_spans(opinions.spans, neighbours)
    before, after = np.where(
        opinion_indices < 0, find_spans(opinions.features, neighbours), opinion_indices + len(ids)
    )
    joiners = joiners[(before == after) | (before < 0) | (after < 0)]

    compounds: list[tuple[int, int]] = []
    for index, id_triple in zip(joiners.tolist(), ids[joiners[:, None] + (-1, 0, 1)].tolist(), strict=True):
        left, joiner, right = map(forms.__getitem__, id_triple)
        if not (left.isalnum() and right.isalnum() and (joiner == "-" or len(left) == len(right) == 1)):
            continue
        if not compounds or compounds[-1][1] != index - 1:
            compounds.append((index - 1, index + 1))
        elif index + 1 - compounds[-1][0] < 2 * _MAX_COMPOUND_PARTS:
            compounds[-1] = compounds[-1][0], index + 1
    return compounds
