import subprocess
import sys
from multiprocessing import Pipe

import pytest

from opinionflow.runners.subprocess_client import BeamSubprocess
from opinionflow.runners.subprocess_messages import JOB_STOPPED_FILE_NAME


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_run_job_warns_unless_cancellation_is_confirmed(is_confirmed, tmp_path, caplog):
    def interrupt():
        raise KeyboardInterrupt

    if is_confirmed:
        (tmp_path / JOB_STOPPED_FILE_NAME).touch()
    connection, child_connection = Pipe()
    process = subprocess.Popen([sys.executable, "-c", "import signal; signal.pause()"], process_group=0)
    with child_connection, pytest.raises(KeyboardInterrupt):
        BeamSubprocess(process, connection, tmp_path, cancel_timeout_seconds=0.01).run_job(None, 1, interrupt)
    assert process.returncode is not None
    assert ("may still be running" in caplog.text) != is_confirmed
