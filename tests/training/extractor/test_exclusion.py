import pytest

from training.extractor.exclusion import ExclusionIndex
from training.extractor.passages import split_words

INDEX = ExclusionIndex(
    ["Nice pool. The bed didn ' t creak. One two three four five six seven eight nine ten eleven", "So-so"]
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We slept well. THE BED DIDN’T CREAK!", True),
        ("Zero, two three four five six seven eight nine ten eleven twelve", True),
        ("so so.", True),
        ("Nice pool. Nice bar.", False),
        ("Two three four five six seven eight nine ten", False),
    ],
)
def test_exclusion_index_contains(text, expected):
    (words,) = split_words(text)
    assert (words in INDEX) == expected
