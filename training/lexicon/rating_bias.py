"""A word's rating bias: the mean standardised star rating of the reviews that use it."""

import json
import lzma
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from statistics import fmean, pstdev

from opinionflow.mining.lexicon.senses import Lexicon, WordKey

RatedReview = tuple[int, set[str]]  # stars, and the word forms it uses

# The pseudo-count that shrinks a word's rating bias towards 0.
PRIOR_REVIEWS = 10
MIN_REVIEWS = 3

_FORM = re.compile(r"[a-z]+(?:-[a-z]+)*")
_NEGATED_SPAN = re.compile(
    r"(?:\b(?:not|no|never|without|nothing|too)|' ?t)\b(?: (?!but\b|and\b)[a-z-]+){0,4}"
)


def extract_word_forms(text: str) -> set[str]:
    """Return the word forms of `text`, except those in the scope of a negation or "too"."""
    return set(_FORM.findall(_NEGATED_SPAN.sub(" ", text.lower())))


def read_rated_reviews(path: Path) -> Iterator[RatedReview]:
    """Read the reviews of a compressed JSON Lines file with `rating` and `text`."""
    with lzma.open(path) as lines:
        for row in map(json.loads, lines):
            yield row["rating"], extract_word_forms(row["text"])


def read_unrated_reviews(path: Path, lexicon: Lexicon) -> Iterator[RatedReview]:
    """Read every second review of the OpinRank archive, with stars estimated from its adjectives."""
    scores = {lemma: senses[0].polarity for (lemma, pos), senses in lexicon.senses.items() if pos == "ADJ"}
    positive_words = {lemma for lemma, score in scores.items() if score > 0.1}
    negative_words = {lemma for lemma, score in scores.items() if score < -0.1}
    with tarfile.open(path) as archive:
        for member in archive:
            if member.name.endswith(".rar") or not (file := archive.extractfile(member)):
                continue
            for line in islice(file, 0, None, 2):
                word_forms = extract_word_forms(line.decode("cp1252", "replace"))
                positive_count, negative_count = (
                    len(word_forms & positive_words),
                    len(word_forms & negative_words),
                )
                if positive_count + negative_count:
                    yield (
                        round(
                            3 + 2 * (positive_count - negative_count) / (positive_count + negative_count + 1)
                        ),
                        word_forms,
                    )


def compute_rating_bias(
    corpora: Iterable[Iterable[RatedReview]], list_candidate_words: Callable[[str], Iterable[WordKey]]
) -> dict[WordKey, tuple[float, float]]:
    """Return each word's rating bias in standard deviations, and its weight, at most 1 per corpus.

    `list_candidate_words` maps a form to its possible words. Corpora have equal weight.
    """
    sums: dict[WordKey, float] = defaultdict(float)
    weights: dict[WordKey, float] = defaultdict(float)
    for reviews in corpora:
        counts: Counter[WordKey] = Counter()
        excess: dict[WordKey, float] = defaultdict(float)
        for form, (count, total) in sorted(_sum_standardised_ratings(reviews).items()):
            for word in list_candidate_words(form):
                counts[word] += count
                excess[word] += total
        for word, count in counts.items():
            sums[word] += excess[word] / (count + PRIOR_REVIEWS)
            weights[word] += count / (count + PRIOR_REVIEWS)
    return {word: (sums[word] / max(1, weight), weight) for word, weight in weights.items()}


def _sum_standardised_ratings(reviews: Iterable[RatedReview]) -> Mapping[str, tuple[int, float]]:
    """Return each form's number of reviews and the sum of their standardised stars."""
    ratings = []
    word_forms: dict[int, Counter[str]] = defaultdict(Counter)
    for stars, review_forms in reviews:
        ratings.append(stars)
        word_forms[stars].update(review_forms)
    mean, deviation = fmean(ratings), pstdev(ratings)
    return {
        form: (
            count,
            sum(form_counts[form] * (stars - mean) for stars, form_counts in word_forms.items()) / deviation,
        )
        for form, count in sum(word_forms.values(), Counter[str]()).items()
        if count >= MIN_REVIEWS
    }
