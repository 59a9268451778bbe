import random
import traceback

import pytest

import opinionflow
from opinionflow import OpinionflowError
from tests.stored_results import make_review, store_result
from tests.warehouse.clients import PostgreSQLClient
from tests.warehouse.servers import PASSWORD, start_pgbouncer

pytestmark = pytest.mark.servers


def test_load_updates_primary_key_and_preserves_grants(postgresql, result_directory):
    def get_primary_keys():
        query = "SELECT pg_get_constraintdef(oid) AS key FROM pg_constraint WHERE contype = 'p'"
        return [row["key"] for row in postgresql.query(f"{query} AND conrelid = '$.summary'::regclass")]

    postgresql.load(store_result(result_directory, [make_review(1)], grouped=True))
    assert get_primary_keys() == ['PRIMARY KEY (entity, "group", feature)']
    postgresql.query("GRANT SELECT ON $.summary TO pg_monitor")
    postgresql.load(store_result(result_directory, [make_review(1)]))
    assert get_primary_keys() == ["PRIMARY KEY (entity, feature)"]
    (row,) = postgresql.query("SELECT has_table_privilege('pg_monitor', '$.summary', 'SELECT') AS granted")
    assert row["granted"]


def test_load_does_not_change_open_reader_snapshot(postgresql, result_directory):
    postgresql.load(store_result(result_directory, [make_review(1)]))
    with postgresql.connect() as connection, connection.cursor() as cursor:

        def read_entities(table):
            return cursor.execute(f"SELECT entity FROM {postgresql.schema}.{table}").fetchall()

        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        assert read_entities("reviews") == [("Inn",)]
        postgresql.load(store_result(result_directory, [make_review(1, "Lodge")]))
        assert read_entities("reviews") == read_entities("summary") == [("Inn",)]
        cursor.execute("COMMIT")
        assert read_entities("reviews") == read_entities("summary") == [("Lodge",)]


def test_load_leaves_no_state_in_pooled_session(postgresql, postgresql_port, result_directory):
    session_query = """SELECT pg_backend_pid() AS pid, current_setting('lock_timeout') AS lock_timeout,
        (SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema()) AS temporary_table_count"""
    with start_pgbouncer(postgresql_port) as pooler_port:
        pooled = PostgreSQLClient(pooler_port)
        initial_session = pooled.query(session_query)
        for review_id, overwrite in enumerate((False, False, True)):
            pooled.load(store_result(result_directory, [make_review(review_id)]), overwrite=overwrite)
            assert pooled.query(session_query) == initial_session
            pooled.assert_matches_result(result_directory)


@pytest.mark.parametrize("publication_step", [0, 1], ids=["before first load", "after first load"])
def test_load_updates_published_tables(publication_step, postgresql, result_directory):
    try:
        for step, grouped in enumerate((False, False, True, False)):
            if step == publication_step:
                postgresql.query("CREATE PUBLICATION change_capture FOR ALL TABLES")
            postgresql.load(store_result(result_directory, [make_review(step)], grouped=grouped))
            postgresql.assert_matches_result(result_directory)
    finally:
        postgresql.query("DROP PUBLICATION IF EXISTS change_capture")


def test_load_accepts_nul_and_oversized_keys(postgresql, result_directory):
    long_value = random.Random(0).randbytes(3000).hex()
    reviews = [
        make_review("a\0b"),
        make_review(long_value + "1", long_value, maps_to=long_value),
        make_review(long_value + "2", long_value),
    ]
    postgresql.load(store_result(result_directory, reviews, rejects=["x\0y"]))
    assert postgresql.read_table("rejects")[0]["text"] == "x\ufffdy"
    join_query = "SELECT feature FROM $.reviews JOIN $.polarities USING (entity, review_id)"
    assert len(postgresql.query(join_query)) == 3
    assert postgresql.load(store_result(result_directory, [*reviews, make_review(2)])).reviews_sent == 1


def test_load_works_for_schema_owner_with_pgpassword(postgresql, result_directory, monkeypatch):
    name = postgresql.schema
    postgresql.query(f"CREATE ROLE {name} LOGIN PASSWORD 'p@ss/word'")
    postgresql.query(f"CREATE SCHEMA AUTHORIZATION {name}")
    monkeypatch.setenv("PGPASSWORD", "p@ss/word")
    summary = opinionflow.load(
        store_result(result_directory, [make_review(1)]), postgresql.url.replace(f"postgres:{PASSWORD}", name)
    )
    assert summary.schema == name
    postgresql.assert_matches_result(result_directory)


def test_load_never_exposes_password(postgresql, result_directory):
    assert PASSWORD not in str(
        (postgresql.load(store_result(result_directory, [])), postgresql.read_table("opinionflow_loads"))
    )
    urls_by_error = {
        "authentication failed": postgresql.url.replace("postgres:", "nobody:"),
        "does not exist": f"{postgresql.url}_absent",
        "invalid sslmode": f"{postgresql.url}?sslmode={PASSWORD}",
    }
    for expected_error, url in urls_by_error.items():
        with pytest.raises(OpinionflowError, match=expected_error) as raised:
            opinionflow.load(result_directory, url)
        assert PASSWORD not in "".join(traceback.format_exception(raised.value))
