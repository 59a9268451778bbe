import gc
import random
import shutil
import tarfile
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.errors import InputError
from opinionflow.mining.rules import parse as parse_module
from opinionflow.mining.rules import spacy_model
from opinionflow.mining.rules.parse import Parse, load_parser

TEXTS = [
    "The rooms weren't clean, and the staff didn’t care. There is a gym, which I haven't used.",
    "Let's say it ain't cheap: we're gonna pay £120/night (ouch!!) at St. Pancras, y'all :-)",
    "Which room did you say they had asked for? A man came in who was shouting.",
    "GREAT LOCATION...friendly staff,but the wi-fi was slow. See www.example.com 😀",
    "I didn 't like the mice. That is what the geese have, and those were better.",
]


@pytest.fixture(scope="module")
def parse_texts():
    return load_parser()


@pytest.fixture(scope="module")
def nlp():
    return spacy.load(spacy_model.locate_model(None), exclude=["ner"])


@pytest.fixture(scope="module")
def real_reviews(shared_data):
    texts = []
    with tarfile.open(shared_data / "opinrank-hotels.tar.xz", "r|xz") as corpus:
        for hotel in islice(filter(tarfile.TarInfo.isfile, corpus), 60):
            lines = corpus.extractfile(hotel).read().decode("cp1252", "replace").split("\n")
            texts += [" ".join(line.split("\t")[2].split()) for line in lines[:3] if line.count("\t") > 1]
    return [text for text in texts if text]


def convert_doc(doc):
    sentence_indices = [index for index, sentence in enumerate(doc.sents) for _ in sentence]
    rows = [
        (
            token.text,
            token.idx,
            token.tag_,
            token.pos_,
            token.lemma_.lower(),
            token.head.i,
            token.dep_,
            sentence_indices[token.i],
        )
        for token in doc
    ]
    return Parse(*map(list, zip(*rows, strict=True)))


def test_parser_handles_title_and_irregular_whitespace(parse_texts):
    assert parse_texts(["Great hotel\n\n The rooms  weren't clean."]) == [
        Parse(
            words=["Great", "hotel", "The", "rooms", "were", "n't", "clean", "."],
            starts=[0, 6, 14, 18, 25, 29, 33, 38],
            tags=["JJ", "NN", "DT", "NNS", "VBD", "RB", "JJ", "."],
            pos=["ADJ", "NOUN", "DET", "NOUN", "AUX", "PART", "ADJ", "PUNCT"],
            lemmas=["great", "hotel", "the", "room", "be", "not", "clean", "."],
            heads=[1, 1, 3, 4, 4, 4, 4, 4],
            deps=["amod", "ROOT", "det", "nsubj", "ROOT", "neg", "acomp", "punct"],
            sentences=[0, 0, 1, 1, 1, 1, 1, 1],
        )
    ]


def test_parser_ends_sentence_at_line_break(parse_texts):
    assert parse_texts(["The\nroom"])[0].sentences == [0, 1]


def test_parser_returns_empty_parse_for_blank_review(parse_texts):
    assert parse_texts([]) == []
    assert [review.words for review in parse_texts(["", "Fine", " \n"])] == [[], ["Fine"], []]


def test_parser_matches_spacy_on_edge_cases(parse_texts, nlp):
    assert parse_texts(TEXTS) == [convert_doc(nlp(text)) for text in TEXTS]


def test_parser_matches_spacy_on_real_reviews(parse_texts, nlp, real_reviews):
    reviews = real_reviews[:50]
    match_counts, token_count = Counter(), 0
    for actual, expected in zip(
        parse_texts(reviews), map(convert_doc, nlp.pipe(reviews, batch_size=16)), strict=True
    ):
        assert (actual.words, actual.starts) == (expected.words, expected.starts)
        token_count += len(expected.words)
        for field in ("tags", "heads", "deps", "pos", "lemmas"):
            match_counts[field] += sum(
                map(
                    lambda left, right: left == right,
                    getattr(actual, field),
                    getattr(expected, field),
                    strict=True,
                )
            )

    assert token_count > 5000
    assert min(match_counts.values()) >= 0.995 * token_count, match_counts


def test_parser_is_independent_of_batch_and_cache_state(parse_texts, real_reviews):
    batch_parses = dict(zip(real_reviews, parse_texts(real_reviews), strict=True))
    new_parser = load_parser()
    for review in random.Random(0).sample(real_reviews, len(real_reviews)):
        assert new_parser([review]) == [batch_parses[review]]


def test_parser_is_thread_safe(parse_texts):
    batches = [
        [f"{text} Room {batch_index}a{index} was big." for index, text in enumerate(TEXTS * 4)]
        for batch_index in range(8)
    ]
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(parse_texts, batches)) == list(map(load_parser(), batches))


def assert_well_formed(text, review):
    assert {len(column) for column in review} == {len(review.words)}
    assert "".join(review.words) == "".join(text.split())
    assert review.starts == sorted(set(review.starts))
    assert all(text.startswith(word, start) for word, start in zip(review.words, review.starts, strict=True))
    assert [review.sentences[head] for head in review.heads] == review.sentences
    roots = [index for index, head in enumerate(review.heads) if head == index]
    assert [review.sentences[root] for root in roots] == list(range(len(roots)))


@given(text=st.text() | st.lists(st.sampled_from([*" ".join(TEXTS).split(), " ", " ", "\n"])).map("".join))
def test_parser_returns_one_tree_per_sentence(parse_texts, text):
    assert_well_formed(text, *parse_texts([text]))


@pytest.mark.parametrize("fragment", ["the room and ", "a", "!", "good,", "ok\n"])
def test_parser_handles_long_text_without_full_stops_or_spaces(parse_texts, fragment):
    text = fragment * (10_000 // len(fragment))
    assert_well_formed(text, *parse_texts([text]))


def test_load_parser_reloads_model_when_cache_is_full(monkeypatch):
    load_passage_parser, parser_references = parse_module._load_passage_parser, []

    def load_and_track(model_directory):
        parser_references.append(weakref.ref(parser := load_passage_parser(model_directory)))
        return parser

    monkeypatch.setattr(parse_module, "_load_passage_parser", load_and_track)
    monkeypatch.setattr(parse_module, "_MAX_CACHE_SIZE", 50)
    parse_texts = load_parser()
    assert parse_texts(TEXTS) == parse_texts(TEXTS)
    gc.collect()
    assert [parser() is not None for parser in parser_references] == [False, True]


def test_load_parser_uses_spacy_pipeline_for_unsupported_model(parse_texts, tmp_path):
    nlp = spacy.load(spacy_model.locate_model(None), exclude=["ner"])
    pattern = [{"LOWER": word} for word in ("bed", "and", "breakfast")]
    nlp.get_pipe("attribute_ruler").add([pattern], {"LEMMA": "b&b"})
    nlp.to_disk(tmp_path)

    custom_parse, *other_parses = load_parser(str(tmp_path))(
        ["A bed and breakfast", *TEXTS, "Nice\n  view", ""]
    )
    assert custom_parse.lemmas == ["a", "b&b", "and", "breakfast"]
    assert other_parses == parse_texts([*TEXTS, "Nice\n  view", ""])


def test_load_parser_rejects_corrupt_model(tmp_path):
    shutil.copytree(
        spacy_model.locate_model(None), tmp_path / "model", ignore=shutil.ignore_patterns("parser")
    )
    with pytest.raises(InputError, match="cannot load the model"):
        load_parser(str(tmp_path / "model"))
