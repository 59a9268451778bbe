"""Agreement of feature polarities with human ratings (polarity paper, section 4)."""

import math
from statistics import fmean

import msgspec
import numpy as np

from opinionflow.analysis import analyze
from opinionflow.evaluation.datasets.questionnaire import SCALE, Answers, Questionnaire
from opinionflow.mining.aggregation.summaries import compute_votes
from opinionflow.mining.mapping import FeatureList
from opinionflow.mining.mapping.tables import add_term_feature_rows
from opinionflow.mining.methods import Method

THRESHOLDS = tuple(tenths / 10 for tenths in range(11))  # the share of people who may disagree


class Agreement(msgspec.Struct, frozen=True):
    """One rater's agreement with the human answers. Recall and precision are keyed by threshold."""

    cosine: float = msgspec.field(name="cosine")
    recall: dict[float, float] = msgspec.field(name="recall")
    sign_precision: dict[float, float] = msgspec.field(name="sign_precision")


class ItemAnswers(msgspec.Struct, frozen=True):
    """The answers to one survey item. None means "not available"."""

    review: str = msgspec.field(name="review")
    feature: str = msgspec.field(name="feature")
    human_mean: float | None = msgspec.field(name="people")
    authors: float | None = msgspec.field(name="authors")
    system: float | None = msgspec.field(name="ours")


class SurveyScores(msgspec.Struct, frozen=True):
    """One questionnaire in the output of `evaluate survey --json`."""

    item_count: int = msgspec.field(name="items")
    person_count: int = msgspec.field(name="people")
    kappa: float | None = msgspec.field(name="kappa")  # over the five answers
    kappa_of_signs: float | None = msgspec.field(name="kappa_of_signs")  # over the three signs
    distribution: dict[str, float] = msgspec.field(name="distribution")  # of the human answers
    system: Agreement = msgspec.field(name="ours")
    authors: Agreement = msgspec.field(name="authors")
    mean_person: Agreement = msgspec.field(name="mean_person")
    person_cosines: list[float] = msgspec.field(name="people_cosines")
    answers: list[ItemAnswers] = msgspec.field(name="answers")


def predict_answers(method: Method, questionnaire: Questionnaire) -> Answers:
    """Return the polarity of each item, using the questionnaire's features as the feature list."""
    features: FeatureList = dict.fromkeys(sorted(item.feature for item in questionnaire.items), ())
    triplets = analyze(questionnaire.texts.values(), method=method, features=features).to_arrow()
    review_names = list(questionnaire.texts)
    polarities = {
        (review_names[row["review"]], row["feature"]): row["polarity"]
        for row in compute_votes(add_term_feature_rows(triplets), ["review"]).to_pylist()
    }
    return np.array([polarities.get(item, math.nan) for item in questionnaire.items])


def score_survey(questionnaire: Questionnaire, system_answers: Answers) -> SurveyScores:
    """Score `system_answers`, the paper's system and each person against the human answers."""
    human_answers, author_answers = questionnaire.human_answers, questionnaire.author_answers
    mean_answers = np.nan_to_num(human_answers).mean(axis=1)
    # As in the paper, a person is included in the mean, but excluded from the votes on their own answers.
    agreements = [
        _compute_agreement(answers, np.delete(human_answers, index, axis=1), mean_answers)
        for index, answers in enumerate(human_answers.T)
    ]
    votes = _count_votes(human_answers)
    return SurveyScores(
        item_count=len(human_answers),
        person_count=len(agreements),
        kappa=compute_fleiss_kappa(votes),
        kappa_of_signs=compute_fleiss_kappa(_count_votes(np.sign(human_answers))),
        distribution=dict(zip((*SCALE, "not available"), (votes.sum(0) / votes.sum()).tolist(), strict=True)),
        system=_compute_agreement(system_answers, human_answers, mean_answers),
        authors=_compute_agreement(author_answers, human_answers, mean_answers),
        mean_person=Agreement(
            fmean(agreement.cosine for agreement in agreements),
            {
                threshold: fmean(agreement.recall[threshold] for agreement in agreements)
                for threshold in THRESHOLDS
            },
            {
                threshold: fmean(agreement.sign_precision[threshold] for agreement in agreements)
                for threshold in THRESHOLDS
            },
        ),
        person_cosines=[agreement.cosine for agreement in agreements],
        answers=[
            ItemAnswers(item.review, item.feature, *map(_nan_to_none, answers))
            for item, *answers in zip(
                questionnaire.items, mean_answers, author_answers, system_answers, strict=True
            )
        ],
    )


def compute_fleiss_kappa(votes: Answers) -> float | None:
    """Return Fleiss' kappa of vote counts shaped (items, categories), or None if all votes are equal."""
    rater_count = votes[0].sum()
    observed = (votes * (votes - 1)).sum(axis=1).mean() / (rater_count * (rater_count - 1))
    chance = ((votes.sum(axis=0) / votes.sum()) ** 2).sum()
    return float((observed - chance) / (1 - chance)) if chance < 1 else None


def compute_cosine(answers: Answers, mean_answers: Answers) -> float:
    """Return the cosine of section 4.5, with "not available" as 0. An all-zero vector scores 0."""
    answers = np.nan_to_num(answers)
    norm_product = np.linalg.norm(answers) * np.linalg.norm(mean_answers)
    return float(answers @ mean_answers / norm_product) if norm_product else 0.0


def compute_polarity_recall(answers: Answers, human_answers: Answers, threshold: float) -> float:
    """Return the share of items where people agree on whether an opinion exists (section 4.3)."""
    agreeing_counts = (np.isnan(human_answers) == np.isnan(answers)[:, None]).sum(axis=1)
    return _compute_concordance(
        agreeing_counts, np.full(len(human_answers), human_answers.shape[1]), threshold
    )


def compute_sign_precision(answers: Answers, human_answers: Answers, threshold: float) -> float:
    """Return the share of given polarities whose sign matches the human answers (section 4.4)."""
    answered = ~np.isnan(answers)
    agreeing_counts = (np.sign(human_answers) == np.sign(answers)[:, None]).sum(axis=1)
    return _compute_concordance(
        agreeing_counts[answered], (~np.isnan(human_answers)).sum(axis=1)[answered], threshold
    )


def _compute_concordance(agreeing_counts: Answers, voter_counts: Answers, threshold: float) -> float:
    # Even at a threshold of 1 at least one person must agree.
    concordant = (agreeing_counts > 0) & (
        voter_counts - agreeing_counts <= np.round(threshold * voter_counts, 9)
    )
    return float(concordant.mean()) if len(concordant) else 0.0


def _compute_agreement(answers: Answers, human_answers: Answers, mean_answers: Answers) -> Agreement:
    return Agreement(
        compute_cosine(answers, mean_answers),
        {threshold: compute_polarity_recall(answers, human_answers, threshold) for threshold in THRESHOLDS},
        {threshold: compute_sign_precision(answers, human_answers, threshold) for threshold in THRESHOLDS},
    )


def _count_votes(human_answers: Answers) -> Answers:
    return (
        np.stack([*(human_answers == point for point in SCALE.values()), np.isnan(human_answers)])
        .sum(axis=2)
        .T
    )


def _nan_to_none(answer: float) -> float | None:
    return None if math.isnan(answer) else float(answer)
