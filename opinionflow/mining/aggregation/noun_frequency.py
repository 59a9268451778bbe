"""Compute one review's contribution to each noun's augmented frequency (polarity paper, section 3.1)."""

from collections import Counter

from opinionflow.mining.cleaning.stop_words import LIGHT_NOUNS
from opinionflow.mining.types import ExtractionResult


def score_nouns(extraction: ExtractionResult) -> list[tuple[str, float, bool]]:
    """Return `(lemma, augmented_frequency, is_opinion_target)` for each distinct noun of a review."""
    term_frequencies = Counter(noun.lemma for noun in extraction.nouns)
    max_frequency = max(term_frequencies.values(), default=0)
    # The target is the feature's head noun: "service" in "room service".
    polar_triplets = [triplet for triplet in extraction.triplets if triplet.polarity and triplet.feature]
    feature_ends = {triplet.feature_end for triplet in polar_triplets}
    targets = {noun.lemma for noun in extraction.nouns if noun.end in feature_ends}
    targets |= {
        str(triplet.feature).rpartition(" ")[2] for triplet in polar_triplets if triplet.feature_end is None
    }
    targets -= LIGHT_NOUNS  # "this thing is great" evaluates the entity, not a feature
    return [
        (lemma, 0.5 + 0.5 * frequency / max_frequency, lemma in targets)
        for lemma, frequency in term_frequencies.items()
    ]
