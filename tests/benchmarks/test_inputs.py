"""Test the input files and reviews that the benchmarks generate."""

from collections import Counter
from pathlib import Path

import pytest

from benchmarks.formats import FORMATS
from benchmarks.recombination import Recombiner
from benchmarks.reviews import read_raw_reviews


@pytest.fixture(scope="module")
def reviews():
    reviews = read_raw_reviews(Path(__file__).parents[2] / "examples" / "reviews.csv")
    return reviews.filter([len(text) > 40 and text.isprintable() for text in reviews["text"].to_pylist()])


@pytest.mark.parametrize("label", FORMATS)
def test_format_writer_round_trips_texts(reviews, tmp_path, label):
    file_name, write_reviews = FORMATS[label]
    write_reviews(reviews, tmp_path / file_name)
    texts = read_raw_reviews(tmp_path / file_name)["text"].to_pylist()
    assert Counter(text.split("\n")[-1] for text in texts) == Counter(reviews["text"].to_pylist())


def test_generate_reviews_preserves_word_count_and_extends_vocabulary(reviews):
    recombiner = Recombiner(reviews)
    original = reviews["text"].to_pylist()
    first, second = (recombiner.generate_reviews(index)["text"].to_pylist() for index in (1, 2))
    words = [" ".join(texts).split() for texts in (original, first, second)]
    assert len(words[0]) == len(words[1]) == len(words[2])
    # This corpus is so small that a one-sentence review can occur in both replicas.
    assert len(set(first) & set(second)) < len(original) / 4
    assert set(words[2]) - set(words[1]) - set(words[0])
    assert recombiner.generate_reviews(2)["text"].to_pylist() == second
