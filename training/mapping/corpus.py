"""Corpus statistics of terms: frequency, context words and coordination."""

import itertools
import json
import lzma
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from opinionflow.mining.cleaning.stop_words import STOP_WORDS

_TOKEN = re.compile(r"[a-z]+(?:-[a-z]+)*|[0-9]+|[.,!?/&]")
_WINDOW = 3  # words on each side
_CONTEXT_WORD_COUNT = 2000  # the most frequent words, used as context features

IndexArray = NDArray[np.integer]


def read_reviews(directory: Path) -> Iterator[str]:
    """Yield the hotel reviews, the product reviews and the labelled training texts in `directory`."""
    with tarfile.open(directory / "opinrank-hotels.tar.xz", "r|xz") as archive:
        for member in archive:
            if (file := archive.extractfile(member)) and not member.name.endswith(".rar"):
                yield file.read().decode("cp1252", "replace")
    files = [lzma.decompress((directory / "amazon-reviews.jsonl.xz").read_bytes())]
    files += [path.read_bytes() for path in sorted(directory.glob("triplets/*.train.jsonl"))]
    for line in itertools.chain.from_iterable(map(bytes.splitlines, files)):
        yield json.loads(line)["text"].replace(" - ", "-")  # The texts are pre-tokenised.


class TokenCorpus:
    """All texts as one array of word ids."""

    def __init__(self, texts: Iterable[str]) -> None:
        word_ids: dict[str, int] = defaultdict(itertools.count().__next__)
        margin = " ." * 2 * _WINDOW  # keeps every window inside the array, and inside its text
        token_lists = (_TOKEN.findall(text.lower() + margin) for text in itertools.chain([""], texts))
        self._tokens = np.fromiter(
            map(word_ids.__getitem__, itertools.chain.from_iterable(token_lists)), np.int32
        )
        self._word_ids = dict(word_ids)
        self._counts = np.bincount(self._tokens)
        self.counts = Counter(dict(zip(word_ids, self._counts.tolist(), strict=True)))

    def count_noun_phrases(self) -> tuple[Counter[str], Counter[str]]:
        """Count phrases of one to three words after a determiner, and those in "the ... was"."""
        words = list(self._word_ids)
        content = self._mask_tokens(word for word in words if word[0].isalpha() and word not in STOP_WORDS)
        verb = self._mask_tokens(["is", "was", "are", "were"])

        def count_phrases(starts: IndexArray, length: int) -> dict[str, int]:
            _, first, counts = np.unique(
                self._encode_phrases(starts, length), return_index=True, return_counts=True
            )
            phrases = self._tokens[starts[first, None] + np.arange(length)].tolist()
            return {
                " ".join(words[word_id] for word_id in phrase): phrase_count
                for phrase, phrase_count in zip(phrases, counts.tolist(), strict=True)
            }

        determined: Counter[str] = Counter()
        subjects: Counter[str] = Counter()
        starts = np.flatnonzero(self._mask_tokens(["the", "a", "this", "these", "our", "my"])) + 1
        for length in (1, 2, 3):
            starts = starts[content[starts + length - 1]]
            determined.update(count_phrases(starts, length))
            subjects.update(count_phrases(starts[verb[starts + length]], length))
        return determined, subjects

    def find_mentions(self, forms: Mapping[str, int]) -> tuple[IndexArray, IndexArray]:
        """Return the term that starts and the term that ends at each position, or -1.

        The longest form wins, so that the context of "room service" is not counted as that of "room".
        """
        single = np.array([forms.get(word, -1) for word in self._word_ids], np.int32)
        starting = single[self._tokens]
        ending = starting.copy()
        for length in (2, 3):
            phrases = {
                self._encode_phrase([self._word_ids[word] for word in words]): term
                for form, term in forms.items()
                if len(words := form.split()) == length and all(word in self._word_ids for word in words)
            }
            starts = np.flatnonzero(self._mask_tokens(form.split()[0] for form in forms if " " in form))
            keys = self._encode_phrases(starts, length)
            known = np.isin(keys, list(phrases))
            starts, term_ids = starts[known], [phrases[key] for key in keys[known].tolist()]
            for offset in range(length):
                starting[starts + offset] = ending[starts + offset] = -1
            starting[starts] = ending[starts + length - 1] = term_ids
        return starting, ending

    def compute_context_pmi(
        self, starting: IndexArray, ending: IndexArray, term_count: int
    ) -> tuple[csr_array, IndexArray]:
        """Return each term's positive PMI with the words before and after it, and its count."""
        context_words = np.argsort(-self._counts, kind="stable")[:_CONTEXT_WORD_COUNT]
        context = np.full(len(self._counts), len(context_words))
        context[context_words] = np.arange(len(context_words))
        context_probabilities = self._counts[context_words] / len(self._tokens)
        sides = []
        for mention, direction in ((starting, -1), (ending, 1)):
            positions = np.flatnonzero(mention >= 0)
            counts = np.bincount(mention[positions], minlength=term_count)
            rows = mention[positions].astype(np.int64) * (len(context_words) + 1)
            cooccurrences = np.zeros(term_count * (len(context_words) + 1), np.float32)
            for step in range(1, _WINDOW + 1):
                cooccurrences += np.bincount(
                    rows + context[self._tokens[positions + direction * step]], minlength=len(cooccurrences)
                )
            mean_cooccurrences = cooccurrences.reshape(term_count, -1)[:, :-1] / _WINDOW
            sides.append(
                np.log(
                    (mean_cooccurrences + 1) / (np.outer(counts, context_probabilities) + 1), dtype=np.float32
                ).clip(0)
            )
        return csr_array(np.hstack(sides)), counts

    def count_coordinations(self, starting: IndexArray, ending: IndexArray, term_count: int) -> csr_array:
        """Count how often two terms are joined by "and" or "or", in either order."""
        joins = np.flatnonzero(self._mask_tokens(["and", "or", "&"]))
        article = self._mask_tokens(["the", "a"])[joins + 1]
        left, right = ending[joins - 1], starting[joins + 1 + article]
        both = (left >= 0) & (right >= 0)
        counts = csr_array(
            (np.ones(both.sum(), np.float32), (left[both], right[both])), shape=(term_count, term_count)
        )
        return counts + counts.T

    def count_mentions_after(self, words: Iterable[str], starting: IndexArray, term_count: int) -> IndexArray:
        """Count how often each term follows one of `words`."""
        following = starting[np.flatnonzero(self._mask_tokens(words)) + 1]
        return np.bincount(following[following >= 0], minlength=term_count)

    def _mask_tokens(self, words: Iterable[str]) -> NDArray[np.bool_]:
        is_selected = np.zeros(len(self._word_ids), bool)
        is_selected[[self._word_ids[word] for word in words if word in self._word_ids]] = True
        return is_selected[self._tokens]

    def _encode_phrases(self, starts: IndexArray, length: int) -> IndexArray:
        return self._encode_phrase(
            [self._tokens[starts + offset].astype(np.int64) for offset in range(length)]
        )

    def _encode_phrase(self, word_ids: list[Any]) -> Any:
        """Encode a phrase's word ids as one integer; arrays of ids give an array."""
        return sum(word_id * len(self._word_ids) ** position for position, word_id in enumerate(word_ids))
