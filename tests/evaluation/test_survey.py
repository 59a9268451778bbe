from math import nan

import numpy as np
import pytest

from opinionflow.evaluation import survey
from opinionflow.evaluation.datasets.questionnaire import read_questionnaires

PEOPLE = np.array([[1, 0.5, 0.5, -0.5, nan], [nan, nan, nan, nan, 0.5], [-1, -1, -1, -1, -1], [nan] * 5])


def test_fleiss_kappa_matches_manual_calculation():
    # Observed (1 + 1 + 1/3) / 3 = 7/9; chance (5/9)^2 + (4/9)^2 = 41/81.
    assert survey.compute_fleiss_kappa(np.array([[3, 0], [0, 3], [2, 1]])) == pytest.approx(22 / 40)
    assert survey.compute_fleiss_kappa(np.array([[3, 0], [3, 0]])) is None


def test_cosine_treats_missing_answer_as_zero():
    assert survey.compute_cosine(np.array([0.3, nan]), np.array([3, 4])) == pytest.approx(0.6)
    assert survey.compute_cosine(np.array([nan, nan]), np.array([3, 4])) == 0


@pytest.mark.parametrize(("threshold", "recall"), [(0, 1 / 4), (0.1, 1 / 4), (0.2, 3 / 4), (1, 3 / 4)])
def test_polarity_recall_requires_one_agreeing_person(threshold, recall):
    assert survey.compute_polarity_recall(np.array([0.1, nan, nan, nan]), PEOPLE, threshold) == recall


@pytest.mark.parametrize(("threshold", "precision"), [(0, 0), (0.2, 0), (0.3, 1 / 3), (1, 1 / 3)])
def test_sign_precision_counts_only_given_polarities(threshold, precision):
    # One of the first item's four signs differs; a 0 has neither sign; nobody rated the last item.
    assert survey.compute_sign_precision(np.array([0.1, nan, 0, 1]), PEOPLE, threshold) == precision


def test_score_survey_reproduces_published_figures(shared_data):
    [questionnaire] = read_questionnaires(str(shared_data / "hotel-survey"))
    scores = survey.score_survey(questionnaire, questionnaire.author_answers)
    assert (scores.item_count, scores.person_count) == (20, 21)
    assert (round(scores.authors.cosine, 3), round(scores.mean_person.cosine, 3)) == (0.838, 0.903)
    assert scores.authors.recall[0.3] > 0.83
    assert scores.authors.sign_precision[0.2] > 0.85
    assert round(scores.authors.sign_precision[0.4], 2) == 0.93
