"""Find a review's candidate opinion words and look up their polarity in the lexicon."""

from collections.abc import Sequence
from typing import NamedTuple

from opinionflow.mining.cleaning.stop_words import STOP_WORDS, is_content_word
from opinionflow.mining.lexicon import Lexicon
from opinionflow.mining.modifiers import DEGREE_FACTORS, is_modifier
from opinionflow.mining.rules.dependency_graph import DependencyGraph
from opinionflow.mining.rules.spelling import is_common_word
from opinionflow.mining.word_sets import parse_word_set

_OPEN_CLASSES = parse_word_set("ADJ VERB NOUN ADV PROPN INTJ")
_ADJECTIVE_LABELS = parse_word_set("amod acomp oprd")
_CLAUSE_LABELS = parse_word_set("ROOT ccomp advcl rcmod parataxis")
_IRREGULAR_LEMMAS = {"well": "good", "better": "good", "best": "good", "worse": "bad", "worst": "bad"}


class OpinionCandidate(NamedTuple):
    """A word that may express an opinion, before the rules find its features."""

    token: int
    first_token: int  # equal to `token`, except for the adverb of a phrase such as "well kept"
    lemma: str
    pos: str  # by syntactic function: "broken" is ADJ in "a broken lamp"
    polarity: float


def find_opinions(
    graph: DependencyGraph, lexicon: Lexicon, contexts: Sequence[Sequence[str]]
) -> dict[int, OpinionCandidate]:
    """Find the words of `lexicon`, and neutral words that their context may make polar: "too salty".

    Args:
        graph: The review's dependency graph.
        lexicon: The source of polarities.
        contexts: The lemmas of each sentence, for word sense disambiguation.

    Returns:
        The candidates by token, in text order.
    """
    opinions: dict[int, OpinionCandidate] = {}
    senses, lemmas, words, children = lexicon.senses, graph.lemmas, graph.words, graph.children
    for token, pos in enumerate(graph.pos):
        if pos not in _OPEN_CLASSES or (lemma := lemmas[token]) in STOP_WORDS:
            continue
        if pos == "ADJ":
            lemma = _IRREGULAR_LEMMAS.get(lemma, lemma)
        elif (form := words[token].lower(), "ADJ") in senses and _is_adjectival(graph, token):
            lemma, pos = _IRREGULAR_LEMMAS.get(form, form), "ADJ"
        elif (lemma, pos) not in senses and (
            pos != "VERB" or ("neg" not in children[token] and lemma != "need")
        ):
            continue
        if is_content_word(lemma) and _is_in_opinion_position(graph, token, pos):
            polarity = lexicon.polarity(lemma, pos, contexts[graph.sentences[token]])
            polarity = polarity or _get_hyphenated_polarity(lemma, lexicon)
            opinions[token] = OpinionCandidate(token, token, lemma, pos, polarity)
    for adverb in [opinion for opinion in opinions.values() if opinion.pos == "ADV" and opinion.polarity]:
        _merge_adverb(graph, adverb, opinions)
    return dict(sorted(opinions.items()))


def _is_adjectival(graph: DependencyGraph, token: int) -> bool:
    """Return whether `token`, a participle or a mistagged word, functions as an adjective."""
    label, children = graph.labels[token], graph.children[token]
    pos, form = graph.pos[token], graph.words[token]
    follows_adjective = token in graph.conjuncts and graph.pos[graph.conjuncts[token][0]] == "ADJ"
    if pos == "VERB":
        if graph.tags[token] not in ("VBN", "VBG") or "dobj" in children:
            return label in ("amod", "acomp")
        follows_be = ("aux" if graph.tags[token] == "VBG" else "auxpass") in children
        return label in _ADJECTIVE_LABELS or follows_adjective or follows_be
    if "cop" in children and form.lower() in _IRREGULAR_LEMMAS:
        return True  # "is the Best"
    if pos == "PROPN" and form.istitle():  # "Superb hotel", but not "the Grand Hotel"
        return (
            label in ("amod", "nn") and not graph.get_lemma_at(token, -1).isalnum() and is_common_word(form)
        )
    return label in _ADJECTIVE_LABELS or ((follows_adjective or "cop" in children) and "det" not in children)


