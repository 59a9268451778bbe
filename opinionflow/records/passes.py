"""Corpus-wide decisions over partitioned keys. Only summaries leave a partition."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa


class Pass(NamedTuple):
    """One scan of all partitions. Both functions also receive the previous pass's decision, or None."""

    summarize: Callable[[pa.Table, Any], Any]  # maps a partition to its summary
    decide: Callable[[list[Any], Any], Any]  # maps all summaries, in any order, to a decision


class GlobalStep(NamedTuple):
    """A transformation of each partition that depends on the decision of the last of `passes`."""

    passes: Sequence[Pass]
    apply: Callable[[pa.Table, Any], pa.Table]


def run_steps(partitions: list[pa.Table], steps: Sequence[GlobalStep]) -> list[pa.Table]:
    """Apply `steps` to `partitions` in this process."""
    for step in steps:
        decision = None
        for summarize, decide in step.passes:
            decision = decide([summarize(keys, decision) for keys in partitions], decision)
        partitions = [step.apply(keys, decision) for keys in partitions]
    return partitions
