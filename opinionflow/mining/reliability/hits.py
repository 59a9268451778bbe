"""HITS, with pairs as hubs and reviews as authorities (reliability paper, equations 5 to 10).

The edges are partitioned by review, so one pass over a block computes both its authorities, a = L h, and
its contribution to the next hubs, Lᵀ a. Both vectors are scaled to a maximum of 1.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from opinionflow.mining.reliability.edge_matrix import EdgeMatrix, PairIndices

Vector = NDArray[np.float64]
VectorLoader = Callable[[str], Vector]  # reads the vector stored at a path

TOLERANCE = 1e-4
MAX_STEPS = 200


class PartialUpdate(NamedTuple):
    """The contribution of one block to one step, before scaling."""

    pair_indices: PairIndices  # distinct
    hubs: Vector  # aligned with `pair_indices`
    max_authority: float
    max_authority_delta: float


class StepResult(NamedTuple):
    """The merged `PartialUpdate`s of one step."""

    hubs: Vector
    max_authority: float  # unscaled, from the hubs before the step
    max_delta: float  # the largest change in any hub or authority


class CompletedStep(Struct, frozen=True):
    """The input hubs of an earlier step, and the maximum unscaled authority that they produced."""

    hubs_path: str
    max_authority: float


class HitsState(Struct, frozen=True):
    """The iteration state. Vectors are referenced by path, so that it is small enough for a side input."""

    hubs_path: str
    step_count: int = 0
    max_delta: float | None = None  # of the last step
    recent_steps: tuple[CompletedStep, ...] = ()  # the last two, oldest first

    @property
    def converged(self) -> bool:
        return self.max_delta is not None and self.max_delta < TOLERANCE

    @property
    def finished(self) -> bool:
        return self.converged or self.step_count >= MAX_STEPS

    def record_step(self, result: StepResult, hubs_path: str) -> HitsState:
        """Return the state after the step `result`, whose hubs are stored at `hubs_path`."""
        recent_steps = (*self.recent_steps[-1:], CompletedStep(self.hubs_path, result.max_authority))
        return HitsState(hubs_path, self.step_count + 1, result.max_delta, recent_steps)


def compute_hub_drift(
    state: HitsState, pair_indices: PairIndices, load_vector: VectorLoader
) -> Vector | None:
    """Compute the vector that L maps to the change in the scaled authorities over the last two steps.

    The scale of the authorities is known only after all blocks are merged, so their change is measured one
    step late. The result is restricted to `pair_indices`, and is None before the second step completes.
    """
    if len(state.recent_steps) < 2:
        return None
    older, newer = (
        load_vector(step.hubs_path)[pair_indices] / step.max_authority for step in state.recent_steps
    )
    return newer - older


def compute_authorities(matrix: EdgeMatrix, hubs: Vector) -> Vector:
    """Compute the unscaled authorities of a block's reviews from the `hubs` of the corpus (equation 5)."""
    return matrix.weights @ hubs[matrix.pair_indices]


def compute_partial_update(matrix: EdgeMatrix, hubs: Vector, hub_drift: Vector | None) -> PartialUpdate:
    """Apply equations 5 and 6 to one block.

    Args:
        matrix: The block's edges.
        hubs: The hub scores of all pairs in the corpus.
        hub_drift: The output of `compute_hub_drift` for the block's pairs.
    """
    authorities = compute_authorities(matrix, hubs)
    max_delta = np.inf if hub_drift is None else np.abs(matrix.weights @ hub_drift).max()
    return PartialUpdate(
        matrix.pair_indices, matrix.weights.T @ authorities, float(authorities.max()), float(max_delta)
    )


def merge_partial_updates(updates: Iterable[PartialUpdate], hubs: Vector) -> StepResult:
    """Sum and scale the `updates` of all blocks, and compare the result with the previous `hubs`."""
    next_hubs, max_authority, max_authority_delta = np.zeros_like(hubs), 0.0, 0.0
    for update in updates:
        next_hubs[update.pair_indices] += update.hubs
        max_authority = max(max_authority, update.max_authority)
        max_authority_delta = max(max_authority_delta, update.max_authority_delta)
    next_hubs /= next_hubs.max()
    return StepResult(
        next_hubs, max_authority, max(float(np.abs(next_hubs - hubs).max()), max_authority_delta)
    )


def normalize_min_max(scores: Vector, minimum: float, maximum: float) -> Vector:
    """Scale `scores` to [0, 1] (equation 10). If `minimum` equals `maximum`, every result is 1."""
    if np.isclose(minimum, maximum, rtol=1e-9, atol=0):
        return np.ones_like(scores)
    return np.clip((scores - minimum) / (maximum - minimum), 0, 1)


def sort_scores(scores: Vector) -> NDArray[np.float32]:
    """Sort `scores` in single precision, so that summation order cannot break a tie."""
    return np.sort(scores.astype(np.float32))


def compute_percentiles(scores: Vector, sorted_scores: NDArray[np.float32]) -> Vector:
    """Return, for each of `scores`, the percentage of `sorted_scores` that are less than or equal to it."""
    return 100 * np.searchsorted(sorted_scores, scores.astype(np.float32), side="right") / len(sorted_scores)
