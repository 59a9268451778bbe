"""The immutable records that `run` and `forget` pass to their shared driver."""

from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from opinionflow.mining.methods import produce_same_facts
from opinionflow.results.manifest import Manifest
from opinionflow.runners.driver.config import RunConfig
from opinionflow.runners.driver.progress import Progress
from opinionflow.sources.planner import Plan


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """The state of a `run` or `forget` call that is known before any input is read."""

    start_time: float  # from `time.monotonic`
    config: RunConfig
    model: dict[str, str]  # `config.method.describe()`
    base: Manifest | None  # the result to build on; None for a new or overwritten one
    runner: str
    requested_worker_count: int | None
    progress: Progress
    rediscover: bool = False
    id_prefix: str = ""
    accept_edits: bool = False

    @property
    def facts_are_stale(self) -> bool:
        """Whether the stored facts come from another model, and must be mined again."""
        return self.base is not None and not produce_same_facts(self.base.model, self.model)

    @property
    def reuses_feature_list(self) -> bool:
        """Whether the salient features of `base` still apply."""
        if self.base is None or self.rediscover:
            return False
        return self.config.features == RunConfig.from_settings(self.base.settings).features

    @property
    def failed_count(self) -> int:
        """The number of stored records for which extraction failed. Every job retries them."""
        return self.base.counts.rejects_by_reason.get("failed", 0) if self.base else 0

    @property
    def remined_count(self) -> int:
        """The number of stored records that must be mined again."""
        return self.base.counts.record_count if self.base and self.facts_are_stale else 0


class Erasure(NamedTuple):
    """The outcome of deleting reviews from the stored facts."""

    erased_count: int
    remaining_facts_paths: list[str]
    forgotten_hashes: pa.Table  # the new `forgotten` state table, including earlier erasures
    same_text_reviews: list[dict[str, str]]  # remaining reviews that have an erased text


class Update(NamedTuple):
    """The change that one commit applies to a result."""

    inputs: list[str]
    plan: Plan
    is_incremental: bool  # true for an append, even the first, and for an erasure
    erasure: Erasure | None = None
