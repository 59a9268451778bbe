"""Rebuild the mapping's tables, then score them on the held-out labelled terms."""

import argparse
import sys
from pathlib import Path

from opinionflow.errors import InputError
from opinionflow.mining.mapping import similarity_tables as tables
from opinionflow.mining.mapping.normalize import normalize_term
from training.lexicon.wordnet import load_nltk_corpus
from training.mapping import evidence, implied, labels, similar
from training.mapping.corpus import TokenCorpus, read_reviews
from training.mapping.encoder import encode_words
from training.mapping.vocabulary import select_terms


def build_tables(corpus: TokenCorpus) -> dict[str, similar.SimilarityTable]:
    terms = select_terms(corpus.counts, *corpus.count_noun_phrases())
    adjectives = implied.list_opinion_words(corpus.counts)
    vectors = encode_words([term.display_form for term in terms] + adjectives)
    term_evidence = evidence.collect_evidence(corpus, terms, vectors[: len(terms)])
    weights = similar.fit_weights(term_evidence, terms, labels.read_training_pairs())
    print(f"{len(terms):,} terms and {len(adjectives):,} opinions. Weights: {weights}")
    table = similar.build_similar_table(term_evidence, terms, weights)
    vectors_by_key = dict(
        zip(map(normalize_term, [term.lemma for term in terms] + adjectives), vectors, strict=True)
    )
    return {
        tables.SIMILAR_TABLE: table,
        tables.IMPLIED_TABLE: implied.build_implied_table(adjectives, vectors_by_key, table),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="the data directory; without it, only score")
    if directory := parser.parse_args().data:
        try:
            load_nltk_corpus("wordnet")
            corpus = TokenCorpus(read_reviews(directory))
        except (InputError, OSError) as error:
            sys.exit(str(error))
        for name, table in build_tables(corpus).items():
            (tables.DATA_DIRECTORY / name).write_text(
                tables.serialize_table(table), encoding="utf-8", newline="\n"
            )
    domains = list(labels.read_domains())
    for name, selected_domains in [*((domain.name, [domain]) for domain in domains), ("all", domains)]:
        term_count, precision, recall = labels.score_mapping(selected_domains)
        print(f"{name:12} {term_count:4} terms  precision {precision:.2f}  recall {recall:.2f}")


if __name__ == "__main__":
    main()
