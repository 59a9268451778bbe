"""Find an opinion's adverbs and negations, and detect irrealis contexts, in which it is not asserted."""

from opinionflow.mining.modifiers import NEGATIONS, is_modifier
from opinionflow.mining.rules.dependency_graph import DependencyGraph
from opinionflow.mining.rules.negation import find_negations, find_scope_path
from opinionflow.mining.rules.opinions import OpinionCandidate
from opinionflow.mining.word_sets import parse_word_set

_WINDOW_TOKENS = 4
_IRREALIS_VERBS = parse_word_set("hope expect want need suppose request ask promise prefer wonder assume")
# Verbs that are irrealis only with this edge: "looking for a quiet room", "used to be good".
_IRREALIS_LABEL_BY_VERB = {"look": "prep_for", "use": "xcomp"}
_CONDITIONAL_MARKERS = parse_word_set("if unless whether")
_IRREALIS_MODALS = parse_word_set("would could should might may 'd")
_NON_DEGREE_ADVERBS = parse_word_set("only actually finally unfortunately fortunately luckily")


def find_modifiers(graph: DependencyGraph, opinion: OpinionCandidate) -> list[str] | None:
    """Return the negations and adverbs of `opinion`, outermost first, or None if it is not asserted."""
    token = opinion.token
    path = find_scope_path(graph, token)
    clause = graph.find_first_conjunct(path[-1])
    if _is_condition_or_question(graph, clause):
        return None
    negations = find_negations(graph, opinion.first_token, path)
    words = [word for _, word in sorted((_find_adverbs(graph, opinion) | negations).items())]
    has_negation = any(lemma != "less" for lemma in negations.values())
    verbs = _collect_verb_group(graph, path)
    matrix_verb = graph.lemmas[graph.heads[clause]] if graph.labels[clause] == "ccomp" else None

    if has_negation and _is_negated_comparative(graph, opinion, words, verbs):
        return [word for word in words if word == "less" or not (word in NEGATIONS or word == "more")]
    is_modal_comparative = ("could" in verbs or "should" in verbs) and _is_comparative(graph, opinion, words)
    if not has_negation and (is_modal_comparative or matrix_verb == "wish"):
        return ["not", *(word for word in words if word != "more")]  # "could be cleaner" implies "not clean"
    if graph.tags[token] == "JJR" and graph.labels[token] == "amod" and not has_negation:
        return None  # "a bigger room" refers to another room
    if matrix_verb in _IRREALIS_VERBS or _has_irrealis_ancestor(graph, path):
        return None
    if verbs & _IRREALIS_MODALS and verbs & {"be", "have"} and not has_negation and opinion.pos != "VERB":
        return None  # "a kettle would be nice", unlike "I would recommend it"
    return words


def _find_adverbs(graph: DependencyGraph, opinion: OpinionCandidate) -> dict[int, str]:
    """Return the lower-case adverbs of `opinion` by token, excluding negations."""
    first_token, adverbs = opinion.first_token, {}
    children = graph.children[first_token]
    for adverb in (*children.get("advmod", ()), *children.get("npadvmod", ())):
        form = graph.words[adverb].lower()
        precedes_opinion = 0 < first_token - adverb <= _WINDOW_TOKENS
        if is_modifier(form):
            if form not in NEGATIONS and (precedes_opinion or (opinion.pos == "VERB" and form != "too")):
                adverbs[adverb] = form
        elif adverb == first_token - 1 and form.endswith("ly") and form not in _NON_DEGREE_ADVERBS:
            adverbs[adverb] = form
    # The parser often attaches a degree adverb to an adjacent word: "a very clean room", "much too small".
    for distance in range(1, _WINDOW_TOKENS if opinion.pos != "NOUN" else 0):
        lemma = graph.get_lemma_at(first_token, -distance)
        if not is_modifier(lemma) or lemma in NEGATIONS:
            break
        adverbs[first_token - distance] = graph.words[first_token - distance].lower()
    return adverbs


def _collect_verb_group(graph: DependencyGraph, path: list[int]) -> set[str]:
    """Return the lemmas of each node of `path` that has an auxiliary, and of its auxiliaries and copula."""
    verbs = set()
    for node in path:
        children = graph.children[graph.find_first_conjunct(node)]
        if "aux" in children:
            verbs |= {graph.lemmas[verb] for verb in (node, *children["aux"], *children.get("cop", ()))}
    return verbs


def _is_comparative(graph: DependencyGraph, opinion: OpinionCandidate, words: list[str]) -> bool:
    if "more" in words or "less" in words or opinion.lemma in ("improve", "improved"):
        return True
    return any(
        graph.tags[token] in ("JJR", "RBR") or graph.get_lemma_at(token, -1) == "more"
        for token in (opinion.first_token, graph.find_first_conjunct(opinion.token))
    )


def _is_negated_comparative(
    graph: DependencyGraph, opinion: OpinionCandidate, words: list[str], verbs: set[str]
) -> bool:
    """Return whether the negation affirms `opinion`: "could not be better", "never seen such filth"."""
    token = opinion.token
    if "never" in words and opinion.pos != "VERB":
        preceding_lemmas = (graph.get_lemma_at(token, -distance) for distance in range(1, _WINDOW_TOKENS))
        has_such = any(lemma in ("such", "so") for lemma in preceding_lemmas)
        return has_such or _is_comparative(graph, opinion, words)
    if "can" not in verbs and "could" not in verbs:
        return False
    # "can't praise it enough"
    has_enough = any(
        graph.get_lemma_at(token, offset) == "enough" for offset in range(-1, 2 * _WINDOW_TOKENS)
    )
    return has_enough or _is_comparative(graph, opinion, words)


def _has_irrealis_ancestor(graph: DependencyGraph, path: list[int]) -> bool:
    for verb in path[1:]:
        lemma = graph.lemmas[verb]
        if lemma in _IRREALIS_VERBS or _IRREALIS_LABEL_BY_VERB.get(lemma) in graph.children[verb]:
            return True
    return False


def _is_condition_or_question(graph: DependencyGraph, clause: int) -> bool:
    children = graph.children[clause]
    if "mark" in children and graph.lemmas[children["mark"][-1]] in _CONDITIONAL_MARKERS:
        return True
    return "question" in children and "nsubj" in children
