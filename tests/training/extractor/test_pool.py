import numpy as np
import pytest

from training.extractor.pool import build_pool

pytestmark = pytest.mark.training


def test_build_pool_omits_dev_and_excluded_texts(data_directory):
    pool = build_pool(data_directory, seed=0, worker_count=1)
    texts = {
        " ".join(pool.words[token_id] for token_id in ids)
        for ids in np.split(pool.token_ids, pool.offsets[1:])
    }
    assert {"Our handle is grotty .", "The lid is sleek ."} <= texts
    assert texts.isdisjoint({"The lid is wonky .", "The cord is zesty .", "Top secret !"})
