"""How reviewers use each word in opinions, by the teacher's labels. The decoder picks head words with it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.learned.schema import OUTSIDE
from training.extractor.corpus import Corpus
from training.extractor.schema import CONVENTIONS, HEAD_SLICES
from training.extractor.targets import Targets
from training.extractor.vocabulary import encode_words

_NEGATIONS = frozenset({"not", "n't", "no", "never", "hardly", "without", "nothing"})
_NEGATION_SCOPE = 4  # tokens
_PRIOR_SHARE, _PRIOR_COUNT = 0.2, 2


def compute_usage(vocabulary: Sequence[str], pool: Corpus, targets: Targets) -> dict[str, list[float]]:
    """Return each word's share of mentions inside an opinion, and its mean sentiment where not negated."""
    classes = targets.classes.numpy()
    opinion, sentiment = classes[:, HEAD_SLICES["opinion"]], classes[:, HEAD_SLICES["sentiment"]]
    # Passages that the time limit left unlabelled have targets of all zeros.
    counted = np.repeat(pool.conventions == CONVENTIONS.index("default"), pool.lengths) & opinion.any(1)
    rows = encode_words(pool.words, vocabulary)[:, 0][pool.token_ids] * counted
    negations = np.array([word.lower() in _NEGATIONS for word in pool.words], np.int8)[pool.token_ids]
    affirmed = np.convolve(negations, np.ones(_NEGATION_SCOPE + 1, np.int8))[: len(rows)] == 0

    def sum_by_word(weights: NDArray[np.uint8]) -> NDArray[np.float64]:
        return np.bincount(rows, weights, len(vocabulary) + 1)[1:] / 255

    inside = sum_by_word(255 - opinion[:, OUTSIDE])
    share = (inside + _PRIOR_SHARE * _PRIOR_COUNT) / (
        sum_by_word(np.full(len(rows), 255, np.uint8)) + _PRIOR_COUNT
    )
    negative, neutral, positive = (sum_by_word(column * affirmed) for column in sentiment.T)
    table = (
        np.stack([share, (positive - negative) / (negative + neutral + positive + 1)], 1).round(2).tolist()
    )
    return {vocabulary[index]: table[index] for index in np.flatnonzero(inside > 0.3).tolist()}
