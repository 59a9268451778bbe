"""Evaluation texts, which must not reach any training set."""

from collections.abc import Iterable, Iterator, Sequence

from opinionflow.mining.cleaning.markup import clean_text
from opinionflow.mining.learned.tokens import normalize_word, tokenize
from training.extractor.passages import split_sentences

# Two people may write the same short sentence, but hardly the same n-gram of this size.
NGRAM_SIZE = 10
MIN_SENTENCE_WORDS = 4


class ExclusionIndex:
    """Contains each passage that shares its whole text, a sentence or a 10-gram with one of `texts`."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._fingerprints: set[str] = set()
        for text in texts:
            self._fingerprints.update(_generate_fingerprints(tokenize(clean_text(text)).words))

    def __contains__(self, words: Sequence[str]) -> bool:
        return not self._fingerprints.isdisjoint(_generate_fingerprints(words))


def _generate_fingerprints(words: Sequence[str]) -> Iterator[str]:
    """Fingerprints ignore case, spacing and punctuation."""
    all_words: list[str] = []
    for sentence in split_sentences(words):
        normalized = [normalize_word(word) for word in sentence if word[-1].isalnum()]
        if len(normalized) >= MIN_SENTENCE_WORDS:
            yield "".join(normalized)
        all_words += normalized
    yield "".join(all_words)
    for start in range(len(all_words) - NGRAM_SIZE + 1):
        yield "".join(all_words[start : start + NGRAM_SIZE])
