"""Resolve the pronouns "it", "they" and "them" to their antecedent nouns."""

from opinionflow.mining.cleaning.stop_words import is_content_word
from opinionflow.mining.rules.dependency_graph import DependencyGraph

_PRONOUN_IS_PLURAL = {"it": False, "they": True, "them": True}
_DEMONSTRATIVE_IS_PLURAL = {"this": False, "these": True}
_COLLECTIVE_NOUNS = frozenset({"staff", "team", "crew", "management", "personnel"})
_MAX_DISTANCE_TOKENS = 40
# An antecedent is most often a subject, then an object (centering theory; Grosz et al. 1995).
_PROMINENCE_BY_LABEL = {"nsubj": 4, "ROOT": 3, "attr": 3, "dobj": 3}
_PROMINENCE_BY_LABEL |= dict.fromkeys(("prep_at", "prep_in", "prep_with", "prep_for"), 1)
_MAX_PREVIOUS_SENTENCE_CANDIDATES = 2


def resolve_pronouns(graph: DependencyGraph) -> dict[int, int]:
    """Map each pronoun to its antecedent in the same or the previous sentence. Omit ambiguous pronouns."""
    antecedents: dict[int, int] = {}
    for token in [token for token, tag in enumerate(graph.tags) if tag == "PRP"]:
        is_plural = _PRONOUN_IS_PLURAL.get(graph.words[token].lower())
        if is_plural is not None and not _is_pleonastic(graph, token):
            noun = _find_antecedent(graph, token, is_plural, antecedents)
            if noun is not None:
                antecedents[token] = noun
    return antecedents


def _is_pleonastic(graph: DependencyGraph, pronoun: int) -> bool:
    """Return whether `pronoun` is a dummy subject: "it was hard to sleep", "it is a shame that"."""
    siblings = graph.children[graph.heads[pronoun]]
    clauses = (*siblings.get("xcomp", ()), *siblings.get("ccomp", ()))
    is_copula_subject = graph.labels[pronoun] == "nsubj" and "cop" in siblings
    return is_copula_subject and any(clause > pronoun for clause in clauses)


def _find_antecedent(
    graph: DependencyGraph, pronoun: int, is_plural: bool, antecedents: dict[int, int]
) -> int | None:
    """Return the most prominent noun that agrees in number, from the nearest sentence that has one."""
    sentences, labels = graph.sentences, graph.labels
    candidates: list[tuple[int, int]] = []
    for token in range(pronoun - 1, max(pronoun - _MAX_DISTANCE_TOKENS, -1), -1):
        if sentences[token] < (sentences[candidates[0][1]] if candidates else sentences[pronoun] - 1):
            break
        if labels[token] not in _PROMINENCE_BY_LABEL or graph.heads[token] == graph.heads[pronoun] != token:
            continue
        form = graph.words[token].lower()
        is_agreeing_pronoun = _PRONOUN_IS_PLURAL.get(form, _DEMONSTRATIVE_IS_PLURAL.get(form)) == is_plural
        if is_agreeing_pronoun and not _is_pleonastic(graph, token):
            # An earlier pronoun has the same referent, which is often the unnamed product.
            noun = antecedents.get(token)
            return noun if noun is not None and sentences[noun] >= sentences[pronoun] - 1 else None
        if _is_agreeing_noun(graph, token, is_plural):
            candidates.append((_compute_prominence(graph, token), token))
    prominence, noun = max(candidates, default=(0, pronoun))
    is_ambiguous = (
        sentences[noun] < sentences[pronoun] and len(candidates) > _MAX_PREVIOUS_SENTENCE_CANDIDATES
    )
    return noun if prominence and not is_ambiguous else None


def _is_agreeing_noun(graph: DependencyGraph, token: int, is_plural: bool) -> bool:
    if graph.pos[token] not in ("NOUN", "PROPN") or not is_content_word(graph.lemmas[token]):
        return False
    return (graph.tags[token].endswith("S") or graph.lemmas[token] in _COLLECTIVE_NOUNS) == is_plural


def _compute_prominence(graph: DependencyGraph, noun: int) -> int:
    """Score `noun` as an antecedent. A score of 0 excludes it."""
    label, head = graph.labels[noun], graph.heads[noun]
    determiners = {
        graph.lemmas[child] for edge in ("det", "poss") for child in graph.get_children(noun, edge)
    }
    if determiners & _DEMONSTRATIVE_IS_PLURAL.keys():
        return 6  # "I bought this camera from a shop, it's compact"
    in_main_clause = graph.labels[head] in ("ROOT", "ccomp")
    if not in_main_clause or determiners & {"my", "no", "your"} or "cop" in graph.children[noun]:
        return 0
    if label == "dobj" and graph.lemmas[head] == "have" and determiners & {"a", "an"}:
        return 5  # "The hotel has a gym. It is tiny."
    return _PROMINENCE_BY_LABEL[label]
