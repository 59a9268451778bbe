"""The teacher: a pretrained RoBERTa encoder that reads "<convention>: <passage>"."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from opinionflow.mining.learned.tokens import normalize_word
from training.extractor.heads import Heads, Logits, TaggingNetwork
from training.extractor.schema import CONVENTIONS

_MAX_PIECES_PER_WORD = 4
_MAX_WORD_CHARACTERS = 30
_NO_SPACE_BEFORE = frozenset(".,!?…;:)%'-/\n")
_NO_SPACE_AFTER = frozenset("($-/\n")
# Each is one word piece.
_PROMPTS = dict(
    zip(CONVENTIONS, ("review", "product", "hotel", "food", "laptop", "mixed", "open"), strict=True)
)
_PROMPT_LENGTH = 3  # the start token, the word and the colon


class Teacher(TaggingNetwork):
    """A word's vector is the mean of the encoder's outputs for its first and last piece."""

    def __init__(self, encoder_name: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(encoder_name)
        self.encoder = AutoModel.from_pretrained(encoder_name, add_pooling_layer=False, dtype=torch.float32)
        self.encoder.embeddings.requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.heads = Heads(width, width, width, 128)
        prompts = self.split_pieces([f" {_PROMPTS[convention]}:" for convention in CONVENTIONS])
        prefixes = [[self.tokenizer.bos_token_id, *pieces][:_PROMPT_LENGTH] for pieces in prompts]
        self.prefixes = nn.Buffer(torch.tensor(prefixes), persistent=False)

    def split_pieces(self, texts: list[str]) -> list[list[int]]:
        """Return the word-piece ids of each text."""
        encodings = self.tokenizer.backend_tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def bind_words(self, words: Sequence[str]) -> None:
        """Build the tables from token ids to word pieces, without and with a leading space."""
        forms = [word if word.istitle() and word.isalpha() else normalize_word(word) for word in words]
        padding = [self.tokenizer.pad_token_id] * _MAX_PIECES_PER_WORD
        pieces, counts = [], []
        for space in ("", " "):
            encoded = [[], *self.split_pieces([space + form[:_MAX_WORD_CHARACTERS] for form in forms[1:]])]
            pieces.append([(ids + padding)[:_MAX_PIECES_PER_WORD] for ids in encoded])
            counts.append([min(len(ids), _MAX_PIECES_PER_WORD) for ids in encoded])
        no_space_before = [form[:1] in _NO_SPACE_BEFORE or form == "n't" for form in forms]
        no_space_after = [form in _NO_SPACE_AFTER for form in forms]
        self._pieces, self.piece_counts, self._no_space_before, self._no_space_after = (
            torch.tensor(table, device=self.prefixes.device)
            for table in (pieces, counts, no_space_before, no_space_after)
        )

    def forward(self, token_ids: Tensor, conventions: Tensor) -> Logits:
        device, pad_id = token_ids.device, self.tokenizer.pad_token_id
        attached = self._no_space_before[token_ids] | self._no_space_after[functional.pad(token_ids, (1, -1))]
        spaced = (~attached).long()
        pieces, counts = self._pieces[spaced, token_ids], self.piece_counts[spaced, token_ids]
        ends = counts.cumsum(1) + _PROMPT_LENGTH
        starts, steps = ends - counts, torch.arange(_MAX_PIECES_PER_WORD, device=device)
        width = int(ends.max()) + 1
        # Unused piece slots are written to one extra column, which is then dropped.
        input_ids = torch.full((len(ends), width + 1), pad_id, device=device)
        positions = torch.where(steps < counts[..., None], starts[..., None] + steps, width)
        input_ids.scatter_(1, positions.flatten(1), pieces.flatten(1))
        input_ids.scatter_(1, ends[:, -1:], self.tokenizer.eos_token_id)
        input_ids[:, :_PROMPT_LENGTH] = self.prefixes[conventions]
        input_ids = input_ids[:, :width]
        rows = torch.arange(len(ends), device=device)[:, None]
        with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
            vectors = self.encoder(input_ids=input_ids, attention_mask=input_ids != pad_id).last_hidden_state
            return self.heads((vectors[rows, starts] + vectors[rows, ends - 1]) / 2)
