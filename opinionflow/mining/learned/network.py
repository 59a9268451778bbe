"""Run an extractor's network on a batch of tokens, with ONNX Runtime."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opinionflow.mining.learned.schema import GRADES, MIN_OPINION_PROBABILITY, OUTSIDE, SENTIMENTS
from opinionflow.mining.learned.token_batch import Indices, TokenBatch, find_distinct
from opinionflow.mining.learned.tokens import PASSAGE_TOKENS
from opinionflow.mining.learned.vocabulary import SHAPE_COUNT, Vocabulary
from opinionflow.mining.onnx_session import create_session

type Probabilities = NDArray[np.float32]

# The graph's output names are part of the extractor format, so they are not derived from identifiers.
_OUTPUTS = ("opinion", "feature", "tags", "opinion_tokens", "sentiment", "grade", "request", "topic", "links")
_FORMAT_1_OUTPUTS = ("opinion", "feature", "tags", "sentiment", "links")
_FORMAT_1_SUFFIX_ROW_COUNT = 1024
_FORMAT_1_GRADES = (-2, 0, 2)  # for each of `SENTIMENTS`
_PASSAGES_PER_CALL = 96  # fewer have more overhead for each step, and more exceed the processor's cache
_MIN_PADDED_LENGTH = 2  # a product with one row uses another kernel, which rounds differently

# The columns of `Predictions.heads`.
SENTIMENT_COLUMNS = slice(0, len(SENTIMENTS))
GRADE_COLUMNS = slice(SENTIMENT_COLUMNS.stop, SENTIMENT_COLUMNS.stop + len(GRADES))
REQUEST_COLUMN = GRADE_COLUMNS.stop + 1  # follows the probability of the opposite
TOPIC_COLUMNS = slice(REQUEST_COLUMN + 1, -PASSAGE_TOKENS)  # one for each of `Vocabulary.topics`
LINK_COLUMNS = slice(-PASSAGE_TOKENS, None)  # that each token of the passage is in a feature of the opinion


class Predictions(NamedTuple):
    """The network's output for a `TokenBatch`. All but `heads` have a row for each token."""

    opinion: Probabilities  # of OUTSIDE, BEGIN and INSIDE
    feature: Probabilities
    tags: Indices
    rows: Indices  # into `heads`; valid for tokens above `MIN_OPINION_PROBABILITY`, and consecutive in a span
    heads: Probabilities


class Network:
    """A network of extractor format 2.

    Attributes:
        word_count: The size of the vocabulary that the network was trained with.
    """

    def __init__(self, model: bytes, vocabulary: Vocabulary, convention: str) -> None:
        self._session, self._vocabulary = create_session(model), vocabulary
        self._convention = np.array([vocabulary.conventions.index(convention)])
        self.word_count = int(self._session.get_modelmeta().custom_metadata_map.get("words", 0))

    def predict(self, batch: TokenBatch) -> Predictions:
        """Run the network on `batch`, which has at least one token. No passage affects another."""
        codes = np.array(list(map(self._vocabulary.get_codes, batch.forms)), np.int64)
        token_count = len(batch.ids)
        # The padding's outputs go to an extra last row.
        opinion, feature = np.empty((2, token_count + 1, 3), np.float32)
        tags, rows = np.zeros((2, token_count + 1), np.int64)
        blocks, row_count = [], 0
        for indices, lengths in _group_passages(batch.passage_bounds):
            outputs = self._run(codes, batch.ids.take(indices.T, mode="clip"), lengths)
            opinion[indices], feature[indices], tags[indices], selected, *heads = outputs
            rows[indices.ravel()[selected]] = np.arange(row_count, row_count + len(selected))
            row_count += len(selected)
            link_padding = np.zeros((len(selected), PASSAGE_TOKENS - indices.shape[1]), np.float32)
            blocks.append(np.concatenate([*heads, link_padding], 1))
        return Predictions(opinion[:-1], feature[:-1], tags[:-1], rows[:-1], np.concatenate(blocks))

    def _run(self, codes: Indices, ids: Indices, lengths: Indices) -> list[Any]:
        """Return `_OUTPUTS` for `ids`, whose axes are token and passage."""
        # The first layer's projection runs once for each row of "codes".
        distinct_ids, tokens = find_distinct(ids, len(codes))
        inputs = {"codes": codes[distinct_ids], "tokens": tokens, "lengths": lengths}
        return list(self._session.run(_OUTPUTS, inputs | {"convention": self._convention}))


class Format1Network(Network):
    """A network of extractor format 1. It has no request or topic, and its grade follows its sentiment."""

    def _run(self, codes: Indices, ids: Indices, lengths: Indices) -> list[Any]:
        # Its embedding has the hashed suffixes, which represent unknown words, and then the words.
        word_rows, _, suffix_rows, shapes = np.moveaxis(codes[ids], -1, 0)
        rows = np.where(
            word_rows, word_rows - 1 + _FORMAT_1_SUFFIX_ROW_COUNT, suffix_rows % _FORMAT_1_SUFFIX_ROW_COUNT
        )
        inputs = {"codes": rows * SHAPE_COUNT + shapes, "lengths": lengths}
        opinion, feature, tags, sentiment, links = self._session.run(_FORMAT_1_OUTPUTS, inputs)
        is_token = np.arange(len(ids)) < lengths[:, None]
        is_selected = is_token & (opinion[..., OUTSIDE] < 1 - MIN_OPINION_PROBABILITY)
        sentiment = sentiment[is_selected]
        grade, request, topic = (np.zeros((len(sentiment), size), np.float32) for size in (len(GRADES), 2, 0))
        grade[:, list(map(GRADES.index, _FORMAT_1_GRADES))] = sentiment
        selected = np.flatnonzero(is_selected)
        return [opinion, feature, tags, selected, sentiment, grade, request, topic, links[is_selected]]


def _group_passages(bounds: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Yield the token indices and lengths of passages of similar length. Padding has the token count."""
    all_lengths = bounds[1:] - bounds[:-1]
    order = np.argsort(-all_lengths, kind="stable")
    for start in range(0, len(order), _PASSAGES_PER_CALL):
        passages = order[start : start + _PASSAGES_PER_CALL]
        lengths = all_lengths[passages]
        positions = np.arange(max(lengths[0], _MIN_PADDED_LENGTH))
        yield np.where(positions < lengths[:, None], bounds[passages, None] + positions, bounds[-1]), lengths
