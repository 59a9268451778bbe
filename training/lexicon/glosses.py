"""Construction of a word's stored senses: one per sign, with the gloss lemmas that select it."""

from math import log

from opinionflow.mining.lexicon.senses import Sense, WordKey
from training.lexicon.estimate import PolarityEstimate
from training.lexicon.mentions import NEGATIVE, NEUTRAL, POSITIVE
from training.lexicon.propagation import FloatArray
from training.lexicon.wordnet import WordNet

NEUTRAL_BALANCE = 0.25
# A word that is an opinion less often than this keeps its default sense in every sentence.
MIN_OPINION_SHARE = 0.12
# Labels miss many opinions, so a word's neutral share is overstated.
NEUTRAL_DISCOUNT = 0.3
# The number of overlapping words that equals one unit of log prior.
OVERLAPS_PER_LOG = 1.6
# The expected chance overlap with a sentence, per signature word.
CHANCE_OVERLAP = 0.02
# A sense that needs more overlap is hardly ever chosen, and is not stored.
MAX_PRIOR_PENALTY = 4
# A synset with more links is too general for its neighbours' glosses to be informative.
_MAX_LINKS = 11


def build_senses(word: WordKey, row: int, estimate: PolarityEstimate, wordnet: WordNet) -> list[Sense]:
    """Return the default sense, then each one that a context could select; empty for a neutral word."""
    default_class, polarities = estimate.default_class[row], estimate.polarities[row].round(2).tolist()
    alternative_senses = []
    if 1 - estimate.shares[row, NEUTRAL] >= MIN_OPINION_SHARE:
        signatures_by_class = build_signatures(word, estimate.balance, wordnet)
        priors = estimate.shares[row] * [1, 1, NEUTRAL_DISCOUNT]
        for polarity_class, signature in enumerate(signatures_by_class):
            log_odds = max(1, log(priors[default_class] / max(priors[polarity_class], 1e-9)))
            prior_penalty = round(OVERLAPS_PER_LOG * log_odds + CHANCE_OVERLAP * len(signature), 1)
            if polarity_class != default_class and prior_penalty < min(MAX_PRIOR_PENALTY, len(signature)):
                alternative_senses.append(Sense(polarities[polarity_class], prior_penalty, signature))
        if alternative_senses:
            return [
                Sense(polarities[default_class], 0, signatures_by_class[default_class]),
                *alternative_senses,
            ]
    return [] if default_class == NEUTRAL else [Sense(polarities[default_class])]


def build_signatures(word: WordKey, balance: FloatArray, wordnet: WordNet) -> list[frozenset[str]]:
    """Return the lemmas unique to the glosses of a word's positive, negative and neutral synsets."""
    signatures_by_class: list[set[str]] = [set(), set(), set()]
    for node, _ in wordnet.senses.get(word, ()):
        polarity_class = (
            NEUTRAL if abs(balance[node]) <= NEUTRAL_BALANCE else POSITIVE if balance[node] > 0 else NEGATIVE
        )
        signatures_by_class[polarity_class] |= _build_extended_gloss(node, wordnet)
    return [
        frozenset(
            signatures_by_class[polarity_class]
            - signatures_by_class[polarity_class - 1]
            - signatures_by_class[polarity_class - 2]
            - {word[0]}
        )
        for polarity_class in range(3)
    ]


def _build_extended_gloss(node: int, wordnet: WordNet) -> set[str]:
    synset = wordnet.synsets[node]
    tokens = synset.definition + synset.examples
    if len(synset.links) <= _MAX_LINKS:
        for relation, other in synset.links:
            if relation in ("similar_tos", "hypernyms"):
                tokens += wordnet.synsets[other].definition
    lemmas = {wordnet.gloss_words[token][0] for token in tokens if token in wordnet.gloss_words}
    return lemmas | {lemma for lemma in synset.lemmas if "_" not in lemma}
