"""Lexicon-based sentiment of sampled values, as evidence of a column's role."""

import math
import statistics
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any


@cache
def _load_analyzer() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


@lru_cache(maxsize=1024)
def compute_sentiment(text: str) -> float:
    """Return the sentiment of `text`, from -1 to 1. It is 0 for a text without opinion words."""
    return float(_load_analyzer().polarity_scores(text)["compound"])


def compute_correlation_significance(texts: Sequence[str], numbers: Sequence[float]) -> float:
    """Return Fisher's z-score of Pearson's correlation between `numbers` and the sentiment of `texts`."""
    try:
        correlation = statistics.correlation(list(map(compute_sentiment, texts)), numbers)
    except statistics.StatisticsError:  # too few values, or a constant input
        return 0.0
    return math.atanh(0.999 * correlation) * math.sqrt(max(len(texts) - 3, 0))  # atanh(1) is infinite
