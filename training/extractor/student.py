"""The student: a small stack of bidirectional LSTMs."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn

from opinionflow.mining.learned.vocabulary import PREFIX_ROW_COUNT, SHAPE_COUNT, SUFFIX_ROW_COUNT
from training.extractor.heads import Heads, Logits, TaggingNetwork
from training.extractor.schema import STUDENT_CONVENTIONS
from training.extractor.settings import StudentConfig
from training.extractor.vocabulary import encode_words

# Activations are clipped in training, so that the exported graph can use fixed 8-bit scales.
EMBEDDING_LIMIT = 3.0
FUNNEL_LIMIT = 1.0  # must equal the range of an LSTM's output, whose scale it shares
BIGRAM_MULTIPLIER = 1_000_003
_UNKNOWN_WORD_SHARE = 0.02  # of tokens, which imitates typos
_BIGRAM_DROPOUT = 0.1
_RECASED_SHARE = 0.05  # of passages, shown in lower, title or upper case


class Student(TaggingNetwork):
    """Each later layer reads a narrow projection (a funnel) of the sum of the earlier layers' outputs.

    With `word_vectors`, a word's embedding is a projection of its vector plus its own correction, which
    carries what is learnt over to rare words.
    """

    def __init__(
        self, config: StudentConfig, vocabulary: Sequence[str], word_vectors: Tensor | None = None
    ) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        self.dropout = 0.0  # needed only where training repeats a small set
        width, hidden_size = config.embedding_width, config.hidden_size
        self.words = nn.Parameter(torch.zeros(len(vocabulary) + 1, width))
        self.prefixes = nn.Parameter(torch.zeros(PREFIX_ROW_COUNT, width))
        self.suffixes = nn.Parameter(torch.zeros(SUFFIX_ROW_COUNT, width))
        self.shapes = nn.Parameter(torch.zeros(SHAPE_COUNT, width))
        self.conventions = nn.Parameter(torch.zeros(len(STUDENT_CONVENTIONS), width))
        self.bigrams = nn.Parameter(torch.zeros(config.bigram_count, config.funnel_width))
        self.projection: nn.Linear | None = None
        if word_vectors is not None:
            self.word_vectors = nn.Buffer(word_vectors, persistent=False)
            self.projection = nn.Linear(word_vectors.shape[1], width, bias=False)
        input_widths = [width] + [config.funnel_width] * (config.layer_count - 1)
        self.layers = nn.ModuleList(
            nn.LSTM(input_width, hidden_size, batch_first=True, bidirectional=True)
            for input_width in input_widths
        )
        self.funnels = nn.ModuleList(
            nn.Linear(2 * hidden_size, config.funnel_width) for _ in input_widths[1:]
        )
        self.heads = Heads(
            2 * hidden_size, config.token_head_width, config.opinion_head_width, config.link_width
        )

    def bind_words(self, words: Sequence[str]) -> None:
        """Build the table from token ids to embedding rows."""
        self._codes = torch.tensor(encode_words(words, self.vocabulary), device=self.words.device)

    @torch.no_grad()
    def merge_projection(self) -> None:
        """Fold the projected word vectors into `words`."""
        self.words.copy_(self._compute_word_table())
        self.projection = None

    def forward(self, token_ids: Tensor, conventions: Tensor, *, padded: bool = False) -> Logits:
        """Predict a batch. One with padding needs `padded`, which is slower."""
        lengths = (token_ids > 0).sum(1).cpu() if padded else None
        rows, prefix_rows, suffix_rows, shapes = self._codes[token_ids].unbind(-1)
        if self.training:
            rows = rows * (torch.rand(rows.shape, device=rows.device) >= _UNKNOWN_WORD_SHARE)
            case = (torch.rand(len(rows), 1, device=rows.device) * 3 / _RECASED_SHARE).long()
            shapes = torch.where((case < 3) & (shapes < 3), case, shapes)
        vectors = (
            functional.embedding(rows, self._compute_word_table())
            + functional.embedding(prefix_rows, self.prefixes)
            + functional.embedding(suffix_rows, self.suffixes)
            + _select_rows(self.shapes, shapes)
            + _select_rows(self.conventions, conventions[:, None])
        )
        stream = _run_lstm(
            self.layers[0], self._drop(vectors.clamp(-EMBEDDING_LIMIT, EMBEDDING_LIMIT)), lengths
        )
        for index, funnel in enumerate(self.funnels, 1):
            inputs = funnel(self._drop(stream))
            if index == 1:
                inputs = inputs + self._embed_bigrams(rows)
            stream = stream + _run_lstm(
                self.layers[index], inputs.clamp(-FUNNEL_LIMIT, FUNNEL_LIMIT), lengths
            )
        return self.heads(self._drop(stream))

    def _drop(self, vectors: Tensor) -> Tensor:
        """Variational dropout: one mask for all tokens of a passage."""
        if not (self.training and self.dropout):
            return vectors
        return vectors * functional.dropout(torch.ones_like(vectors[:, :1]), self.dropout)

    def _compute_word_table(self) -> Tensor:
        return self.words if self.projection is None else self.words + self.projection(self.word_vectors)

    def _embed_bigrams(self, rows: Tensor) -> Tensor:
        """Bigrams enter the second layer, so that the first layer's input depends on the word alone."""
        hashes = (functional.pad(rows, (1, -1)) * BIGRAM_MULTIPLIER + rows) % self.config.bigram_count
        vectors = functional.embedding(hashes, self.bigrams)
        return vectors * functional.dropout(torch.ones_like(vectors[..., :1]), _BIGRAM_DROPOUT, self.training)


def _run_lstm(layer: nn.Module, inputs: Tensor, lengths: Tensor | None) -> Tensor:
    if lengths is None:
        return layer(inputs)[0]
    packed = rnn.pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
    return rnn.pad_packed_sequence(layer(packed)[0], batch_first=True)[0]


def _select_rows(table: Tensor, indices: Tensor) -> Tensor:
    """A one-hot product, because the gradient of a lookup in a table of a few rows is slow on a GPU."""
    return (indices[..., None] == torch.arange(len(table), device=table.device)).float() @ table
