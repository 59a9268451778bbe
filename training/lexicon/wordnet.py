"""WordNet, read through NLTK into plain records."""

import re
from typing import Any, NamedTuple

from opinionflow.errors import InputError
from opinionflow.mining.lexicon.senses import WordKey

PARTS_OF_SPEECH = {"ADJ": "a", "NOUN": "n", "VERB": "v", "ADV": "r"}

_SYNSET_RELATIONS = ("similar_tos", "also_sees", "hypernyms", "verb_groups")
_LEMMA_RELATIONS = ("antonyms", "derivationally_related_forms", "pertainyms")
_TOKEN = re.compile(r"[a-z]+(?:-[a-z]+)*|[;,()]")


class Synset(NamedTuple):
    name: str  # "good.a.01"
    lemmas: list[str]
    definition: list[str]  # tokens, with the punctuation that separates clauses
    examples: list[str]  # likewise
    links: list[tuple[str, int]]  # a relation, and its target synset


class WordNet(NamedTuple):
    synsets: list[Synset]
    senses: dict[WordKey, list[tuple[int, int]]]  # synset and its count in SemCor, the commonest first
    gloss_words: dict[str, WordKey]  # each gloss token's most frequent word; no stop words


def load_nltk_corpus(name: str) -> Any:
    """Load an NLTK corpus, or raise `InputError` with download instructions."""
    import nltk.corpus

    reader = getattr(nltk.corpus, name)
    try:
        reader.ensure_loaded()
    except (LookupError, PermissionError) as error:
        raise InputError(
            f"NLTK cannot read its corpus {name!r}. Run `python -m nltk.downloader {name}`, or set NLTK_DATA "
            "to its directory. NLTK refuses files that are hard links or that others can write to, "
            "as conda's are: use a plain copy."
        ) from error
    return reader


def read_wordnet() -> WordNet:
    """Read the synsets, senses and gloss words. Raise `InputError` if NLTK cannot read WordNet."""
    from spacy.lang.en.stop_words import STOP_WORDS

    reader = load_nltk_corpus("wordnet")
    synset_ids = {synset: synset_id for synset_id, synset in enumerate(sorted(reader.all_synsets()))}
    synsets = [_convert_synset(synset, synset_ids) for synset in synset_ids]
    senses = _read_senses(reader, synset_ids)
    gloss_words = {}
    for token in {token for synset in synsets for token in synset.definition + synset.examples} - STOP_WORDS:
        words = [
            (lemma, pos) for pos in PARTS_OF_SPEECH if (lemma := lemmatize_form(token, pos), pos) in senses
        ]
        if words:
            gloss_words[token] = select_most_frequent(words, senses)
    return WordNet(synsets, senses, gloss_words)


def lemmatize_form(form: str, pos: str) -> str:
    """Return WordNet's base form of `form` as a `pos`, or `form` if it has none."""
    return load_nltk_corpus("wordnet").morphy(form, PARTS_OF_SPEECH[pos]) or form


def list_candidate_words(form: str, senses: dict[WordKey, list[tuple[int, int]]]) -> list[WordKey]:
    """List the possible words of `form`. One that WordNet lacks, like "glitchy", may be an adjective."""
    words = [(lemma, pos) for pos in ("NOUN", "VERB") if (lemma := lemmatize_form(form, pos), pos) in senses]
    words += [(form, pos) for pos in ("ADJ", "ADV") if (form, pos) in senses]
    is_listed = any(lemma == form for lemma, _ in words)
    return words if is_listed or (words and form.endswith("s")) else [*words, (form, "ADJ")]


def select_most_frequent(words: list[WordKey], senses: dict[WordKey, list[tuple[int, int]]]) -> WordKey:
    """Return the word with the highest SemCor count; ties go to the one with most senses."""
    return max(words, key=lambda word: sum(count + 0.1 for _, count in senses.get(word, ())))


def compute_sense_priors(senses: list[tuple[int, int]]) -> list[float]:
    """Return each sense's prior: SemCor's count, smoothed by rank since most counts are 0."""
    weights = [count + 2 / rank for rank, (_, count) in enumerate(senses, 1)]
    return [weight / sum(weights) for weight in weights]


def _convert_synset(synset: Any, synset_ids: dict[Any, int]) -> Synset:
    links = {(name, synset_ids[other]) for name in _SYNSET_RELATIONS for other in getattr(synset, name)()}
    for lemma in synset.lemmas():
        links |= {
            (name, synset_ids[other.synset()])
            for name in _LEMMA_RELATIONS
            for other in getattr(lemma, name)()
        }
    return Synset(
        synset.name(),
        [name.lower() for name in synset.lemma_names()],
        _TOKEN.findall(synset.definition().lower()),
        _TOKEN.findall(";".join(synset.examples()).lower()),
        sorted(links),
    )


def _read_senses(reader: Any, synset_ids: dict[Any, int]) -> dict[WordKey, list[tuple[int, int]]]:
    # Read once: Lemma.count() searches this file again for every sense.
    with reader.open("cntlist.rev") as lines:
        counts = {key: int(count) for key, _, count in map(str.split, lines)}
    return {
        (name, pos): list(
            {
                synset_ids[lemma.synset()]: counts.get(lemma.key(), 0) for lemma in reader.lemmas(name, tag)
            }.items()
        )
        for pos, tag in PARTS_OF_SPEECH.items()
        for name in reader.all_lemma_names(tag)
        if "_" not in name
    }
