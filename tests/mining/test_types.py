from opinionflow.mining.types import MAX_BATCH_CHARACTERS, MAX_BATCH_TEXTS, split_into_batches


def test_split_into_batches_respects_text_and_character_limits():
    texts = ["a"] * (MAX_BATCH_TEXTS + 1) + ["b" * (MAX_BATCH_CHARACTERS // 2)] * 3
    batches = list(split_into_batches(texts, len))
    assert list(map(len, batches)) == [MAX_BATCH_TEXTS, 3, 1]
    assert [text for batch in batches for text in batch] == texts
    assert list(split_into_batches([], len)) == []
