from opinionflow.mining.aggregation.noun_frequency import score_nouns
from opinionflow.mining.types import ExtractedTriplet, ExtractionResult, NounMention


def test_score_nouns_computes_augmented_frequency():
    lemmas = ["room", "bed", "room", "room", "room", "view", "view"]
    mentions = [NounMention(lemma, 10 * index, 10 * index + 4, 0) for index, lemma in enumerate(lemmas)]
    positive_triplet = ExtractedTriplet("bed", None, "soft", False, 0.5, 10, 14, 0, 1, "5", 0)
    neutral_triplet = ExtractedTriplet("view", None, "north", False, 0.0, 50, 54, 0, 1, "5", 0)
    scores = score_nouns(ExtractionResult([lemmas], mentions, [positive_triplet, neutral_triplet]))
    assert scores == [("room", 1.0, False), ("bed", 0.625, True), ("view", 0.75, False)]


def test_score_nouns_excludes_light_noun_from_targets():
    triplet = ExtractedTriplet("thing", None, "great", False, 0.5, 5, 10, 14, 19, "1", 0)
    extraction = ExtractionResult(
        [["this", "thing", "be", "great"]], [NounMention("thing", 5, 10, 0)], [triplet]
    )
    assert score_nouns(extraction) == [("thing", 1.0, False)]


def test_score_nouns_marks_head_of_implicit_feature_as_target():
    triplet = ExtractedTriplet("sea view", None, "great", False, 0.5, None, None, 0, 14, "learned", 0)
    mentions = [NounMention("sea", 6, 9, 0), NounMention("view", 10, 14, 0)]
    extraction = ExtractionResult([["great", "sea", "view"]], mentions, [triplet])
    assert score_nouns(extraction) == [("sea", 1.0, False), ("view", 1.0, True)]
