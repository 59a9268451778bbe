"""The input and the result of a job. This module does not import Beam."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct, field

from opinionflow.mining.mapping import FeatureList
from opinionflow.mining.methods import Method
from opinionflow.records.counts import RecordCounts
from opinionflow.results.manifest import CandidateFeature, HitsStatus
from opinionflow.results.store import ResultStore, TablePart
from opinionflow.sources.planner import WorkUnit


class PreviousState(NamedTuple):
    """The state that a job inherits from an existing result. Paths are relative to its directory."""

    run_number: int = 0  # the `run` of the records that this job ingests; greater than any stored value
    facts_paths: tuple[str, ...] = ()
    facts_are_stale: bool = False  # another model produced the facts, so they must be re-mined
    feature_paths: tuple[str, ...] = ()  # the `features` table whose salient features are frozen
    term_paths: tuple[str, ...] = ()
    theme_paths: tuple[str, ...] = ()
    forgotten_paths: tuple[str, ...] = ()
    rename_paths: tuple[str, ...] = ()
    has_failed_records: bool = False  # extraction failed for some stored records, so retry them
    drop_unused_features: bool = False  # after an erasure, drop frozen features that no review mentions


@dataclass(frozen=True)
class JobSpec:
    """All parameters of a job."""

    work_units: list[WorkUnit]
    store: ResultStore
    method: Method
    features: FeatureList | None  # None to discover the features
    min_features: int
    partition_count: int  # of each shuffle; it does not affect the tables
    on_progress: Callable[[int], object] = int  # workers call it with each increment of processed records
    previous_state: PreviousState = PreviousState()  # noqa: RUF009 (immutable)
    id_prefix: str = ""  # prepended to the ids of the input
    distribute_hits: bool = True  # the corpus is large enough to run each HITS step in parallel


class JobResult(Struct, frozen=True, kw_only=True):
    """The files that a job wrote, and its statistics. The defaults describe a job with no records."""

    parts: list[TablePart] = field(default_factory=list)
    facts_paths: list[str] = field(default_factory=list)
    record_counts: RecordCounts = field(default_factory=RecordCounts)
    hits: HitsStatus = HitsStatus(step_count=0, converged=True)
    term_paths: list[str] = field(default_factory=list)
    theme_paths: list[str] = field(default_factory=list)
    candidates: list[CandidateFeature] = field(default_factory=list)
