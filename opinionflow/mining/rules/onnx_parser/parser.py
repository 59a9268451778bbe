"""Tag and parse passages. ONNX networks score the transitions, and spaCy's parser applies them."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from opinionflow.mining.rules.onnx_parser import lemmas, networks
from opinionflow.mining.rules.onnx_parser.token_cache import FORM_ATTRIBUTES, PADDING_ID, TokenCache
from opinionflow.mining.rules.passages import ParsedPassage

_LISTENER = {"@architectures": "spacy.Tok2VecListener.v1"}
_SUPPORTED_ARCHITECTURE: dict[str, Any] = {
    "tok2vec": {
        "factory": "tok2vec",
        "model": {
            "@architectures": "spacy.Tok2Vec.v2",
            "embed": {"@architectures": "spacy.MultiHashEmbed.v2", "include_static_vectors": False},
            "encode": {"@architectures": "spacy.MaxoutWindowEncoder.v2", "window_size": 1},
        },
    },
    "tagger": {"factory": "tagger", "model": {"@architectures": "spacy.Tagger.v2", "tok2vec": _LISTENER}},
    "parser": {
        "factory": "parser",
        "learn_tokens": False,
        "model": {
            "@architectures": "spacy.TransitionBasedParser.v2",
            "use_upper": True,
            "tok2vec": _LISTENER,
        },
    },
    "attribute_ruler": {"factory": "attribute_ruler"},
    "lemmatizer": {"factory": "lemmatizer"},
}
_ENCODER_BLOCK_ROWS = 256  # small enough for the CPU cache


def is_model_supported(nlp: Language) -> bool:
    """Return whether `nlp` has the architecture of en_core_web_sm, with any weights and dimensions."""
    components = nlp.config.interpolate()["components"]
    tokenizer: Any = nlp.tokenizer
    return (
        nlp.pipe_names == list(_SUPPORTED_ARCHITECTURE)
        and _matches_config(components, _SUPPORTED_ARCHITECTURE)
        and set(components["tok2vec"]["model"]["embed"]["attrs"]) <= FORM_ATTRIBUTES
        and not _get_untyped_pipe(nlp, "parser").model.attrs["unseen_classes"]
        and type(tokenizer) is Tokenizer
        and not any(" " in special_case.strip() for special_case in tokenizer.rules)
        and lemmas.is_ruler_cacheable(nlp)
    )


class OnnxParser:
    """A passage parser for a model that satisfies `is_model_supported`."""

    def __init__(self, nlp: Language) -> None:
        tok2vec, tagger, self._parser = (
            _get_untyped_pipe(nlp, name) for name in ("tok2vec", "tagger", "parser")
        )
        encode = tok2vec.model.get_ref("encode")
        self._vocab = nlp.vocab
        self._tags = np.array(tagger.labels, object)
        self._get_label = cache(nlp.vocab.strings.as_string)  # bounded: a model has few labels
        self._token_cache = TokenCache(nlp, tok2vec.model.get_ref("embed"))
        self._lemmatize = lemmas.CachingLemmatizer(nlp)
        self._context_width = networks.get_context_width(encode)
        self._encode_block = networks.build_encoder_network(encode, tagger.model, self._parser.model)
        self._score_transitions = networks.build_transition_network(self._parser.model)
        # `get_token_ids` reads only its argument, so it can come from the prediction for any document.
        self._get_context_tokens = self._parser.model.predict([tok2vec(nlp.make_doc("a"))]).get_token_ids

    def get_cache_size(self) -> int:
        return len(self._token_cache)

    def __call__(self, passages: Sequence[str]) -> list[ParsedPassage]:
        form_ids = self._token_cache.tokenize_passages(passages)
        all_tags, vectors = self._encode_passages(form_ids)
        all_words = [list(map(self._token_cache.words.__getitem__, passage)) for passage in form_ids]
        docs = [Doc(self._vocab, words) for words in all_words]
        self._parse_docs(docs, vectors)

        parsed_passages = []
        spans = pairwise(accumulate(map(len, form_ids), initial=0))
        for doc, words, (start, end) in zip(docs, all_words, spans, strict=True):
            tags = all_tags[start:end]
            head_offsets, labels, sentence_starts = doc.to_array(["HEAD", "DEP", "SENT_START"]).T
            heads = (head_offsets.astype(np.int64) + np.arange(len(doc))).tolist()
            deps = list(map(self._get_label, labels.tolist()))
            pos, lemmas = self._lemmatize(words, tags, deps)
            parsed_passages.append(
                ParsedPassage(words, tags, pos, lemmas, heads, deps, (sentence_starts == 1).tolist())
            )
        return parsed_passages

    def _encode_passages(self, form_ids: list[list[int]]) -> tuple[list[str], networks.FloatArray]:
        """Return the tag and the parser input vector of every token."""
        # As in spaCy, padding as wide as the receptive field isolates adjacent passages.
        padding = [PADDING_ID] * self._context_width
        padded_ids = padding.copy()
        for passage in form_ids:
            padded_ids += passage + padding
        rows, margin = np.array(padded_ids), 2 * self._context_width
        embeddings = self._token_cache.embeddings
        blocks = [
            self._encode_block(embeddings[rows[start : start + _ENCODER_BLOCK_ROWS + margin]])
            for start in range(0, len(rows) - margin, _ENCODER_BLOCK_ROWS)
        ]
        is_token = rows[self._context_width : -self._context_width] != PADDING_ID
        tags, vectors = (np.concatenate(output)[is_token] for output in zip(*blocks, strict=True))
        return self._tags[tags].tolist(), vectors

    def _parse_docs(self, docs: list[Doc], vectors: networks.FloatArray) -> None:
        # spaCy's own loop scores transitions in BLIS, and takes three times as long as this one.
        table = networks.build_token_table(vectors)
        active_states = states = self._parser.moves.init_batch(docs)
        while active_states:
            [scores] = self._score_transitions(table, self._get_context_tokens(active_states))
            active_states = self._parser.transition_states(active_states, scores)
        self._parser.set_annotations(docs, states)


def _get_untyped_pipe(nlp: Language, name: str) -> Any:
    return nlp.get_pipe(name)


def _matches_config(config: Any, expected: Any) -> bool:
    """Return whether `config` contains every nested key and value of `expected`."""
    if isinstance(expected, dict):
        return all(key in config and _matches_config(config[key], value) for key, value in expected.items())
    return config == expected
