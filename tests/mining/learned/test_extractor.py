"""The packaged model's contract. Its quality is measured by the evaluation."""

import json
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.errors import InputError
from opinionflow.mining.learned import extractor, model
from opinionflow.mining.types import TOPICS

REVIEW = "Lovely garden\nThe front desk was very helpful, but our towels weren't clean."


@pytest.fixture(scope="module")
def extract():
    return extractor.load_extractor()


@pytest.fixture
def directory(tmp_path):
    return shutil.copytree(model.PACKAGED_DIRECTORY, tmp_path / "custom")


def test_extract_returns_triplets_nouns_and_lemmas(extract):
    (result,) = extract([REVIEW])
    assert [(*triplet[:4], triplet.polarity > 0, triplet.sentence) for triplet in result.triplets] == [
        ("garden", None, "lovely", False, True, 0),
        ("front desk", "very", "helpful", False, True, 1),
        ("towel", None, "clean", True, False, 1),
    ]
    assert {noun.lemma for noun in result.nouns} - {"front"} == {"garden", "desk", "towel"}
    assert result.sentences[0] == ["lovely", "garden"]
    assert result.sentences[1][-5:] == ["towel", "be", "not", "clean", "."]


def test_extract_grades_polarity(extract):
    results = extract([f"The view was {word}." for word in ("superb", "fine", "limited", "terrible")])
    superb, fine, limited, terrible = (result.triplets[0].polarity for result in results)
    assert superb > fine >= 0 > limited > terrible


def test_extract_is_independent_of_batch(extract):
    texts = [REVIEW, "AWFUL!!!", "", "The lift was slow and the bar was dear. " * 40]
    unbatched_results = [extract([text])[0] for text in texts]
    assert extract(texts) == unbatched_results
    assert extract(texts[::-1]) == unbatched_results[::-1]


def test_extract_reads_end_of_longest_review(extract):
    ending = "The carpet was filthy."
    text = ("We drove there on a Sunday. " * 4000)[: 100_000 - len(ending) - 1] + "\n" + ending
    last = extract([text])[0].triplets[-1]
    assert (last.feature, text[last.opinion_start : last.opinion_end]) == ("carpet", "filthy")


@pytest.mark.parametrize(
    "text", ["a" * 100_000, "n'" * 10_000, "great-" * 3000, "not " * 5000, "?" * 100_000], ids=len
)
def test_extract_covers_text_without_sentences(extract, text):
    (result,) = extract([text])
    assert "".join(lemma for sentence in result.sentences for lemma in sentence) == text.replace(" ", "")


_WORDS = st.sampled_from(
    ["great", "room", "not", "It", "was", "bad", "-", ".", "\n", " ", " ", " ", "😡", "İ", "n't"]
)


@given(st.text() | st.lists(_WORDS, max_size=200).map("".join) | st.lists(_WORDS, max_size=200).map(" ".join))
def test_extract_returns_valid_result_for_any_text(extract, text):
    (result,) = extract([text])
    for noun in result.nouns:
        assert 0 <= noun.start < noun.end <= len(text)
        assert noun.lemma in result.sentences[noun.sentence]
    for triplet in result.triplets:
        assert 0 <= triplet.opinion_start < triplet.opinion_end <= len(text)
        assert triplet.opinion
        assert result.sentences[triplet.sentence]
        assert -1 <= triplet.polarity <= 1
        assert (triplet.feature_start is None) == (triplet.feature_end is None)
        assert bool(triplet.feature) == (triplet.feature_start is not None)
        assert triplet.phrase
        assert triplet.topic in TOPICS
        assert triplet.polarity < 0 or not triplet.request


def list_imported_modules(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_extract_imports_no_heavy_library():
    modules = list_imported_modules(
        "from opinionflow.mining.learned import extractor; extractor.load_extractor()(['Nice bed.'])"
    )
    assert "onnxruntime" in modules
    assert not modules & {"torch", "spacy", "apache_beam", "scipy", "nltk"}


def test_describe_model_does_not_import_onnx_runtime():
    assert "onnxruntime" not in list_imported_modules(
        "from opinionflow.mining.learned import model; model.describe_model()"
    )


def test_packaged_model_is_under_25_megabytes():
    assert 0 < sum(path.stat().st_size for path in model.PACKAGED_DIRECTORY.iterdir()) < 25_000_000


def test_load_extractor_reads_directory(extract, directory):
    assert extractor.load_extractor(str(directory))([REVIEW]) == extract([REVIEW])
    assert model.describe_model(str(directory)) == {
        "name": "custom",
        "sha256": model.describe_model()["sha256"],
    }


@pytest.mark.parametrize("name", [model.NETWORK_FILE, model.VOCABULARY_FILE])
def test_describe_model_hashes_each_file(directory, name):
    with (directory / name).open("ab") as file:
        file.write(b" ")
    assert model.describe_model(str(directory))["sha256"] != model.describe_model()["sha256"]


@pytest.mark.parametrize("load", [extractor.load_extractor, model.describe_model])
def test_missing_directory_or_file_raises(directory, load):
    with pytest.raises(InputError, match="nowhere does not exist"):
        load(str(directory / "nowhere"))
    with pytest.raises(InputError, match="is not an extractor directory"):
        load(str(directory / model.VOCABULARY_FILE))
    (directory / model.NETWORK_FILE).unlink()
    with pytest.raises(InputError, match=r"it has no network\.onnx"):
        load(str(directory))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (model.NETWORK_FILE, "version 1 of a pointer", r"Cannot use network\.onnx"),
        (model.VOCABULARY_FILE, "{", r"Cannot use vocabulary\.json"),
        (model.VOCABULARY_FILE, "[]", 'lacks "words"'),
        (model.VOCABULARY_FILE, '{"format": 99}', "format is 99"),
        (
            model.VOCABULARY_FILE,
            json.dumps({"words": ["a"], "format": 1, "lemmas": {}, "usage": {}}),
            "not trained with",
        ),
    ],
)
def test_corrupt_file_raises(directory, name, content, cause):
    (directory / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        extractor.load_extractor(str(directory))


def test_extract_finds_events_requests_and_topics(extract):
    results = extract(["The app keeps crashing.", "Please add a dark mode.", "The tickets are overpriced."])
    assert [
        (triplet.feature, triplet.opinion, triplet.phrase, triplet.topic, triplet.request)
        for result in results
        for triplet in result.triplets
    ] == [
        ("app", "crash", "keeps crashing", "reliability", False),
        ("dark mode", "add", "please add", "features", True),
        ("ticket", "overpriced", "overpriced", "price", False),
    ]


def test_load_extractor_rejects_unknown_convention():
    with pytest.raises(InputError, match=r"no convention 'ours'\. Choose from: default, dmaste"):
        extractor.load_extractor(convention="ours")
