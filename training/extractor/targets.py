"""What a network should predict for each token, from labels or from another network's output."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from opinionflow.mining.learned.schema import BEGIN, GRADES, INSIDE, SENTIMENTS
from opinionflow.mining.learned.tokens import PASSAGE_TOKENS, tokenize
from opinionflow.mining.types import TOPICS
from training.extractor.datasets import Row
from training.extractor.heads import Logits
from training.extractor.passages import Passage
from training.extractor.schema import CLASS_COUNT, HEAD_SLICES, OPINION_CLASSES

LINKS_PER_TOKEN = 12  # only the most probable are stored
INSIDE_WEIGHT = 1 / 3  # of an opinion's later tokens, so that long opinions do not dominate the loss


class Targets(NamedTuple):
    """Bytes with one row per token. Weights and probabilities are scaled to 0..255."""

    classes: Tensor  # each head's probabilities times the token's weight; all zeros add no loss
    link_weights: Tensor
    link_indices: Tensor  # within the passage
    link_probabilities: Tensor

    @classmethod
    def allocate(cls, token_count: int, device: torch.device) -> Self:
        """Return targets of all zeros."""
        widths = CLASS_COUNT, 1, LINKS_PER_TOKEN, LINKS_PER_TOKEN
        return cls(*(torch.zeros(token_count, width, dtype=torch.uint8, device=device) for width in widths))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join the tokens of `parts` in order."""
        return cls(*(torch.cat(column) for column in zip(*parts, strict=True)))

    def assign(self, positions: Tensor, values: Self) -> None:
        """Overwrite the tokens at `positions` with `values`."""
        for column, column_values in zip(self, values, strict=True):
            column[positions] = column_values


def find_token_slice(passage: Passage, span: Sequence[int] | None) -> slice | None:
    """Return the tokens that overlap the character `span`, or None if there are none."""
    if span and (first := bisect_right(passage.ends, span[0])) < (
        last := bisect_left(passage.starts, span[1])
    ):
        return slice(first, last)
    return None


def build_pos_targets(row: Row, passage: Passage) -> Targets:
    """Return targets for the part-of-speech head alone. `row["pos"]` has a tag for each token of the text."""
    ends = tokenize(row["text"]).ends
    tags = [row["pos"][min(bisect_right(ends, start), len(ends) - 1)] for start in passage.starts]
    targets = Targets.allocate(len(tags), torch.device("cpu"))
    targets.classes[range(len(tags)), HEAD_SLICES["pos"].start + torch.tensor(tags)] = 255
    return targets


def build_triplet_targets(row: Row, passage: Passage) -> Targets:
    """Return the targets of those of `row["triplets"]` whose opinion is in `passage`."""
    token_count = len(passage.words)
    classes = np.zeros((token_count, CLASS_COUNT), np.float32)
    links = np.zeros((token_count, max(token_count, LINKS_PER_TOKEN)), np.uint8)
    label_counts = np.zeros((token_count, 1))
    spans: dict[str, list[slice]] = {"opinion": [], "feature": []}
    for triplet in row["triplets"]:
        if opinion := find_token_slice(passage, triplet["opinion"]):
            spans["opinion"].append(opinion)
            label_counts[opinion] += 1
            classes[opinion, _list_class_indices(triplet)] += 1
            if feature := find_token_slice(passage, triplet["feature"]):
                spans["feature"].append(feature)
                links[opinion, feature] = 255
    tags = {head: _encode_spans(head_spans, token_count) for head, head_spans in spans.items()}
    weights = tags["opinion"][:, [BEGIN]] + INSIDE_WEIGHT * tags["opinion"][:, [INSIDE]]
    classes *= weights / np.maximum(label_counts, 1)
    for head, one_hot in tags.items():
        classes[:, HEAD_SLICES[head]] = one_hot
    indices = np.argsort(255 - links, kind="stable")[:, :LINKS_PER_TOKEN]
    arrays = (classes * 255).round(), (weights * 255).round(), indices, np.take_along_axis(links, indices, 1)
    return Targets(*(torch.from_numpy(array.astype(np.uint8)) for array in arrays))


def build_soft_targets(logits: Logits) -> Targets:
    """Return a batch's predictions as targets, with the leading axes passage and token."""
    classes = logits.compute_log_probabilities().exp()
    opinion = classes[..., HEAD_SLICES["opinion"]]
    weights = opinion[..., BEGIN, None] + INSIDE_WEIGHT * opinion[..., INSIDE, None]
    classes[..., OPINION_CLASSES] *= weights
    return pack_targets(classes, weights, logits.links.sigmoid())


def pack_targets(classes: Tensor, weights: Tensor, link_probabilities: Tensor) -> Targets:
    """Return weighted class probabilities, link weights and the most probable links as bytes."""
    links = functional.pad(link_probabilities, (0, LINKS_PER_TOKEN)).topk(LINKS_PER_TOKEN)
    indices = links.indices.clamp(max=PASSAGE_TOKENS - 1).byte()
    return Targets(_round_to_bytes(classes), _round_to_bytes(weights), indices, _round_to_bytes(links.values))


def _round_to_bytes(probabilities: Tensor) -> Tensor:
    """Stochastic rounding keeps small probabilities unbiased."""
    return (probabilities * 255 + torch.rand_like(probabilities)).clamp(max=255).byte()


def _list_class_indices(triplet: Row) -> list[int]:
    values: dict[str, tuple[Sequence[object], object]] = {
        "sentiment": (SENTIMENTS, triplet["sentiment"]),
        "grade": (GRADES, triplet.get("score")),
        "request": ((False, True), triplet.get("request")),
        "topic": (TOPICS, triplet.get("topic")),
    }
    return [
        HEAD_SLICES[head].start + choices.index(value)
        for head, (choices, value) in values.items()
        if value is not None
    ]


def _encode_spans(spans: Sequence[slice], token_count: int) -> NDArray[np.float32]:
    tags = np.zeros(token_count, int)
    for span in spans:
        tags[span] = INSIDE
    tags[[span.start for span in spans]] = BEGIN
    return np.eye(3, dtype=np.float32)[tags]
