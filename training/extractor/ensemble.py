"""Exported extractors as a teacher, for training without a GPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from opinionflow.mining.learned.model import NETWORK_FILE, VOCABULARY_FILE, read_file
from opinionflow.mining.learned.network import (
    LINK_COLUMNS,
    TOPIC_COLUMNS,
    Format1Network,
    Network,
    Predictions,
)
from opinionflow.mining.learned.schema import (
    BEGIN,
    DEFAULT_CONVENTION,
    INSIDE,
    MIN_OPINION_PROBABILITY,
    OUTSIDE,
)
from opinionflow.mining.learned.token_batch import TokenBatch
from opinionflow.mining.learned.tokens import PASSAGE_TOKENS
from opinionflow.mining.learned.vocabulary import Vocabulary
from training.extractor.corpus import Corpus, Indices
from training.extractor.schema import CLASS_COUNT, HEAD_SLICES, OPINION_CLASSES, STUDENT_CONVENTIONS
from training.extractor.targets import INSIDE_WEIGHT, Targets, pack_targets

_PASSAGES_PER_CHUNK = 2000


def label_with_ensemble(directories: Sequence[Path], pool: Corpus) -> Targets:
    """Return the mean predictions of the extractors in `directories` for `pool`.

    An extractor of format 1 learnt only the public sets, so it labels their conventions and not the default.
    A passage that no extractor labels has targets of all zeros.
    """
    targets = Targets.allocate(len(pool.token_ids), torch.device("cpu"))
    for convention_index, convention in enumerate(STUDENT_CONVENTIONS):
        networks = _load_networks(directories, convention)
        indices = np.flatnonzero(pool.conventions == convention_index) if networks else np.arange(0)
        for start in range(0, len(indices), _PASSAGES_PER_CHUNK):
            positions, batch = _build_batch(pool, indices[start : start + _PASSAGES_PER_CHUNK])
            predictions = [network.predict(batch) for network in networks]
            lengths = np.diff(batch.passage_bounds)
            targets.assign(
                torch.tensor(positions), _average_predictions(predictions, lengths.repeat(lengths))
            )
    return targets


def _load_networks(directories: Sequence[Path], convention: str) -> list[Network]:
    networks: dict[int, list[Network]] = {1: [], 2: []}
    for directory in map(str, directories):
        vocabulary = Vocabulary.loads(read_file(directory, VOCABULARY_FILE))
        model = read_file(directory, NETWORK_FILE)
        if vocabulary.format_version == 2:
            networks[2].append(Network(model, vocabulary, convention))
        elif convention != DEFAULT_CONVENTION:
            networks[1].append(Format1Network(model, vocabulary, DEFAULT_CONVENTION))
    return networks[1] or networks[2]


def _build_batch(pool: Corpus, indices: Indices) -> tuple[Indices, TokenBatch]:
    """Return the passages' token positions in `pool`, and a batch with the fields that a network reads."""
    lengths = pool.lengths[indices]
    bounds = np.append(0, lengths.cumsum())
    positions = np.arange(bounds[-1]) + (pool.offsets[indices] - bounds[:-1]).repeat(lengths)
    word_ids, ids = np.unique(pool.token_ids[positions], return_inverse=True)
    forms = [pool.words[word_id] for word_id in word_ids]
    return positions, TokenBatch(forms, ids, positions, positions, bounds, bounds, bounds)


def _average_predictions(members: Sequence[Predictions], passage_lengths: Indices) -> Targets:
    token_count = len(members[0].tags)
    classes = np.zeros((token_count, CLASS_COUNT), np.float32)
    links = np.zeros((token_count, PASSAGE_TOKENS), np.float32)
    link_weights = np.zeros((token_count, 1), np.float32)
    for member in members:
        classes[:, HEAD_SLICES["opinion"]] += member.opinion
        classes[:, HEAD_SLICES["feature"]] += member.feature
        classes[np.arange(token_count), HEAD_SLICES["pos"].start + member.tags] += 1
        tokens = np.flatnonzero(member.opinion[:, OUTSIDE] < np.float32(1 - MIN_OPINION_PROBABILITY))
        weights = member.opinion[tokens, BEGIN, None] + INSIDE_WEIGHT * member.opinion[tokens, INSIDE, None]
        heads = weights * member.heads[member.rows[tokens]]
        # Format 1 predicts only the sentiment.
        has_all_heads = heads[:, TOPIC_COLUMNS].shape[1] > 0
        columns = OPINION_CLASSES if has_all_heads else HEAD_SLICES["sentiment"]
        classes[tokens, columns] += heads[:, : columns.stop - columns.start]
        links[tokens] += heads[:, LINK_COLUMNS]
        link_weights[tokens] += weights
    links *= np.arange(PASSAGE_TOKENS) < passage_lengths[:, None]
    arrays = classes / len(members), link_weights / len(members), links / np.maximum(link_weights, 1e-6)
    return pack_targets(*map(torch.from_numpy, arrays))
