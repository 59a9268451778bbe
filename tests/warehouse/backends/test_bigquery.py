import pytest

from opinionflow import OpinionflowError
from tests.stored_results import make_review, store_result

pytestmark = pytest.mark.servers


def test_load_commits_nothing_after_concurrent_commit(bigquery, result_directory, monkeypatch):
    from opinionflow.warehouse.backends.bigquery import BigQueryDatabase

    bigquery.load(store_result(result_directory, [make_review(1)]))
    store_result(result_directory, [make_review(1), make_review(2)])
    commit = BigQueryDatabase.commit

    def commit_after_concurrent_load(self, *arguments):
        monkeypatch.setattr(BigQueryDatabase, "commit", commit)
        bigquery.load(result_directory)
        commit(self, *arguments)

    monkeypatch.setattr(BigQueryDatabase, "commit", commit_after_concurrent_load)
    with pytest.raises(OpinionflowError, match="A concurrent load committed first"):
        bigquery.load(result_directory)
    bigquery.assert_matches_result(result_directory)


def test_load_requests_types_keys_and_expiry(bigquery, result_directory, monkeypatch):
    """Inspect the requests, because the emulator stores neither keys nor expiry times."""
    from google.cloud.bigquery import Client

    created_tables, create_table = {}, Client.create_table

    def record_created_table(self, table, **options):
        created_tables[table.table_id] = table
        return create_table(self, table, **options)

    monkeypatch.setattr(Client, "create_table", record_created_table)
    bigquery.load(store_result(result_directory, [make_review(1)]))
    assert created_tables["trends"].table_constraints.primary_key.columns == ["entity", "feature", "month"]
    assert all(bool(table.expires) == ("staged" in name) for name, table in created_tables.items())
    types = {field.name: (field.field_type, field.mode) for field in created_tables["pairs"].schema}
    assert (types["modifiers"], types["hub"]) == (("STRING", "REPEATED"), ("FLOAT", "NULLABLE"))
