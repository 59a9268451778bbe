from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.rules.passages import MAX_CHUNK_LENGTH, MAX_PASSAGE_LENGTH, split_passages


def test_split_passages_yields_single_spaced_lines():
    text = " Great\thotel \r\n\n- clean\N{NO-BREAK SPACE} rooms\N{LINE SEPARATOR}Bye"
    assert list(split_passages(text)) == ["Great hotel", "- clean rooms", "Bye"]


def test_split_passages_splits_long_line_at_sentence_end():
    first_passage = "The room was fine. " * (MAX_PASSAGE_LENGTH // 20)
    second_passage = "We met Mr. Smith" + " and his dog" * 20
    assert list(split_passages(first_passage + second_passage)) == [first_passage.strip(), second_passage]


def test_split_passages_splits_long_chunk_at_word_boundary():
    [passage] = split_passages("spacious," * 30)
    assert passage.replace(",", " ").split() == ["spacious"] * 30


@given(st.lists(st.tuples(st.text("aé1.,! \n\t", max_size=8), st.integers(1, 900)), max_size=5))
def test_split_passages_limits_length_and_changes_only_whitespace(repeated_fragments):
    text = "".join(fragment * count for fragment, count in repeated_fragments)
    passages = list(split_passages(text))

    assert "".join(passages).replace(" ", "") == "".join(text.split())
    for passage in passages:
        assert len(passage) <= MAX_PASSAGE_LENGTH
        assert all(0 < len(chunk) <= MAX_CHUNK_LENGTH for chunk in passage.split(" "))
