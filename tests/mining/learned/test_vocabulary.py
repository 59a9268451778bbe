import pytest

from opinionflow.mining.learned.schema import Tag
from opinionflow.mining.learned.vocabulary import Usage, Vocabulary

VOCABULARY = Vocabulary(
    ["bed", "n't"],
    {"VERB": {"left": "leave"}, "PLURAL": {"data": "datum"}},
    {"bed": (0.1, 0.3)},
    topics=["price"],
)


def test_get_codes_changes_only_shape_with_case():
    codes = [VOCABULARY.get_codes(word) for word in ("bed", "Bed", "BED")]
    assert codes == [(1, *codes[0][1:3], shape) for shape in range(3)]
    assert VOCABULARY.get_codes("n ’ t") == VOCABULARY.get_codes("n't")


def test_get_codes_hashes_affixes_of_unknown_word():
    glorping, glorped, snarfing = map(VOCABULARY.get_codes, ("glorping", "glorped", "snarfing"))
    assert glorping[0] == VOCABULARY.get_codes("\ud83d")[0] == 0
    assert glorped[1] == glorping[1] != snarfing[1]
    assert glorped[2] != glorping[2] == snarfing[2]


@pytest.mark.parametrize(
    ("word", "tag", "lemma"),
    [
        ("left", Tag.VERB, "leave"),
        ("left", Tag.NOUN, "left"),
        ("gerbils", Tag.PLURAL, "gerbil"),
        ("puppies", Tag.PLURAL, "puppy"),
        ("leashes", Tag.PLURAL, "leash"),
        ("harness", Tag.PLURAL, "harness"),
        ("data", Tag.PLURAL, "data"),
    ],
)
def test_get_lemma(word, tag, lemma):
    assert VOCABULARY.get_lemma(word, tag) == lemma


def test_vocabulary_round_trip():
    copy = Vocabulary.loads(VOCABULARY.dumps())
    assert (copy.get_codes("Bed"), copy.get_lemma("left", Tag.VERB)) == (VOCABULARY.get_codes("Bed"), "leave")
    assert (copy.get_usage("bed"), copy.get_usage("sofa")) == (Usage(0.1, 0.3), Usage())
    assert (copy.conventions, copy.topics) == (["default"], ["price"])
