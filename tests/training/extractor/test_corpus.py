import numpy as np
import pytest

from training.extractor.corpus import Corpus, plan_padded_batches, plan_unpadded_batches

LENGTHS = np.random.default_rng(0).integers(1, 97, 3000)


def test_concatenate_renumbers_words():
    parts = [
        Corpus.from_passages([(["a", "b"], "default")]),
        Corpus.from_passages([(["c", "a", "c"], "oats")]),
    ]
    corpus = Corpus.concatenate(parts)
    assert [corpus.words[token_id] for token_id in corpus.token_ids] == ["a", "b", "c", "a", "c"]
    assert (corpus.offsets.tolist(), corpus.conventions.tolist()) == ([0, 2], [0, 2])


@pytest.mark.parametrize("batch_tokens", [10, 500])
def test_plan_unpadded_batches_partitions_by_length(batch_tokens):
    indices = np.arange(0, len(LENGTHS), 2)
    batches = plan_unpadded_batches(LENGTHS, indices, batch_tokens)
    assert sorted(np.concatenate(batches)) == list(indices)
    assert all(len(set(LENGTHS[batch])) == 1 and LENGTHS[batch[1:]].sum() < batch_tokens for batch in batches)


def test_plan_padded_batches_limits_padding():
    batches = plan_padded_batches(LENGTHS, np.arange(len(LENGTHS)), 1000, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(LENGTHS)))
    assert sum(LENGTHS[batch].max() * len(batch) for batch in batches) < 1.2 * LENGTHS.sum()


def test_plan_padded_batches_no_passages():
    assert plan_padded_batches(LENGTHS, np.arange(0), 1000, np.random.default_rng(0)) == []
