"""WordNet as a signed graph, and the paper's two steps run on it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse

from opinionflow.mining.lexicon.senses import Lexicon, Sense, WordKey
from training.lexicon.propagation import FloatArray, compute_walk_scores, propagate_seeds
from training.lexicon.wordnet import WordNet, compute_sense_priors

# Turney and Littman's paradigm adjectives, each with the number of the sense that is meant.
POSITIVE_SEEDS = {
    "good": 1,
    "nice": 1,
    "excellent": 1,
    "positive": 3,
    "fortunate": 1,
    "correct": 1,
    "superior": 1,
}
NEGATIVE_SEEDS = {"bad": 1, "nasty": 1, "poor": 6, "negative": 3, "unfortunate": 1, "wrong": 1, "inferior": 2}

PROPAGATION_RELATIONS = ("similar_tos", "also_sees", "antonyms")
WEIGHTS = {
    "similar_tos": 1.0,
    "also_sees": 1.0,
    "antonyms": -1.0,
    "derivationally_related_forms": 1.0,
    "pertainyms": 1.0,
    "hypernyms": 0.5,
    "verb_groups": 0.5,
    "gloss": 0.15,  # from a synset to each word of its definition
    "sense": 1.0,  # between a word and its synsets, divided by their priors
}
SURVIVAL = 0.9
PLAIN_NEUTRAL_BAND = 0.03

_GLOSS_NEGATIONS = frozenset(
    [
        "not",
        "no",
        "nor",
        "neither",
        "never",
        "without",
        "lack",
        "lacking",
        "free",
        "devoid",
        "absence",
        "loss",
    ]
)


class SynsetGraph(NamedTuple):
    """The nodes are WordNet's synsets and then its words."""

    edges: sparse.csr_array
    priors: sparse.csr_array  # from a word's node to its synsets
    nodes: dict[WordKey, int]
    seeds: FloatArray  # each node's sign after step 1
    radius: int


def build_graph(wordnet: WordNet) -> SynsetGraph:
    """Build the signed graph of `wordnet`, and propagate the paradigm seeds over it (step 1)."""
    nodes = {word: node for node, word in enumerate(sorted(wordnet.senses), len(wordnet.synsets))}
    size = len(wordnet.synsets) + len(nodes)
    links = defaultdict(list)
    for node, synset in enumerate(wordnet.synsets):
        for relation, other in synset.links:
            links[relation].append((node, other, 1.0))
        for word, sign in _iterate_definition_words(synset.definition, wordnet.gloss_words):
            links["gloss"].append((node, nodes[word], sign))
    for word, senses in wordnet.senses.items():
        for (synset_node, _), prior in zip(senses, compute_sense_priors(senses), strict=True):
            links["sense"].append((nodes[word], synset_node, prior))
    relations = {name: weight * _build_matrix(links[name], size) for name, weight in WEIGHTS.items()}

    paradigms = np.zeros(size)
    for sign, adjectives in ((1, POSITIVE_SEEDS), (-1, NEGATIVE_SEEDS)):
        for lemma, number in adjectives.items():
            paradigms[wordnet.senses[lemma, "ADJ"][number - 1][0]] = sign
    seeds, radius = propagate_seeds(sum(relations[name] for name in PROPAGATION_RELATIONS), paradigms)
    edges = sparse.csr_array(sum(relations.values()) + relations["sense"].T)
    return SynsetGraph(edges, _build_matrix(links["sense"], size), nodes, seeds, radius)


def run_random_walk(
    graph: SynsetGraph, word_seeds: Mapping[WordKey, tuple[float, float]]
) -> tuple[FloatArray, FloatArray]:
    """Compute each node's `pos` and `neg`. A word's are those of its synsets, weighted by their priors.

    `word_seeds` maps additional seed words to their value and stop probability.
    """
    seeds, stops = graph.seeds.copy(), abs(graph.seeds)
    for word, (value, confidence) in word_seeds.items():
        if word in graph.nodes:
            seeds[graph.nodes[word]], stops[graph.nodes[word]] = value, confidence
    pos, neg = compute_walk_scores(graph.edges, seeds, stops, SURVIVAL)
    words = list(graph.nodes.values())
    pos[words], neg[words] = (graph.priors @ pos)[words], (graph.priors @ neg)[words]
    return pos, neg


def build_plain_lexicon(graph: SynsetGraph) -> Lexicon:
    """Build a lexicon from the paper's two steps alone."""
    pos, neg = run_random_walk(graph, {})
    scores = pos - neg
    return Lexicon(
        {
            word: [Sense(float(scores[node]))]
            for word, node in graph.nodes.items()
            if abs(scores[node]) > PLAIN_NEUTRAL_BAND
        }
    )


def _iterate_definition_words(
    definition: list[str], words: Mapping[str, WordKey]
) -> Iterator[tuple[WordKey, float]]:
    """Yield a definition's words, each with -1 where its clause negates it: "free from dirt"."""
    sign = 1.0
    for token in definition:
        if token in (";", "(", ")"):
            sign = 1.0
        elif token in _GLOSS_NEGATIONS:
            sign = -1.0
        elif token in words:
            yield words[token], sign


def _build_matrix(links: list[tuple[int, int, float]], size: int) -> sparse.csr_array:
    rows, columns, weights = np.array(links).reshape(-1, 3).T
    return sparse.csr_array((weights, (rows.astype(int), columns.astype(int))), shape=(size, size))
