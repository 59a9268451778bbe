"""The nouns that an opinion word implies by itself: "noisy" is about noise, "overpriced" about price."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nltk.corpus import wordnet

from opinionflow.mining.cleaning.stop_words import is_content_word
from opinionflow.mining.mapping.normalize import normalize_term
from training.mapping.evidence import FloatArray
from training.mapping.similar import SimilarityTable

_MIN_COUNT = 5
_MIN_COSINE = 0.38  # WordNet also relates "great" to size and "ideal" to quality; the encoder does not.
_MIN_PROPAGATION_LOG_ODDS = 2  # the log odds at which a noun passes its opinions on to a similar word


def list_opinion_words(counts: Counter[str]) -> list[str]:
    """List the WordNet adjectives that occur in reviews."""
    return sorted(
        word for word in wordnet.all_lemma_names("a") if counts[word] >= _MIN_COUNT and is_content_word(word)
    )


def build_implied_table(
    adjectives: Sequence[str], vectors: Mapping[str, FloatArray], similar: SimilarityTable
) -> SimilarityTable:
    """Map each noun to the opinions that imply it, with cosines. `vectors` has normalised keys."""
    words_by_term = defaultdict(list)
    for word, terms in similar.items():
        for term, log_odds in terms.items():
            if log_odds >= _MIN_PROPAGATION_LOG_ODDS:
                words_by_term[term].append(word)
    table: SimilarityTable = defaultdict(dict)
    for adjective in adjectives:
        nouns = {normalize_term(noun) for noun in _find_related_nouns(adjective)}
        nouns.update([word for noun in nouns for word in words_by_term[noun]])
        for noun in nouns & vectors.keys():
            if (cosine := float(vectors[normalize_term(adjective)] @ vectors[noun])) >= _MIN_COSINE:
                table[noun] |= dict.fromkeys(map(normalize_term, _list_lemmas(adjective)), cosine)
    return table


def _list_lemmas(adjective: str) -> list[str]:
    """Include the verb lemma, since a tagger may tag "overpriced" as a verb."""
    verb = wordnet.morphy(adjective, "v") if adjective.endswith("ed") else None
    return [adjective, verb] if verb and not wordnet.lemmas(verb, "n") else [adjective]


def _find_related_nouns(adjective: str) -> set[str]:
    """Return the nouns for the scale that an adjective's common senses lie on."""
    senses = wordnet.lemmas(adjective, "a")
    max_count = max(sense.count() for sense in senses)
    nouns: set[Any] = set()
    for rank, sense in enumerate(senses):
        if rank == 0 or sense.count() * 2 > max_count:
            for pole in _iterate_scale_poles(sense.synset()):
                nouns.update(pole.attributes())
                derived = (
                    form.synset() for word in pole.lemmas() for form in word.derivationally_related_forms()
                )
                nouns.update(synset for synset in derived if synset.pos() == "n")
    nouns.update([hypernym for noun in nouns for hypernym in noun.hypernyms()])
    return {name.lower().replace("_", " ") for noun in nouns for name in noun.lemma_names()}


def _iterate_scale_poles(synset: Any) -> Iterator[Any]:
    """Yield a sense, the head adjective of its cluster, and that adjective's antonyms."""
    yield synset
    for centre in synset.similar_tos() if synset.pos() == "s" else [synset]:
        yield centre
        yield from (opposite.synset() for word in centre.lemmas() for opposite in word.antonyms())
