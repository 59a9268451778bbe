"""The nouns and compounds that the tables cover."""

from collections import Counter, defaultdict
from typing import NamedTuple

from nltk.corpus import wordnet

from opinionflow.mining.cleaning.stop_words import is_content_word
from opinionflow.mining.mapping.normalize import normalize_term

_MIN_SUBJECTS = 4  # occurrences that a term outside WordNet needs in "the ... was"
_MIN_DETERMINED = 3  # occurrences after a determiner that a word outside WordNet needs
_MIN_COUNT = 15  # or total occurrences


class VocabularyEntry(NamedTuple):
    lemma: str
    forms: tuple[str, ...]
    display_form: str  # the lemma, or the plural of a word such as "jeans"


def select_terms(
    counts: Counter[str], determined: Counter[str], subjects: Counter[str]
) -> list[VocabularyEntry]:
    """Select WordNet's used common nouns and other frequent review terms, sorted by key."""
    nouns: Counter[str] = Counter()  # with their counts in WordNet's own tagged text
    for synset in wordnet.all_synsets("n"):
        if not synset.instance_hypernyms():
            for sense in synset.lemmas():
                name = sense.name().replace("_", " ")
                if name.islower() or name.isupper() or counts[name.lower()] > 100:
                    nouns[name.lower()] += 0 if counts[name] or " " in name else sense.count()

    def is_used(form: str) -> bool:
        if " " in form:
            return subjects[form] >= _MIN_SUBJECTS or (form in nouns and determined[form] >= 2)
        if form in nouns:
            return counts[form] + nouns[form] > 0
        common = determined[form] >= _MIN_DETERMINED or counts[form] >= _MIN_COUNT
        return subjects[form] >= _MIN_SUBJECTS or (common and not wordnet.morphy(form))

    def count_uses(form: str) -> int:
        return determined[form] if " " in form else counts[form]

    lemmas: dict[str, set[str]] = defaultdict(set)  # by key
    forms: dict[str, set[str]] = defaultdict(set)
    for form in {*nouns, *counts, *determined}:
        if is_used(form) and all(map(is_content_word, form.split())):
            lemma = _singularize_form(form, nouns, counts)
            lemmas[normalize_term(lemma)].add(lemma)
            forms[normalize_term(lemma)].update((form, lemma))
    for form in {*counts, *subjects}:
        if (
            form.endswith(("s", "men", "feet"))
            and (term_key := normalize_term(_singularize_form(form, nouns, counts))) in forms
        ):
            forms[term_key].add(form)

    terms = []
    for term_key in sorted(lemmas):
        lemma = max(sorted(lemmas[term_key]), key=lambda lemma: (lemma in nouns, count_uses(lemma)))
        most_frequent = max(sorted(forms[term_key]), key=count_uses)
        display_form = most_frequent if count_uses(most_frequent) > 4 * count_uses(lemma) else lemma
        terms.append(VocabularyEntry(lemma, tuple(sorted(forms[term_key])), display_form))
    return terms


def _singularize_form(form: str, nouns: Counter[str], counts: Counter[str]) -> str:
    prefix, space, word = form.rpartition(" ")
    if word.endswith("ss") or (len(word) < 4 and word in nouns):
        return form
    # `morphy` alone would keep "rooms", which WordNet lists as a noun of its own.
    choices = [base for base in wordnet._morphy(word, "n") if base != word]
    if (
        not choices
        and word not in nouns
        and len(word) > 4
        and word.endswith("s")
        and counts[word[:-1]] * 20 > counts[word]
    ):
        choices = [word[:-1]]
    return prefix + space + max(choices, key=counts.__getitem__, default=word)
