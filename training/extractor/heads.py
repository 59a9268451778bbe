"""The output layers, which the teacher and the student share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from opinionflow.mining.learned.tokens import PASSAGE_TOKENS
from training.extractor.schema import HEADS, OPINION_HEADS, TOKEN_HEADS

ACTIVATION_LIMIT = 6.0  # of ReLU6, whose bounded range gives the exported graph a fixed 8-bit scale


class Logits(NamedTuple):
    classes: Tensor  # passage x token x class, laid out by HEAD_SLICES
    links: Tensor  # [passage, i, j]: that token j is in a feature of the opinion at token i

    def compute_log_probabilities(self) -> Tensor:
        """Normalise each head of `classes`."""
        return torch.cat([head.log_softmax(-1) for head in self.classes.split(list(HEADS.values()), -1)], -1)


class TaggingNetwork(nn.Module, ABC):
    """A network that maps token ids and conventions to `Logits`."""

    @abstractmethod
    def bind_words(self, words: Sequence[str]) -> None:
        """Make later token ids refer to `words`, in which index 0 is padding."""


class Heads(nn.Module):
    """Two perceptrons: a narrow one for every token, and a wide one that inference runs only on opinions."""

    def __init__(self, input_width: int, token_width: int, opinion_width: int, link_width: int) -> None:
        super().__init__()
        self.link_width = link_width
        self.token_sizes = [sum(TOKEN_HEADS.values()), 1, link_width]  # classes, link prior, link key
        self.opinion_sizes = [sum(OPINION_HEADS.values()), link_width]  # classes, link query
        self.token_hidden = nn.Linear(input_width, token_width)
        self.token_output = nn.Linear(token_width, sum(self.token_sizes))
        self.opinion_hidden = nn.Linear(input_width, opinion_width)
        self.opinion_output = nn.Linear(opinion_width, sum(self.opinion_sizes))
        # Rotary positions (Su et al. 2021) let a link depend on distance and direction.
        positions = torch.arange(PASSAGE_TOKENS)
        angles = positions[:, None] * torch.logspace(0, -3, link_width // 2)
        self.cosines = nn.Buffer(angles.cos(), persistent=False)
        self.sines = nn.Buffer(angles.sin(), persistent=False)
        self.distances = nn.Buffer(positions[None] - positions[:, None] + PASSAGE_TOKENS, persistent=False)
        self.distance_bias = nn.Parameter(-1 - torch.arange(-PASSAGE_TOKENS, PASSAGE_TOKENS).abs().log1p())

    def forward(self, vectors: Tensor) -> Logits:
        length = vectors.shape[1]
        token_output = self.token_output(functional.relu6(self.token_hidden(vectors))).float()
        opinion_output = self.opinion_output(functional.relu6(self.opinion_hidden(vectors))).float()
        token_classes, prior, key = token_output.split(self.token_sizes, -1)
        opinion_classes, query = opinion_output.split(self.opinion_sizes, -1)
        with torch.autocast(vectors.device.type, enabled=False):
            links = self._rotate(query) @ self._rotate(key).transpose(1, 2) / self.link_width**0.5
        links = links + prior.transpose(1, 2) + self.distance_bias[self.distances[:length, :length]]
        return Logits(torch.cat([token_classes, opinion_classes], -1), links)

    def _rotate(self, vectors: Tensor) -> Tensor:
        cosines, sines = self.cosines[: vectors.shape[1]], self.sines[: vectors.shape[1]]
        x, y = vectors.chunk(2, -1)
        return torch.cat([x * cosines - y * sines, x * sines + y * cosines], -1)
