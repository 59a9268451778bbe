from contextlib import nullcontext, suppress
from unittest.mock import Mock

import pytest

from opinionflow.errors import OpinionflowError
from opinionflow.runners.dataflow import flex_template
from opinionflow.runners.dataflow.flex_template import build_run_arguments, run_driver_once


def test_build_run_arguments_converts_template_parameters():
    parameters = ["--input=gs://b/in", "--output=gs://b/out", "--options=--append --keep 'Room type'"]
    launcher_options = ["--job_name=reviews", "--template_location=gs://b/job", "--project=p"]
    assert build_run_arguments([*parameters, *launcher_options]) == [
        *("gs://b/in", "--output=gs://b/out", "--job_name=reviews-mining", "--project=p"),
        *("--append", "--keep", "Room type"),
    ]


@pytest.mark.parametrize(
    ("driver_error", "retry_message"),
    [
        (None, None),
        (OpinionflowError("exited with 1: cancelled"), "cancelled"),
        (SystemExit(), "worker was lost"),
    ],
)
def test_run_driver_once_repeats_outcome_but_not_run(driver_error, retry_message, tmp_path, monkeypatch):
    monkeypatch.setattr(flex_template, "run_driver", run_driver := Mock(side_effect=driver_error))
    with suppress(OpinionflowError, SystemExit):
        run_driver_once(b"", ["in"], f"{tmp_path}/outcome")
    with pytest.raises(OpinionflowError, match=retry_message) if retry_message else nullcontext():
        run_driver_once(b"", ["in"], f"{tmp_path}/outcome")
    run_driver.assert_called_once_with(["in"])
