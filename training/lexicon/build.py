"""Build the lexicon: `python -m training.lexicon.build DATA`. See docs/lexicon.md."""

import argparse
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.mining.lexicon.senses import LEXICON_PATH, Lexicon, WordKey
from opinionflow.mining.rules import spacy_model
from opinionflow.mining.rules.parse import load_parser
from training.lexicon.estimate import WordEvidence, estimate_polarities
from training.lexicon.glosses import build_senses
from training.lexicon.mentions import Mention, count_uses, estimate_opinion_probabilities, read_mentions
from training.lexicon.propagation import FloatArray
from training.lexicon.rating_bias import compute_rating_bias, read_rated_reviews, read_unrated_reviews
from training.lexicon.synset_graph import SynsetGraph, build_graph, build_plain_lexicon
from training.lexicon.wordnet import WordNet, list_candidate_words, read_wordnet

VECTORS = "en_core_web_lg"
DATA_HELP = "the directory with triplets/*.train.jsonl, amazon-reviews.jsonl.xz and opinrank-hotels.tar.xz"
VECTORS_HELP = f"the spaCy model, installed or a directory, whose word vectors are used (default: {VECTORS})"


class LexiconSources(NamedTuple):
    wordnet: WordNet
    graph: SynsetGraph
    mentions: list[Mention]
    rating_bias: Mapping[WordKey, tuple[float, float]]
    vectors: Mapping[str, FloatArray]


def read_sources(data_directory: Path, model: str = VECTORS) -> LexiconSources:
    """Read WordNet, the corpora in `data_directory` and the word vectors of the spaCy `model`."""
    labelled_paths = sorted(data_directory.glob("triplets/*.train.jsonl"))
    rated_path, unrated_path = (
        data_directory / "amazon-reviews.jsonl.xz",
        data_directory / "opinrank-hotels.tar.xz",
    )
    if not (labelled_paths and rated_path.is_file() and unrated_path.is_file()):
        raise InputError(f"{data_directory} lacks the lexicon's source data. Specify {DATA_HELP}.")
    vocabulary = _locate_vocabulary(model)
    wordnet = read_wordnet()
    graph = build_graph(wordnet)
    corpora = [read_rated_reviews(rated_path), read_unrated_reviews(unrated_path, build_plain_lexicon(graph))]
    rating_bias = compute_rating_bias(corpora, partial(list_candidate_words, senses=wordnet.senses))
    parser = load_parser()
    mentions = [mention for path in labelled_paths for mention in read_mentions(path, parser)]
    lemmas = {lemma for lemma, _ in [*wordnet.senses, *rating_bias, *(mention.word for mention in mentions)]}
    return LexiconSources(wordnet, graph, mentions, rating_bias, _read_vectors(vocabulary, lemmas))


def build_lexicon(sources: LexiconSources) -> Lexicon:
    """Estimate each word's polarity, and store the senses of the non-neutral words."""
    evidence = _tabulate_evidence(sources)
    estimated = estimate_polarities(sources.graph, evidence)
    # Glosses dominate the file's load time, so only words that occur in reviews store several senses.
    common_words = {word for word, (_, weight) in sources.rating_bias.items() if weight > 0.5}
    wordnet = sources.wordnet._replace(
        senses={
            word: word_senses for word, word_senses in sources.wordnet.senses.items() if word in common_words
        }
    )
    senses = {word: build_senses(word, row, estimated, wordnet) for row, word in enumerate(evidence.words)}
    return Lexicon({word: word_senses for word, word_senses in senses.items() if word_senses})


def _tabulate_evidence(sources: LexiconSources) -> WordEvidence:
    uses = count_uses(sources.mentions, estimate_opinion_probabilities(sources.mentions))
    words = sorted(
        {word for word in [*sources.wordnet.senses, *sources.rating_bias] if word[0] in sources.vectors}
        | set(uses)
    )
    rows = [row for row, (lemma, _) in enumerate(words) if lemma in sources.vectors]
    unit_vectors = np.array([sources.vectors[words[row][0]] for row in rows], float)
    unit_vectors /= np.linalg.norm(unit_vectors, axis=1, keepdims=True)
    vectors = np.zeros((len(words), unit_vectors.shape[1]))
    vectors[rows] = unit_vectors - unit_vectors.mean(axis=0)
    rating_bias, rating_bias_weight = np.array([sources.rating_bias.get(word, (0, 0)) for word in words]).T
    return WordEvidence(
        words,
        np.array([uses.get(word, np.zeros(3)) for word in words]),
        rating_bias,
        rating_bias_weight,
        vectors,
    )


def _locate_vocabulary(model: str) -> Path:
    try:
        return Path(spacy_model.locate_model(model)) / "vocab"
    except InputError as error:
        raise InputError(
            f"Cannot use {model} for word vectors. Install the spaCy model {VECTORS}, or pass its directory "
            "to --vectors."
        ) from error


def _read_vectors(directory: Path, lemmas: set[str]) -> dict[str, FloatArray]:
    from spacy.vocab import Vocab

    vocabulary = Vocab().from_disk(directory)
    vectors = {
        lemma: np.array(vocabulary.get_vector(lemma)) for lemma in lemmas if vocabulary.has_vector(lemma)
    }
    if not vectors:
        raise InputError(
            f"{directory.parent} has no word vectors. Specify a spaCy model with vectors, such as {VECTORS}."
        )
    return {lemma: vector for lemma, vector in vectors.items() if vector.any()}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.lexicon.build", description=__doc__)
    source_group = parser.add_mutually_exclusive_group(required=True)
    source_group.add_argument("data", nargs="?", type=Path, metavar="DATA", help=DATA_HELP)
    source_group.add_argument(
        "--plain", action="store_true", help="the paper's two steps alone, from WordNet only"
    )
    parser.add_argument("--vectors", default=VECTORS, metavar="MODEL", help=VECTORS_HELP)
    parser.add_argument("--output", metavar="FILE", help="default: the package's own lexicon")
    options = parser.parse_args(arguments)
    if options.plain and not options.output:
        parser.error("--plain needs --output, so that it does not replace the package's lexicon")
    try:
        if options.plain:
            lexicon = build_plain_lexicon(build_graph(read_wordnet()))
        else:
            lexicon = build_lexicon(read_sources(options.data, options.vectors))
    except InputError as error:
        parser.exit(2, f"{error}\n")
    output = options.output or str(LEXICON_PATH)
    with storage.write_atomically(output) as file:
        file.write(lexicon.dumps().encode())
    print(f"Wrote {len(lexicon.senses):,} words to {output}")


if __name__ == "__main__":
    main()
