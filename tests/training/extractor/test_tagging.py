from types import SimpleNamespace

from opinionflow.mining.learned.schema import Tag
from training.extractor.tagging import align_tokens, build_lemma_table


def test_align_tokens_where_spacy_splits_otherwise():
    parse = SimpleNamespace(
        words=["Mice", "ate", "wi-fi"],
        starts=[0, 5, 9],
        tags=["NNS", "VBD", "NN"],
        pos=["NOUN", "VERB", "NOUN"],
        lemmas=["mouse", "eat", "wi-fi"],
    )
    assert list(align_tokens("Mice ate wi-fi", parse)) == [
        ("mice", Tag.PLURAL, "mouse"),
        ("ate", Tag.VERB, "eat"),
        ("wi", Tag.NOUN, "wi"),
        ("-", Tag.OTHER, "-"),
        ("fi", Tag.NOUN, "fi"),
    ]


def test_build_lemma_table_keeps_most_frequent_irregular_lemma():
    tokens = [
        ("saw", Tag.VERB, "see"),
        ("beds", Tag.PLURAL, "bed"),
        ("better", Tag.ADJECTIVE, "well"),
        ("saw", Tag.VERB, "saw"),
    ]
    assert build_lemma_table(tokens) == {"VERB": {"saw": "see"}, "ADJECTIVE": {"better": "good"}}
