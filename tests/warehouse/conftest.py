import os

import pytest

from tests.warehouse import clients, servers

SERVER_BACKENDS = [pytest.param(backend, marks=pytest.mark.servers) for backend in ("postgresql", "bigquery")]


@pytest.fixture(scope="session")
def postgresql_port():
    with servers.start_postgresql("fsync=off") as port:
        yield port


@pytest.fixture(scope="session")
def bigquery_host():
    with servers.start_bigquery_emulator() as host:
        yield host


@pytest.fixture
def duckdb(tmp_path):
    return clients.DuckDBClient(tmp_path / "it's here.db")


@pytest.fixture
def postgresql(postgresql_port, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PG")]:  # PGHOSTADDR overrides the host
        monkeypatch.delenv(name)
    return clients.PostgreSQLClient(postgresql_port)


@pytest.fixture
def bigquery(bigquery_host, monkeypatch):
    monkeypatch.setenv("BIGQUERY_EMULATOR_HOST", bigquery_host)
    return clients.BigQueryClient(bigquery_host)


@pytest.fixture(params=["duckdb", *SERVER_BACKENDS])
def warehouse(request):
    """Provide a client for an unused schema in each backend."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def result_directory(tmp_path):
    return tmp_path / "results"
