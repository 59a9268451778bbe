import pytest

from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import plan_input
from opinionflow.sources.reader import read_work_unit


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes text or bytes to a file under `tmp_path`, and returns its path."""

    def write_file(content, name="reviews.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def read_records():
    """Return a function that plans and reads `paths`.

    The function returns one dict per record. With space-separated `fields`, it returns a tuple of those
    values per record instead, or the value itself for a single field.
    """

    def read_records(*paths, fields=None, worker_count=1, **options):
        plan = plan_input([str(path) for path in paths], ReadOptions(**options), worker_count)
        records = [row for unit in plan.units for table in read_work_unit(unit) for row in table.to_pylist()]
        assert len(records) == plan.record_count
        if fields is None:
            return records
        values = [tuple(record[field] for field in fields.split()) for record in records]
        return values if " " in fields else [value for (value,) in values]

    return read_records
