import pytest

from opinionflow.mining.cleaning.stop_words import is_content_word


@pytest.mark.parametrize("lemma", ["room", "tv", "wi-fi", "a/c", "mp3", "café", "good", "back", "top"])
def test_is_content_word_accepts_words(lemma):
    assert is_content_word(lemma)


@pytest.mark.parametrize("lemma", ["", "the", "something", "didn", "x", "2nd", "10", "$", "😡", "www.a.com"])
def test_is_content_word_rejects_stop_words_numbers_and_symbols(lemma):
    assert not is_content_word(lemma)
