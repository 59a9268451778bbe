"""Find the negations whose scope includes an opinion word."""

from itertools import pairwise

from opinionflow.mining.modifiers import NEGATIONS
from opinionflow.mining.rules.dependency_graph import DependencyGraph
from opinionflow.mining.word_sets import parse_word_set

_MAX_SCOPE_EDGES = 4
# A head's negation and mood propagate through these edges: "did not have a good view".
_TRANSPARENT_LABELS = parse_word_set("amod nn dobj attr acomp xcomp oprd advmod prep_of")
# These edges propagate only from the listed heads: "I don't think it is clean", but not "I didn't know".
_TRANSPARENT_HEADS_BY_LABEL = {
    "ccomp": parse_word_set("think say believe find call consider feel make keep get"),
    "prep_for": parse_word_set("ask hope look wish"),
    "prep_in": parse_word_set("be stay"),
    "rcmod": parse_word_set("nothing"),
}
_DEFINITE_DETERMINERS = parse_word_set("the this that these those")
_NEGATION_LABELS = parse_word_set("neg det advmod preconj amod")
_NEGATING_HEADS = NEGATIONS | parse_word_set("lack absence fail stop quit cease refuse prevent")
_NEGATING_BIGRAMS = frozenset({("far", "from"), ("anything", "but"), ("less", "than"), ("not", "a")})


def find_scope_path(graph: DependencyGraph, token: int) -> list[int]:
    """Return `token`, followed by the ancestors whose negation and mood it inherits."""
    path = [node := token]
    while len(path) <= _MAX_SCOPE_EDGES:
        head, label = graph.heads[node], graph.labels[node]
        has_transparent_head = head < node and graph.lemmas[head] in _TRANSPARENT_HEADS_BY_LABEL.get(
            label, ()
        )
        if label not in _TRANSPARENT_LABELS and not has_transparent_head:
            break
        if label == "amod" and head < node and graph.pos[head] == "NOUN":
            break  # "not a bad hotel, clean and quiet"
        if _is_definite(graph, node) and graph.tags[token] != "JJS":
            break  # "I didn't like the small room" presupposes that the room is small
        path.append(node := head)
    return path


def find_negations(graph: DependencyGraph, first_token: int, path: list[int]) -> dict[int, str]:
    """Return the negations, by token, of the opinion that starts at `first_token` and has scope `path`."""
    negations: dict[int, str] = {}
    for node in path:
        direct_negations = _find_direct_negations(graph, node)
        if not direct_negations and node in graph.conjuncts and graph.conjuncts[node][1] in ("or", "nor"):
            # "not clean or quiet"
            direct_negations = _find_direct_negations(graph, graph.find_first_conjunct(node))
        negations |= direct_negations
    for node, head in pairwise(path):
        if graph.lemmas[head] in _NEGATING_HEADS and graph.labels[node] not in ("advmod", "acomp"):
            negations[head] = "not"  # "lack of charm", "stopped working", "nothing special"
    # A negation directly before the opinion applies, whichever head the parser attached it to.
    previous_lemma = graph.get_lemma_at(first_token, -1)
    if previous_lemma in ("not", "never", "non"):
        negations[first_token - 1] = previous_lemma
    elif (graph.get_lemma_at(first_token, -2), previous_lemma) in _NEGATING_BIGRAMS:
        negations[first_token - 2] = "not"
    # A negation after the opinion does not apply: "a good no frills hotel".
    return {token: lemma for token, lemma in negations.items() if token < path[0]}


def _is_definite(graph: DependencyGraph, noun: int) -> bool:
    children = graph.children[noun]
    if "poss" in children:
        return True
    return "det" in children and graph.lemmas[children["det"][-1]] in _DEFINITE_DETERMINERS


def _find_direct_negations(graph: DependencyGraph, node: int) -> dict[int, str]:
    """Return the negations, by token, that are attached to `node` itself."""
    lemmas = graph.lemmas
    negations = {}
    for label, children in graph.children[node].items():
        if label in _NEGATION_LABELS:
            for child in children:
                if lemmas[child] in NEGATIONS and not _is_idiomatic_negation(graph, child):
                    negations[child] = lemmas[child]
        elif label == "nsubj" and _is_negative_subject(graph, children[0]):
            negations[children[0]] = "not"
    if graph.labels[node] == "prep_without":
        negations[-1] = "without"  # -1 sorts outermost; collapsing removed the preposition's edge
    return negations


def _is_idiomatic_negation(graph: DependencyGraph, token: int) -> bool:
    """Return whether `token` is part of an idiom with no wider scope: "not only", "at least", "non"."""
    previous_lemma, next_lemma = graph.get_lemma_at(token, -1), graph.get_lemma_at(token, 1)
    return next_lemma in ("only", "just", "than") or previous_lemma == "at" or graph.lemmas[token] == "non"


def _is_negative_subject(graph: DependencyGraph, subject: int) -> bool:
    """Return whether `subject` negates its clause: "none of the lamps", "neither the bed nor the bath"."""
    children = graph.children[subject]
    tokens = (subject, *children.get("det", ()), *children.get("preconj", ()))
    return not NEGATIONS.isdisjoint([graph.lemmas[token] for token in tokens])
