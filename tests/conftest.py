import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

# Cloud libraries would otherwise probe a metadata address for credentials.
os.environ["NO_GCE_CHECK"] = "true"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

# A background job ignores SIGINT, and the subprocesses that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Return the directory of real and labelled data sets, which is outside the repository."""
    directory = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not directory.is_dir():
        pytest.skip("../shared/data does not exist")
    return directory


def pytest_make_parametrize_id(val, argname):
    """Omit bytes from test ids: archives embed a timestamp, and xdist workers must collect the same ids."""
    return argname if isinstance(val, bytes) else None
