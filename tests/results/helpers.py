"""Commit and inspect a minimal result that has one facts file and one row of `rejects`."""

import pyarrow as pa

import opinionflow
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.results.store import build_facts_path
from opinionflow.results.transaction import Transaction, begin_transaction, validate_output_directory
from tests.manifests import build_test_draft


def commit_text(directory, text, before_commit=lambda: None, retain_previous_tables=False):
    """Replace the result in `directory` with one that contains `text`."""
    previous = validate_output_directory(str(directory), may_exist=True)
    with begin_transaction(str(directory), previous) as transaction:
        store = transaction.store
        facts_path = build_facts_path(text.encode().hex().ljust(32, "0"))
        store.write_table(facts_path, pa.table({"text": [text]}))
        store.write_spill(pa.table({"value": [1]}))
        part = store.write_part("rejects", pa.table(dict.fromkeys(TABLE_COLUMNS["rejects"], (text,))))
        before_commit()
        draft = build_test_draft({"rejects": [part.path]}, facts_paths=[facts_path])
        transaction.commit(draft, retain_previous_tables)


def call_before_next_publication(monkeypatch, callback):
    """Call `callback` once, between the last check of a commit to an object store and its manifest write."""
    publish = Transaction._copy_lease_to_manifest

    def call_and_publish(self, lease_path):
        monkeypatch.setattr(Transaction, "_copy_lease_to_manifest", publish)
        callback()
        publish(self, lease_path)

    monkeypatch.setattr(Transaction, "_copy_lease_to_manifest", call_and_publish)


def read_texts(directory):
    return opinionflow.open(directory).table("rejects")["text"].to_pylist()


def list_file_categories(directory):
    """Return the top-level subdirectory of every managed file, sorted."""
    return sorted(path.relative_to(directory).parts[0] for path in directory.rglob("of-*"))
