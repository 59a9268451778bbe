from opinionflow.runners.errors import to_user_error


def test_to_user_error_extracts_cause_from_worker_traceback():
    message = (
        "Pipeline x failed in state FAILED: java.lang.RuntimeException: Error received from SDK harness\n"
        'Traceback (most recent call last):\n  File "x.py", line 1, in f\n'
        "opinionflow.errors.OpinionflowError: The workers cannot read /out. [while running 'Read']\n"
    )
    assert str(to_user_error(RuntimeError(message))) == "The job failed: The workers cannot read /out."
