import pytest

from opinionflow.errors import InputError
from opinionflow.runners.dataflow.backend import DataflowBackend
from opinionflow.runners.flink.backend import FlinkBackend


@pytest.mark.parametrize(
    ("backend_class", "beam_options", "expected_message"),
    [
        (FlinkBackend, ["--flink_mastr", "x"], "Unrecognised arguments: --flink_mastr x"),
        (FlinkBackend, ["--flink_master"], "expected one argument"),
        (FlinkBackend, ["--flink_master=localhost:port"], "is not HOST:PORT"),
        (FlinkBackend, ["--parallelism=4"], "use --workers"),
        (FlinkBackend, ["--streaming"], "use --append"),
        (DataflowBackend, ["--region=europe-west1"], "requires --project and --temp_location"),
    ],
)
def test_start_rejects_invalid_options(backend_class, beam_options, expected_message):
    with pytest.raises(InputError, match=expected_message):
        backend_class(beam_options, print).start()
