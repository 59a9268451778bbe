"""Build valid manifests for results that a test writes without running a job."""

import msgspec

from opinionflow.results.manifest import (
    Changes,
    Counts,
    HitsStatus,
    ManifestDraft,
    Settings,
    StatePaths,
    Timings,
    build_manifest,
    read_manifest,
    write_manifest,
)

_DEFAULT_SETTINGS = Settings(
    inputs=[],
    method="learned",
    model=None,
    extractor=None,
    features=None,
    min_features=30,
    columns={},
    keep=[],
    group=None,
    date_order=None,
    rating_scale=None,
)


def build_test_draft(table_paths, row_counts=None, facts_paths=(), **settings):
    """Build a `ManifestDraft` with placeholder values. `settings` overrides fields of `Settings`."""
    row_counts = dict(row_counts or {})
    review_count, reject_count = row_counts.get("reviews", 0), row_counts.get("rejects", 0)
    zero_changes = {name: 0 for name in Changes.__struct_fields__ if name.endswith("_count")}
    return ManifestDraft(
        package_version="0.0.0",
        created_at="2024-01-01T00:00:00+00:00",
        settings=msgspec.structs.replace(_DEFAULT_SETTINGS, **settings),
        model={},
        timings=Timings(runner="DirectRunner", worker_count=1, planning_seconds=0.0, job_seconds=0.0),
        changes=Changes(committed=True, skipped_files=[], **zero_changes),
        counts=Counts(
            record_count=review_count + reject_count,
            review_count=review_count,
            copy_count=0,
            invalid_date_count=0,
            invalid_rating_count=0,
            reject_count=reject_count,
            rejects_by_reason={},
            file_count=0,
            row_counts=row_counts,
        ),
        hits=HitsStatus(step_count=0, converged=True),
        candidates=[],
        schema_groups=[],
        skipped_files=[],
        schema_history={},
        table_paths=dict(table_paths),
        facts_paths=list(facts_paths),
        state_paths=StatePaths(inputs=[], forgotten=[], terms=[]),
    )


def write_test_manifest(directory, table_paths, row_counts=None, **settings):
    """Write and return a manifest that is the next commit of `directory`."""
    draft = build_test_draft(table_paths, row_counts, **settings)
    manifest = build_manifest(draft, read_manifest(str(directory)))
    write_manifest(str(directory), manifest)
    return manifest
