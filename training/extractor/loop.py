"""The optimisation loop: the learning-rate schedule, the time limit and checkpoints."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from training.extractor.corpus import Indices

logger = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 300.0
_LOG_COUNT = 20


class Schedule(NamedTuple):
    """A linear warm-up, a plateau and a linear decay, over the batches or else the time limit."""

    warmup_share: float
    decay_share: float
    max_seconds: float = math.inf

    def compute_factor(self, progress: float) -> float:
        """Return the share of the peak learning rate at `progress`, which runs from 0 to 1."""
        return min(progress / self.warmup_share + 0.01, 1, (1 - progress) / self.decay_share)


def save_atomically(value: object, path: Path) -> None:
    """Write `value` with `torch.save`, so that an interrupted run leaves no partial file at `path`."""
    partial_path = path.with_suffix(".partial")
    torch.save(value, partial_path, pickle_protocol=5)
    partial_path.replace(path)


def optimize(
    network: nn.Module,
    optimizers: Sequence[torch.optim.Optimizer],
    batches: Sequence[Indices],
    compute_loss: Callable[[Indices], Tensor],
    schedule: Schedule,
    checkpoint_path: Path | None,
) -> None:
    """Train `network` on `batches` in order, resuming from `checkpoint_path` if it exists."""
    groups = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]
    step, elapsed, base_seed = 0, 0.0, torch.initial_seed()
    if checkpoint_path and checkpoint_path.exists():
        step, elapsed, states = torch.load(checkpoint_path, "cpu", weights_only=False)
        network.load_state_dict(states[0])
        for optimizer, state in zip(optimizers, states[1:], strict=True):
            # Loading replaces `param_groups`, which `groups` refers to.
            original_groups = optimizer.param_groups
            optimizer.load_state_dict(state)
            optimizer.param_groups = original_groups
    torch.set_flush_denormal(True)  # saturated LSTM gates give denormal gradients, which are slow on a CPU
    network.train()
    start_time, saved_at, next_log, losses = time.monotonic() - elapsed, elapsed, 1, []
    while (progress := max(step / len(batches), elapsed / schedule.max_seconds)) < 1:
        for group, peak_rate in groups:
            group["lr"] = peak_rate * schedule.compute_factor(progress)
        torch.manual_seed(base_seed + step)  # so that a resumed run draws the same dropout masks
        loss = compute_loss(batches[step])
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        losses.append(loss.detach())
        step, elapsed = step + 1, time.monotonic() - start_time
        if progress * _LOG_COUNT >= next_log:
            logger.info(
                "step %d of %d, %.0f s, loss %.4f", step, len(batches), elapsed, torch.stack(losses).mean()
            )
            next_log, losses = int(progress * _LOG_COUNT) + 1, []
        if checkpoint_path and elapsed - saved_at >= CHECKPOINT_SECONDS:
            states = [network.state_dict(), *(optimizer.state_dict() for optimizer in optimizers)]
            save_atomically((step, elapsed, states), checkpoint_path)
            saved_at = elapsed
    logger.info("finished after %d steps and %.0f s", step, elapsed)
    network.eval()
