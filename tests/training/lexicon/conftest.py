import pytest

from training.lexicon.synset_graph import NEGATIVE_SEEDS, POSITIVE_SEEDS
from training.lexicon.wordnet import Synset, WordNet


@pytest.fixture
def wordnet():
    """Return a WordNet with the seeds, a few related words, and "cheap" with a sense of each sign."""
    synsets, senses = [], {}

    def add_synset(lemma, pos="ADJ", definition="", links=(), count=0):
        synsets.append(Synset(f"{lemma}.{len(synsets)}", [lemma], definition.split(), [], list(links)))
        senses.setdefault((lemma, pos), []).append((len(synsets) - 1, count))
        return len(synsets) - 1

    seeds = {}
    for lemma, number in (POSITIVE_SEEDS | NEGATIVE_SEEDS).items():
        seeds[lemma] = [add_synset(lemma) for _ in range(number)][-1]
    superb = add_synset("superb", links=[("similar_tos", seeds["excellent"])])
    add_synset("dismal", links=[("antonyms", superb)])
    add_synset("flaw", "NOUN", "a bad part")
    add_synset("flawless", definition="without a flaw ; part")
    add_synset("cheap", definition="low in price or cost", links=[("similar_tos", seeds["good"])], count=1)
    add_synset("cheap", definition="of flimsy plastic and low", links=[("similar_tos", seeds["bad"])])
    for noun in ("part", "price", "cost", "plastic", "mildew", "room"):
        add_synset(noun, "NOUN")
    for adjective in ("low", "flimsy"):
        add_synset(adjective)
    return WordNet(synsets, senses, {word[0]: word for word in senses})
