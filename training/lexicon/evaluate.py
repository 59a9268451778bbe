"""Score lexicons on a word list and labelled opinions: `python -m training.lexicon.evaluate DATA`."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opinionflow.errors import InputError
from opinionflow.mining.lexicon import load_lexicon
from opinionflow.mining.lexicon.senses import WordKey
from training.lexicon.build import (
    DATA_HELP,
    VECTORS,
    VECTORS_HELP,
    LexiconSources,
    build_lexicon,
    read_sources,
)
from training.lexicon.mentions import Mention
from training.lexicon.synset_graph import build_plain_lexicon
from training.lexicon.wordnet import (
    WordNet,
    compute_sense_priors,
    list_candidate_words,
    load_nltk_corpus,
    select_most_frequent,
)

Polarity = Callable[[str, str, Collection[str]], float]

# Similar domains are held out together.
DOMAIN_GROUPS = (
    ("hotels",),
    ("restaurants14", "restaurants16"),
    ("laptops14", "electronics"),
    ("beauty", "fashion", "home"),
)
SENTIWORDNET_NEUTRAL_BAND = 0.1


class ListScore(NamedTuple):
    coverage: float  # listed words that are not neutral
    accuracy: float  # of their signs


class OpinionScore(NamedTuple):
    precision: float  # non-neutral words inside an opinion of their sign
    recall: float  # opinions whose summed word polarity has the labelled sign
    f1: float
    sign: float  # accuracy on the opinions whose summed word polarity is non-zero


def score_list(polarity: Polarity, signs: Mapping[WordKey, int], weights: Mapping[WordKey, int]) -> ListScore:
    """Score agreement with a list of signed words, weighted by `weights`."""
    agreement = {word: sign * polarity(*word, ()) for word, sign in signs.items()}
    covered_count = sum(weights.get(word, 0) for word, value in agreement.items() if value)
    correct_count = sum(weights.get(word, 0) for word, value in agreement.items() if value > 0)
    return ListScore(
        covered_count / max(sum(weights.get(word, 0) for word in signs), 1),
        correct_count / max(covered_count, 1),
    )


def score_opinions(polarity: Polarity, mentions: Iterable[Mention]) -> OpinionScore:
    """Score agreement with labelled opinion spans, over the adjectives, nouns and verbs of their texts."""
    marked_count = correct_count = 0
    spans: dict[Hashable, float] = defaultdict(float)
    for mention in mentions:
        value = 0 if mention.word[1] == "ADV" else polarity(*mention.word, mention.context)
        marked_count += value != 0
        correct_count += value * mention.sign > 0
        if mention.span is not None:
            spans[mention.span] += value * mention.sign
    recalled_count, signed_count = (
        sum(total > 0 for total in spans.values()),
        sum(total != 0 for total in spans.values()),
    )
    precision, recall = correct_count / max(marked_count, 1), recalled_count / max(len(spans), 1)
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return OpinionScore(precision, recall, f1, recalled_count / max(signed_count, 1))


def read_hu_liu_lexicon(wordnet: WordNet) -> dict[WordKey, int]:
    """Read Hu and Liu's list. It has no parts of speech, so each entry uses its most frequent one."""
    reader = load_nltk_corpus("opinion_lexicon")
    positive, negative = (
        {select_most_frequent(list_candidate_words(form, wordnet.senses), wordnet.senses) for form in entries}
        for entries in (reader.positive(), reader.negative())
    )
    return dict.fromkeys(positive - negative, 1) | dict.fromkeys(negative - positive, -1)


def load_sentiwordnet(wordnet: WordNet) -> Polarity:
    """Return SentiWordNet 3.0's polarity function, with senses weighted by their priors."""
    reader = load_nltk_corpus("sentiwordnet")

    @lru_cache(maxsize=100_000)
    def score(word: WordKey) -> float:
        senses = wordnet.senses.get(word, [])
        synsets = [reader.senti_synset(wordnet.synsets[node].name) for node, _ in senses]
        scores = [synset.pos_score() - synset.neg_score() if synset else 0 for synset in synsets]
        mean = float(np.dot(scores, compute_sense_priors(senses)))
        return mean if abs(mean) > SENTIWORDNET_NEUTRAL_BAND else 0.0

    return lambda lemma, pos, _: score((lemma, pos))


def compare_lexicons(sources: LexiconSources) -> dict[str, list[float]]:
    """Return each lexicon's list scores (by word, by use) and opinion scores, averaged over groups."""
    signs = read_hu_liu_lexicon(sources.wordnet)
    baselines = {
        "SentiWordNet": load_sentiwordnet(sources.wordnet),
        "Two steps": build_plain_lexicon(sources.graph).polarity,
    }
    rows = defaultdict(list)
    for group in DOMAIN_GROUPS:
        held_out = [mention for mention in sources.mentions if mention.domain in group]
        training_mentions = [mention for mention in sources.mentions if mention.domain not in group]
        uses = Counter(mention.word for mention in held_out)
        lexicons = baselines | {
            "Rebuilt without the domain's labels": build_lexicon(
                sources._replace(mentions=training_mentions)
            ).polarity,
            "Shipped, on its own training data": load_lexicon().polarity,
        }
        for name, polarity in lexicons.items():
            by_word, by_use = (
                score_list(polarity, signs, weights) for weights in (dict.fromkeys(signs, 1), uses)
            )
            rows[name].append([*by_word, *by_use, *score_opinions(polarity, held_out)])
    return {name: np.mean(scores, axis=0).tolist() for name, scores in rows.items()}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.lexicon.evaluate", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help=DATA_HELP)
    parser.add_argument("--vectors", default=VECTORS, metavar="MODEL", help=VECTORS_HELP)
    options = parser.parse_args(arguments)
    try:
        rows = compare_lexicons(read_sources(options.data, options.vectors))
    except InputError as error:
        parser.exit(2, f"{error}\n")
    print("| Lexicon | Coverage | Sign | Coverage by use | Sign by use | Precision | Recall | F1 | Sign |")
    print("| --- " * 9 + "|")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(f'{100 * score:.1f}' for score in scores)} |")


if __name__ == "__main__":
    main()
