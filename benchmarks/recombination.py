"""Generate any number of synthetic reviews by recombining real sentences.

Each replica of the corpus uses every real sentence once, so it costs as much to process as the original.
Exact repeats would inflate cache hit rates and keep the noun and pair tables small. Each replica therefore
substitutes some words, which creates new sentences and pairs, and extends the vocabulary by Heaps' law.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

IntegerArray = NDArray[np.integer]

_FIXED_WORD_COUNT = 200  # the most frequent words are mostly function words, and are never substituted
_SUBSTITUTION_RATE = 1 / 8  # among the other words
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_MAX_DATE_SHIFT_DAYS = 365


class Recombiner:
    """A generator of replicas of `reviews`. It splits only on whitespace, to preserve markup and typos."""

    def __init__(self, reviews: pa.Table) -> None:
        self._reviews = reviews
        word_lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(reviews["text"])).combine_chunks()
        encoded = word_lists.flatten().dictionary_encode()
        self._dictionary, self._word_ids = encoded.dictionary, encoded.indices.to_numpy()
        self._review_lengths = np.diff(word_lists.offsets.to_numpy())
        word_counts = np.bincount(self._word_ids)

        is_sentence_end = _match_regex(self._dictionary, r"[.!?]$")[self._word_ids]
        is_sentence_end[np.cumsum(self._review_lengths) - 1] = True
        self._sentence_ends = np.flatnonzero(is_sentence_end) + 1

        is_fixed = np.zeros(len(word_counts), bool)
        is_fixed[np.argsort(-word_counts, kind="stable")[:_FIXED_WORD_COUNT]] = True
        positions = np.flatnonzero(~is_fixed[self._word_ids])
        # Two words are interchangeable if they have the same previous word and the same `is_sentence_end`.
        contexts = 2 * self._word_ids[positions - 1] + is_sentence_end[positions]
        order = np.argsort(contexts, kind="stable")
        self._substitutable_positions, self._contexts = positions[order], contexts[order]

        alphabetic_ids = np.flatnonzero(_match_regex(self._dictionary, r"^[A-Za-z]{3,}\W*$"))
        terms = pc.replace_substring_regex(pc.ascii_lower(self._dictionary.take(alphabetic_ids)), r"\W", "")
        term_ids = terms.dictionary_encode().indices.to_numpy()
        term_counts = np.bincount(term_ids, word_counts[alphabetic_ids])
        self._vocabulary_size = len(term_counts)
        self._singleton_ids = alphabetic_ids[term_counts[term_ids] == 1]

    def generate_reviews(self, replica_index: int) -> pa.Table:
        """Generate a replica with the original review lengths and entity sizes, seeded by `replica_index`."""
        rng = np.random.default_rng([replica_index, 0])
        reviews, review_count = self._reviews, len(self._reviews)
        date_shifts = rng.integers(_MAX_DATE_SHIFT_DAYS, size=review_count, dtype=np.int32)
        return pa.table(
            {
                "entity": pc.binary_join_element_wise(reviews["entity"], str(replica_index + 1), " "),
                "date": pc.add(reviews["date"].cast(pa.int32()), date_shifts).cast(pa.date32()),
                "title": reviews["title"].take(rng.permutation(review_count)),
                "text": self.generate_texts(replica_index, self._review_lengths),
            }
        )

    def generate_texts(self, replica_index: int, word_counts: IntegerArray) -> pa.Array:
        """Generate texts with `word_counts` words, rounded to sentence boundaries.

        Once all sentences are used, the remaining texts are empty.
        """
        rng = np.random.default_rng([replica_index, 1])
        lengths = np.diff(self._sentence_ends, prepend=0)
        order = rng.permutation(len(lengths))
        lengths = lengths[order]
        ends = np.cumsum(lengths)
        positions = np.repeat(self._sentence_ends[order] - ends, lengths) + np.arange(len(self._word_ids))
        words = self._mutate_dictionary(replica_index).take(self._substitute_words(rng)[positions])
        sentence_indices = np.searchsorted(ends - lengths / 2, np.cumsum(np.append(0, word_counts)))
        texts = pc.binary_join(pa.ListArray.from_arrays(np.append(0, ends)[sentence_indices], words), " ")
        return pc.ascii_trim_whitespace(texts)

    def _substitute_words(self, rng: np.random.Generator) -> IntegerArray:
        positions = self._substitutable_positions
        selected = np.flatnonzero(rng.random(len(positions)) < _SUBSTITUTION_RATE)
        context_starts = np.searchsorted(self._contexts, self._contexts[selected], "left")
        context_ends = np.searchsorted(self._contexts, self._contexts[selected], "right")
        word_ids = self._word_ids.copy()
        word_ids[positions[selected]] = self._word_ids[positions[rng.integers(context_starts, context_ends)]]
        return word_ids

    def _mutate_dictionary(self, replica_index: int) -> pa.Array:
        """Create new words by inserting a replica-specific infix into words that occur once.

        By Heaps' law, vocabulary size is a power of text length. The exponent is the fraction of the
        vocabulary that occurs once.
        """
        exponent = len(self._singleton_ids) / self._vocabulary_size
        growth = (replica_index + 1) ** exponent - replica_index**exponent
        new_word_count = round(self._vocabulary_size * growth) if replica_index else 0
        is_mutated = np.zeros(len(self._dictionary), bool)
        rng = np.random.default_rng([replica_index, 2])
        is_mutated[rng.permutation(self._singleton_ids)[:new_word_count]] = True
        mutated_words = pc.utf8_replace_slice(self._dictionary, 2, 2, _encode_as_syllables(replica_index))
        return pc.if_else(is_mutated, mutated_words, self._dictionary)


def _encode_as_syllables(number: int) -> str:
    quotient, digit = divmod(number, len(_SYLLABLES))
    return (_encode_as_syllables(quotient) if quotient else "") + _SYLLABLES[digit]


def _match_regex(words: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(words, pattern).to_numpy(zero_copy_only=False)
