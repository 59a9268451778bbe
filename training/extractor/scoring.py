"""A PyTorch network's F1 on dev sets, through the product's decoder."""

from collections.abc import Sequence

import numpy as np
import torch

from opinionflow.evaluation.datasets.labelled_texts import Label, LabelledText, Span
from opinionflow.evaluation.triplets import score_triplets
from opinionflow.mining.cleaning.markup import clean_with_offsets
from opinionflow.mining.learned.decoding import Spans, decode_opinions
from opinionflow.mining.learned.network import Predictions
from opinionflow.mining.learned.schema import SENTIMENTS
from opinionflow.mining.learned.token_batch import TokenBatch, tokenize_batch
from opinionflow.mining.learned.tokens import PASSAGE_TOKENS
from training.extractor.corpus import Corpus, plan_unpadded_batches
from training.extractor.datasets import LabelledSet, Row
from training.extractor.examples import DeviceCorpus
from training.extractor.heads import TaggingNetwork
from training.extractor.schema import CLASS_COUNT, CONVENTIONS, HEAD_SLICES, OPINION_CLASSES, TOKEN_HEADS

type Scores = dict[str, float]
_BATCH_TOKENS = 5000


def score_network(network: TaggingNetwork, sets: Sequence[LabelledSet]) -> Scores:
    """Return the overlap F1 in percent on each of `sets`, in its own convention, by convention and name."""
    scores = {}
    for labelled_set in sets:
        predictions = _predict_labels(
            network, [row["text"] for row in labelled_set.rows], labelled_set.convention
        )
        f1 = score_triplets(list(map(_to_labelled_text, labelled_set.rows)), predictions).overlap.f1
        scores[f"{labelled_set.convention}/{labelled_set.name}"] = round(100 * f1, 1)
    return scores


def _to_labelled_text(row: Row) -> LabelledText:
    labels = [
        Label(
            triplet["feature"] and tuple(triplet["feature"]), tuple(triplet["opinion"]), triplet["sentiment"]
        )
        for triplet in row["triplets"]
        if triplet["opinion"]
    ]
    return LabelledText(row["text"], labels)


def _predict_labels(network: TaggingNetwork, texts: Sequence[str], convention: str) -> list[LabelledText]:
    """Return the triplets that have an explicit feature, which are those that F1 counts."""
    cleaned_texts = list(map(clean_with_offsets, texts))
    tokens = tokenize_batch([cleaned.text for cleaned in cleaned_texts])
    results = [LabelledText(text, []) for text in texts]
    if not tokens.forms:
        return results
    predictions = _run_network(network, tokens, convention)
    opinions = decode_opinions(predictions, tokens.passage_bounds, tokens.sentence_bounds)
    text_indices = tokens.text_bounds.searchsorted(opinions.spans.starts, "right") - 1

    def get_raw_span(spans: Spans, index: int, text_index: int) -> Span:
        start, end = tokens.starts[spans.starts[index]], tokens.ends[spans.ends[index] - 1]
        return cleaned_texts[text_index].raw_span(int(start), int(end))

    for opinion, feature in zip(opinions.link_opinions, opinions.link_features, strict=True):
        text_index = text_indices[opinion]
        label = Label(
            get_raw_span(opinions.features, feature, text_index),
            get_raw_span(opinions.spans, opinion, text_index),
            SENTIMENTS[int(np.sign(opinions.polarities[opinion])) + 1],
        )
        results[text_index].triplets.append(label)
    return results


@torch.no_grad()
def _run_network(network: TaggingNetwork, tokens: TokenBatch, convention: str) -> Predictions:
    lengths = np.diff(tokens.passage_bounds)
    conventions = np.full(len(lengths), CONVENTIONS.index(convention))
    corpus = Corpus(["", *tokens.forms], (tokens.ids + 1).astype(np.int32), lengths, conventions)
    network.eval().bind_words(corpus.words)
    device_corpus = DeviceCorpus(corpus, next(network.parameters()).device)
    classes = np.zeros((len(tokens.ids), CLASS_COUNT), np.float32)
    links = np.zeros((len(tokens.ids), PASSAGE_TOKENS), np.float32)
    for indices in plan_unpadded_batches(lengths, np.arange(len(lengths)), _BATCH_TOKENS):
        batch = device_corpus.get_batch(indices)
        logits, positions = network(batch.token_ids, batch.conventions), batch.positions.cpu().numpy()
        classes[positions] = logits.compute_log_probabilities().exp().cpu().numpy()
        links[positions, : positions.shape[1]] = logits.links.sigmoid().cpu().numpy()
    opinion, feature, pos = (classes[:, HEAD_SLICES[head]] for head in TOKEN_HEADS)
    heads = np.hstack([classes[:, OPINION_CLASSES], links])
    return Predictions(opinion, feature, pos.argmax(1), np.arange(len(classes)), heads)
