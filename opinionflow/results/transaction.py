"""Lock a result directory for one run, and replace its result atomically."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from opinionflow import storage
from opinionflow.errors import InputError, OpinionflowError
from opinionflow.results.cleanup import (
    LEASE_EXTENSION,
    delete_files,
    delete_unreferenced_files,
    is_facts_path,
    list_managed_files,
)
from opinionflow.results.manifest import (
    MANIFEST_FILE_NAME,
    Manifest,
    ManifestDraft,
    build_manifest,
    list_referenced_paths,
    read_manifest,
    serialize_manifest,
    write_manifest,
)
from opinionflow.results.store import ResultStore, create_writer_id

LEASE_TIMEOUT = timedelta(minutes=5)  # a commit takes seconds, so an older lease belongs to a crashed run


def validate_output_directory(directory: str, may_exist: bool) -> Manifest | None:
    """Check that a result can be written to `directory`, and return its current manifest, if any.

    Raises:
        InputError: `directory` or one of its parents is a file, its manifest is unreadable, or it
            contains a result and `may_exist` is false.
    """
    if storage.is_local(directory):
        existing_path = directory
        while not os.path.exists(existing_path):
            existing_path = os.path.dirname(existing_path)
        if not os.path.isdir(existing_path):
            raise InputError(f"Cannot create the output directory {directory}: {existing_path} is a file.")
    manifest = read_manifest(directory)
    if manifest is not None and not may_exist:
        raise InputError(
            f"{directory} already contains a result. Choose another directory, or add --append or "
            "--overwrite."
        )
    return manifest


class Transaction:
    """One run's write access to a result directory.

    Attributes:
        store: The directory, with a `writer_id` that is unique to this run.
        previous: The manifest that the next commit replaces, or None if there is no result.
    """

    def __init__(self, directory: str, previous: Manifest | None) -> None:
        self.store = ResultStore(directory, writer_id=create_writer_id())
        self.previous = previous

    def commit(self, draft: ManifestDraft, retain_previous_tables: bool) -> None:
        """Write the manifest atomically, then delete the files that it does not reference.

        Args:
            draft: The contents of the new manifest.
            retain_previous_tables: Keep the replaced table files until the next commit, for open readers.

        Raises:
            OpinionflowError: Another run has committed or is committing, or a referenced file is missing.
        """
        directory = self.store.directory
        retained_tables = self.previous.table_paths if self.previous and retain_previous_tables else {}
        retired_paths = [path for paths in retained_tables.values() for path in paths]
        manifest = build_manifest(draft, self.previous, retired_paths)
        lease_path = self.store.create_path("scratch", LEASE_EXTENSION)
        existing_paths = self._acquire_commit_lease(lease_path, manifest)
        self.check_commit_conflict()
        if missing_paths := list_referenced_paths(manifest) - {*existing_paths, *retired_paths}:
            raise OpinionflowError(
                f"{self.store.resolve_path(min(missing_paths))} was removed during the run, so nothing was "
                "committed. Retry the command."
            )
        if storage.is_local(directory):
            write_manifest(directory, manifest)
        else:
            self._copy_lease_to_manifest(lease_path)
        self.previous = manifest
        # Any run that wrote one of `existing_paths` started before this commit, so it cannot commit now.
        delete_unreferenced_files(directory, manifest, existing_paths)

    def _acquire_commit_lease(self, lease_path: str, manifest: Manifest) -> list[str]:
        """Exclude other commits until the next cleanup, and return the paths of all managed files.

        This needs no file lock. Each run writes its lease file before it lists the others, so at least
        one of two concurrent runs sees the other's lease.
        """
        store = self.store
        with storage.write_atomically(store.resolve_path(lease_path), durable=False) as file:
            file.write(json.dumps(serialize_manifest(manifest), indent=1).encode())
        existing_paths = list_managed_files(store.directory)
        other_paths = [
            path for path in existing_paths if path.endswith(LEASE_EXTENSION) and path != lease_path
        ]
        if other_paths:
            filesystem, root = storage.resolve_filesystem(store.directory)
            own_lease, *concurrent_leases = filesystem.get_file_info(
                [f"{root}/{path}" for path in (lease_path, *other_paths)]
            )
            if not own_lease.is_file or any(
                lease.is_file and own_lease.mtime - lease.mtime < LEASE_TIMEOUT for lease in concurrent_leases
            ):
                raise OpinionflowError(
                    f"Cannot commit to {store.directory}: another run holds the commit lease "
                    f"(timeout {LEASE_TIMEOUT.total_seconds():.0f} s). Retry the command."
                )
            delete_files(store.directory, other_paths)  # revoke the expired leases
        return existing_paths

    def _copy_lease_to_manifest(self, lease_path: str) -> None:
        """Publish the manifest that the lease file contains.

        Arrow has no conditional write. A server-side copy serves as one: it fails if the lease was revoked,
        however long this process was suspended.
        """
        filesystem, root = storage.resolve_filesystem(self.store.directory)
        try:
            filesystem.copy_file(f"{root}/{lease_path}", f"{root}/{MANIFEST_FILE_NAME}")
        except OSError as error:
            raise OpinionflowError(
                f"Cannot commit to {self.store.directory}: {error}. Retry the command."
            ) from error

    def has_commit_conflict(self) -> bool:
        """Return whether another run has committed since `previous`."""
        current = read_manifest(self.store.directory)
        return (current and current.commit_id) != (self.previous and self.previous.commit_id)

    def check_commit_conflict(self) -> None:
        """Raise `OpinionflowError` if another run has committed since `previous`."""
        if self.has_commit_conflict():
            raise OpinionflowError(
                f"Another run changed {self.store.directory} after this run started, so this run was not "
                "committed. Retry the command."
            )

    def delete_uncommitted_files(self, retain_facts: bool) -> None:
        """Delete the files that the current manifest does not reference.

        An object store has no lock, so the files that a concurrent run may still commit are retained.

        Args:
            retain_facts: In a local directory, keep content-addressed facts files for a retry to reuse.
        """
        store = self.store
        paths = list_managed_files(store.directory)
        if not storage.is_local(store.directory):
            delete_facts = self.has_commit_conflict()
            paths = [
                path for path in paths if store.owns_path(path) or (delete_facts and is_facts_path(path))
            ]
        elif retain_facts:
            paths = [path for path in paths if store.owns_path(path) or not is_facts_path(path)]
        delete_unreferenced_files(store.directory, read_manifest(store.directory), paths)


@contextmanager
def begin_transaction(directory: str, previous: Manifest | None) -> Iterator[Transaction]:
    """Lock `directory` for one run, and delete the run's uncommitted files on exit.

    Args:
        directory: The absolute path or URL of the result directory.
        previous: The manifest that the run was planned against, or None if there was no result.

    Raises:
        OpinionflowError: Another run holds the lock, or has committed since `previous`.
    """
    with _lock_directory(directory):
        transaction = Transaction(directory, previous)
        transaction.check_commit_conflict()
        transaction.delete_uncommitted_files(retain_facts=True)  # free the disk space of a killed run
        try:
            yield transaction
        except BaseException as error:
            # A retry reuses the extracted facts, unless the error requires a change to the input.
            transaction.delete_uncommitted_files(retain_facts=not isinstance(error, InputError))
            # A conflict is the likely root cause, since a commit deletes the files of concurrent runs.
            transaction.check_commit_conflict()
            raise
        transaction.delete_uncommitted_files(retain_facts=False)


@contextmanager
def _lock_directory(directory: str) -> Iterator[None]:
    marker_location = f"{directory}/{storage.RESULT_MARKER}"
    if not storage.is_local(directory):
        with storage.write_atomically(marker_location):
            pass
        yield
        return
    os.makedirs(directory, exist_ok=True)
    with open(marker_location, "a") as marker_file:
        try:
            fcntl.flock(marker_file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # released by the kernel on a crash
        except BlockingIOError:
            raise OpinionflowError(f"Another run is writing to {directory}.") from None
        yield
