import numpy as np

from opinionflow.report.postings import build_postings, rank_by_frequency


def test_build_postings_sorts_deduplicates_and_delta_encodes():
    keys, reviews, values = np.array([[2, 1, 2, 2, 1], [9, 4, 3, 9, 7], [5, 0, 1, 2, 3]])
    lists, columns = build_postings({"key": keys}, reviews, value=values)
    assert lists == [{"key": 1, "length": 2}, {"key": 2, "length": 2}]
    assert (columns["reviews"].tolist(), columns["value"].tolist()) == ([4, 3, 3, 6], [0, 3, 1, 2])


def test_rank_by_frequency_ranks_within_groups():
    ranks, counts = rank_by_frequency(np.array([0, 0, 0, 1, 1]), np.array([5, 7, 7, 9, 5]))
    assert (ranks.tolist(), counts.tolist()) == ([1, 0, 0, 1, 0], [1, 2, 2, 1, 1])
