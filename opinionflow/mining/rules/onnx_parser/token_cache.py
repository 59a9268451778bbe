"""Cache the tokens of each space-delimited chunk and the embedding of each word form."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from spacy.attrs import IDS
from spacy.language import Language
from thinc.api import Model

from opinionflow.mining.rules.onnx_parser.networks import FloatArray, build_embedding_network

# The attributes that an embedding may use. All derive from the form: text, norm and trailing space.
FORM_ATTRIBUTES = frozenset({"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"})
PADDING_ID = 0

_CHUNK = re.compile(r"[^ ]+ ?")
_CHUNK_BATCH_SIZE = 1024


class TokenCache:
    """Words and embeddings by form ID. `PADDING_ID` separates passages and has a zero embedding."""

    def __init__(self, nlp: Language, embed: Model[Any, Any]) -> None:
        feature_extractor, _, hash_embed, maxout, _ = embed.layers
        self.words = [""]
        self.embeddings = np.zeros((1, maxout.get_dim("nO")), np.float32)
        self._nlp = nlp
        self._attributes = feature_extractor.attrs["columns"]
        self._hash_attributes = hash_embed.predict
        self._embed = build_embedding_network(embed)
        self._ids_by_form: dict[tuple[int, ...], int] = {}
        self._ids_by_chunk: dict[str, tuple[int, ...]] = {}
        # By default, spaCy computes twenty attributes for each new word.
        required_ids = {IDS[name] for name in FORM_ATTRIBUTES}
        vocab: Any = nlp.vocab
        vocab.lex_attr_getters = {
            key: getter for key, getter in vocab.lex_attr_getters.items() if key in required_ids
        }

    def __len__(self) -> int:
        """Return the number of cached chunks and forms."""
        return len(self._ids_by_chunk) + len(self.words)

    def tokenize_passages(self, passages: Sequence[str]) -> list[list[int]]:
        """Return the form ID of each token of each passage."""
        cache = self._ids_by_chunk
        chunks_by_passage = [_CHUNK.findall(passage) for passage in passages]
        new_chunks = list({chunk for chunks in chunks_by_passage for chunk in chunks if chunk not in cache})
        for start in range(0, len(new_chunks), _CHUNK_BATCH_SIZE):
            self._add_chunks(new_chunks[start : start + _CHUNK_BATCH_SIZE])
        return [list(chain.from_iterable(map(cache.__getitem__, chunks))) for chunks in chunks_by_passage]

    def _add_chunks(self, chunks: list[str]) -> None:
        # A line break is a token, so no special case of the tokenizer can span two chunks.
        doc = self._nlp.make_doc("\n".join(chunks) + "\n")
        forms = [tuple(row) for row in doc.to_array(["ORTH", "NORM", "SPACY"]).tolist()]
        if new_forms := {form: index for index, form in enumerate(forms) if form not in self._ids_by_form}:
            attributes = doc.to_array(self._attributes).reshape(len(doc), -1)[list(new_forms.values())]
            self._add_forms(list(new_forms), *self._embed(self._hash_attributes(attributes)))

        line_break = self._nlp.vocab.strings["\n"]
        ends = [index for index, form in enumerate(forms) if form[0] == line_break]
        form_ids = tuple(self._ids_by_form[form] for form in forms)
        for chunk, previous_end, end in zip(chunks, [-1, *ends[:-1]], ends, strict=True):
            self._ids_by_chunk[chunk] = form_ids[previous_end + 1 : end]

    def _add_forms(self, forms: list[tuple[int, ...]], embeddings: FloatArray) -> None:
        start, end = len(self.words), len(self.words) + len(forms)
        if end > len(self.embeddings):
            self.embeddings = np.pad(self.embeddings, ((0, end), (0, 0)))
        self.embeddings[start:end] = embeddings
        self.words += [self._nlp.vocab.strings[form[0]] for form in forms]
        self._ids_by_form.update(zip(forms, range(start, end), strict=True))
