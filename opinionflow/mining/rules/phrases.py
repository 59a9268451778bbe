"""Resolve tokens to subjects, feature nouns and compounds."""

from collections.abc import Iterable, Mapping, Sequence

from opinionflow.mining.cleaning.stop_words import LIGHT_NOUNS, is_content_word
from opinionflow.mining.rules.dependency_graph import DependencyGraph
from opinionflow.mining.rules.opinions import OpinionCandidate
from opinionflow.mining.word_sets import parse_word_set

LIGHT_VERBS = parse_word_set("be do get go come become seem make have keep stay remain turn say know")
_PARTITIVES = parse_word_set(
    """one all most some many none each both any much
    lot plenty kind sort type couple bit piece pair rest"""
)
_RELATIVE_PRONOUNS = parse_word_set("that which who")
_REVIEWER_LEMMAS = parse_word_set(
    """i we you wife husband partner girlfriend boyfriend friend family son daughter kid child mother mom mum
    father dad parent sister brother"""
)
_MAX_COMPOUND_MODIFIERS = 3


def find_subjects(graph: DependencyGraph, predicate: int) -> Sequence[int]:
    """Return the subjects of `predicate`, even implicit ones: "rooms seem to be new", "a bed that sags"."""
    subjects = graph.get_children(predicate, "nsubj")
    if not subjects and graph.labels[predicate] == "xcomp" and graph.pos[graph.heads[predicate]] == "VERB":
        predicate = graph.heads[predicate]
        subjects = graph.get_children(predicate, "dobj") or graph.get_children(predicate, "nsubj")
    if subjects and graph.labels[predicate] == "rcmod" and graph.lemmas[subjects[0]] in _RELATIVE_PRONOUNS:
        return [graph.heads[predicate]]
    if len(subjects) > 1:  # "but" joins clauses, even if parsed otherwise: "great view but the bed was hard"
        return [subject for subject in subjects if "conj_but" not in graph.children[subject]]
    return subjects


def is_reviewer(graph: DependencyGraph, token: int) -> bool:
    """Return whether `token` refers to the author or a companion: an opinion holder, never a feature."""
    return graph.lemmas[token] in _REVIEWER_LEMMAS


def resolve_features(
    graph: DependencyGraph, tokens: Iterable[int], antecedents: Mapping[int, int]
) -> list[int]:
    """Return the feature nouns that `tokens` refer to: "rooms" for the "all" of "all of the rooms"."""
    nouns = []
    for token in tokens:
        complements = graph.get_children(token, "prep_of") if graph.lemmas[token] in _PARTITIVES else ()
        # The parser labels "lobby" as a modifier in "the lobby and sitting area".
        conjuncts = [child for child in graph.get_children(token, "nmod") if "cc" in graph.children[child]]
        for candidate in complements or (*conjuncts, token):
            noun = antecedents.get(candidate, candidate)
            lemma = graph.lemmas[noun]
            if graph.pos[noun] not in ("NOUN", "PROPN") or lemma in _REVIEWER_LEMMAS or noun in nouns:
                continue
            if is_content_word(lemma) and (lemma not in LIGHT_NOUNS or "nn" in graph.children[noun]):
                nouns.append(noun)
    return nouns


def expand_compound(
    graph: DependencyGraph, noun: int, opinions: Mapping[int, OpinionCandidate]
) -> tuple[str, int, int]:
    """Return the lemmas, start and end of the compound that `noun` heads: "front desk" for "desk".

    The compound excludes any word of `opinions` that has a polarity.
    """
    first_token = noun
    for token in range(noun - 1, max(noun - 1 - _MAX_COMPOUND_MODIFIERS, -1), -1):
        is_in_compound = graph.labels[token] == "nn" and first_token <= graph.heads[token] <= noun
        is_opinion = token in opinions and opinions[token].polarity
        if not is_in_compound or is_opinion or not is_content_word(graph.lemmas[token]):
            break
        first_token = token
    return " ".join(graph.lemmas[first_token : noun + 1]), graph.starts[first_token], graph.get_span(noun)[1]