def _is_in_opinion_position(graph: DependencyGraph, token: int, pos: str) -> bool:
    """Return whether `token` has a syntactic position in which a word of class `pos` is an opinion."""
    label, head, children = graph.labels[token], graph.heads[token], graph.children[token]
    if pos == "ADJ":
        is_degree = graph.lemmas[token] in DEGREE_FACTORS and graph.pos[token + 1 : token + 2] == ["ADJ"]
        is_measure = "npadvmod" in children and "nummod" in graph.children[children["npadvmod"][0]]
        return not is_degree and not is_measure  # "super clean", "ten years old"
    if pos == "VERB":  # not "a place to enjoy"
        return label in _CLAUSE_LABELS or (label == "xcomp" and graph.tags[token] == "VBG")
    if pos == "NOUN":  # not "the smell was lovely" or "blood sausage"
        return label != "nn" and (label != "nsubj" or "prep_with" in children or graph.pos[head] == "NOUN")
    return _is_manner_adverb(graph, token)


def _is_manner_adverb(graph: DependencyGraph, adverb: int) -> bool:
    """Return whether `adverb` expresses manner ("works well", "nicely kept"), not degree or attitude."""
    lemma, head = graph.lemmas[adverb], graph.heads[adverb]
    if is_modifier(lemma) and lemma not in DEGREE_FACTORS:
        return False
    if head == adverb + 1:
        return _is_participle(graph, head) or (graph.pos[head] == "ADJ" and lemma not in DEGREE_FACTORS)
    # The tagger mistags the verb of "Works well." as a noun.
    has_verb_head = graph.pos[head] == "VERB" or (graph.pos[head], graph.labels[head]) == ("NOUN", "ROOT")
    return head < adverb and has_verb_head and graph.get_lemma_at(adverb, -1) != "as"


def _is_participle(graph: DependencyGraph, token: int) -> bool:
    return graph.tags[token] in ("VBN", "VBG") or graph.words[token].endswith("ed")


def _merge_adverb(
    graph: DependencyGraph, adverb: OpinionCandidate, opinions: dict[int, OpinionCandidate]
) -> None:
    """Merge `adverb` and its head into one entry of `opinions`, in place."""
    head = graph.heads[adverb.token]
    head_opinion = opinions.get(head)
    head_polarity = head_opinion.polarity if head_opinion else 0.0
    if head < adverb.token:  # the opinion is the adverb in "works badly", and the verb in "breaks easily"
        if head_opinion and head_opinion.pos == "VERB":
            del opinions[adverb.token if head_polarity < 0 < adverb.polarity else head]
        return
    del opinions[adverb.token]
    if head_polarity < 0:  # "badly stained", "easily broken"
        return
    if _is_participle(graph, head):
        phrase = f"{graph.words[adverb.token]} {graph.words[head]}".lower()
        opinions[head] = OpinionCandidate(head, adverb.token, phrase, "ADJ", adverb.polarity)
    elif head_opinion and (not head_polarity or adverb.polarity < 0):  # "uncomfortably warm"
        opinions[head] = head_opinion._replace(polarity=adverb.polarity)


def _get_hyphenated_polarity(lemma: str, lexicon: Lexicon) -> float:
    """Derive the polarity of "over-priced" or "well-kept" from its parts. Return 0 without a hyphen."""
    prefix, hyphen, stem = lemma.partition("-")
    if not hyphen:
        return 0.0
    if polarity := lexicon.polarity(prefix + stem, "ADJ"):
        return polarity
    if prefix == "non":
        return -lexicon.polarity(stem, "ADJ")
    return lexicon.polarity(prefix, "ADV") or lexicon.polarity(stem, "ADJ")
