"""A corpus and its targets on a device: the source of batches, and the loss on them."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from opinionflow.mining.learned.tokens import PASSAGE_TOKENS
from training.extractor.corpus import Corpus, Indices
from training.extractor.heads import Logits
from training.extractor.schema import HEADS, LOSS_WEIGHTS
from training.extractor.targets import Targets


class Batch(NamedTuple):
    token_ids: Tensor  # passage x token, padded with 0
    conventions: Tensor
    positions: Tensor  # of each token in the corpus


class DeviceCorpus:
    """Builds batches without synchronising the device."""

    def __init__(self, corpus: Corpus, device: torch.device) -> None:
        self._host_lengths, self._device = corpus.lengths, device
        arrays = corpus.token_ids, corpus.offsets, corpus.lengths, corpus.conventions
        self._token_ids, self._offsets, self._lengths, self._conventions = (
            torch.tensor(array, device=device) for array in arrays
        )

    def get_batch(self, indices: Indices) -> Batch:
        """Return the passages at `indices`, padded to the longest."""
        steps = torch.arange(int(self._host_lengths[indices].max()), device=self._device)
        rows = torch.tensor(indices).to(self._device, non_blocking=True)
        mask = steps < self._lengths[rows, None]
        positions = (self._offsets[rows, None] + steps) * mask
        return Batch(self._token_ids[positions].long() * mask, self._conventions[rows], positions)


class Loss:
    """Cross-entropy against `targets`, summed over the heads and averaged over the tokens."""

    def __init__(self, targets: Targets, device: torch.device) -> None:
        self._targets = Targets(*(column.to(device) for column in targets))
        weights = [LOSS_WEIGHTS[head] for head, size in HEADS.items() for _ in range(size)]
        self._class_weights = torch.tensor(weights, device=device)

    def __call__(self, logits: Logits, batch: Batch) -> Tensor:
        targets = Targets(*(column[batch.positions] for column in self._targets))
        mask = batch.token_ids > 0
        scale = mask[..., None] / 255
        classes = targets.classes * scale * self._class_weights
        class_loss = -(classes * logits.compute_log_probabilities()).sum()
        links = torch.zeros(*mask.shape, PASSAGE_TOKENS, device=mask.device)
        links.scatter_add_(2, targets.link_indices.long(), targets.link_probabilities / 255)
        weights = targets.link_weights * scale * mask[:, None]
        link_loss = functional.binary_cross_entropy_with_logits(
            logits.links, links[..., : mask.shape[1]], weights, reduction="sum"
        )
        return (class_loss + LOSS_WEIGHTS["link"] * link_loss) / mask.sum()
