import numpy as np
import pytest

from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.questionnaire import read_questionnaires
from tests.evaluation_data import SURVEY, write_survey


@pytest.mark.parametrize(("newline", "encoding"), [("\r", "cp1252"), ("\n", "utf-8-sig"), ("\r\n", "utf-16")])
@pytest.mark.parametrize("path", ["", "survey_results_B.txt"])
def test_read_questionnaires_accepts_encodings_and_newlines(tmp_path, newline, encoding, path):
    write_survey(tmp_path, SURVEY.replace("\n", newline), encoding)
    [questionnaire] = read_questionnaires(str(tmp_path / path))
    assert questionnaire.name == "B"
    assert questionnaire.items == [("rev1b", "internet"), ("rev1b", "pool"), ("rev7common", "staff")]
    np.testing.assert_equal(questionnaire.human_answers, [[1, 0.5, 1], [np.nan, np.nan, 0.5], [-1, -1, -0.5]])
    np.testing.assert_equal(questionnaire.author_answers, [0.25, np.nan, 0.125])
    assert questionnaire.texts == {"rev1b": "The wifi was excellent.", "rev7common": "The waiter was rude."}


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (SURVEY.replace("\t", ","), "tab-separated columns REVIEW_ID"),
        (SURVEY.replace("-0.5", "5"), "line 4: the answer '5' should be -1, -0.5, 0.5, 1 or NA"),
        (SURVEY.replace("\t\t0.25", ""), "line 2: the answer '' should be a number"),
        (SURVEY.replace("Rev1b", "Rev9b"), "the review rev9b, which is not in .*reviews_B"),
        (SURVEY.splitlines()[0], "no answers"),
    ],
)
def test_read_questionnaires_rejects_invalid_file(tmp_path, results, message):
    write_survey(tmp_path, results)
    with pytest.raises(InputError, match=message):
        read_questionnaires(str(tmp_path))
