from math import log

import pytest

from opinionflow.mining.reliability.edges import compute_edges, compute_feature_score, compute_opinion_score
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult


def build_triplet(feature, opinion, sentence_index, negated=False, polarity=0.5, modifier=None, start=0):
    return ExtractedTriplet(
        feature, modifier, opinion, negated, polarity, start, start, 0, 1, "1", sentence_index
    )


def build_extraction(text, *triplets):
    """Build an extraction from `text`, whose sentences are separated by "|"."""
    return ExtractionResult([sentence.split() for sentence in text.split("|")], [], list(triplets))


def test_compute_feature_score_multiplies_by_inverse_sentence_frequency():
    score = compute_feature_score(term_frequency=2, sentence_count=4, feature_sentence_count=2)
    assert score == pytest.approx(2 * log(5))


def test_compute_opinion_score_decreases_with_sentence_length():
    assert compute_opinion_score(term_frequency=1, sentence_length=4, mean_length=4) == pytest.approx(1 / 3)
    assert compute_opinion_score(term_frequency=1, sentence_length=8, mean_length=4) == pytest.approx(1 / 4.5)


def test_compute_edges_sums_pair_sentences_and_divides_by_sentence_count():
    # The sentences have 3, 6, 2 and 1 tokens (mean 3). "room" occurs in three, and twice in the second.
    text = "room be clean|room after room be so clean|my room|bye"
    triplets = [build_triplet("room", "clean", 0), build_triplet("room", "clean", 1)]
    (edge,) = compute_edges(build_extraction(text, *triplets))
    inverse_frequency = log(5 / 1.5)
    expected_sum = 0.5 * inverse_frequency + 0.5 / 3 + 0.5 * 2 * inverse_frequency + 0.5 / 4.5
    assert edge.weight == pytest.approx(expected_sum / 4)


def test_compute_edges_matches_complete_compound_and_resolved_pronoun():
    sentences = [
        ["front", "desk", "be", "open"],
        ["front desk", "be", "slow", "."],
        ["desk", "be", "oak", "."],
    ]
    (edge,) = compute_edges(ExtractionResult(sentences, [], [build_triplet("front desk", "slow", 1)]))
    assert edge.weight == pytest.approx((0.5 * log(4 / 1) + 0.5 / 3) / 3)


def test_compute_edges_caps_weight_at_one():
    (edge,) = compute_edges(build_extraction("room room room good", build_triplet("room", "good", 0)))
    assert edge.weight == 1


def test_compute_edges_separates_negated_pair_and_skips_implicit_feature():
    extraction = build_extraction(
        "room clean|room not clean|overpriced",
        build_triplet("room", "clean", 0, polarity=0.4, modifier="quite"),
        build_triplet("room", "clean", 0, polarity=0.8, modifier="very"),
        build_triplet("room", "clean", 1, negated=True, polarity=-0.5),
        build_triplet("price", "overpriced", 2, start=None),
    )
    assert [
        (edge.feature, edge.negated, edge.polarity, edge.modifiers) for edge in compute_edges(extraction)
    ] == [
        ("room", False, pytest.approx(0.6), ["quite", "very"]),
        ("room", True, -0.5, []),
    ]


@pytest.mark.parametrize(
    "second_sentence",
    [["hotel", "staff", "slow"], ["hotel staff", "be", "slow"]],
    ids=["literal", "resolved"],
)
def test_compute_edges_counts_word_of_compound_as_mention(second_sentence):
    extraction = ExtractionResult(
        [["staff", "kind"], second_sentence], [], [build_triplet("staff", "kind", 0)]
    )
    assert compute_edges(extraction)[0].weight == pytest.approx((0.5 * log(3 / 1) + 0.5 / 2.7) / 2)
