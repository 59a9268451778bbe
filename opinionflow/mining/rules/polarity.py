"""Compute an opinion word's polarity in its context, before negations and adverbs are applied."""

from collections.abc import Mapping

from opinionflow.mining.modifiers import EXCESS_ADVERBS
from opinionflow.mining.rules.amounts import LARGE_AMOUNT_ADJECTIVES, SMALL_AMOUNT_ADJECTIVES, get_amount_sign
from opinionflow.mining.rules.dependency_graph import DependencyGraph
from opinionflow.mining.rules.opinions import OpinionCandidate
from opinionflow.mining.rules.phrases import LIGHT_VERBS, is_reviewer
from opinionflow.mining.word_sets import parse_word_set

# The only opinions that produce a triplet with polarity 0.
NEUTRAL_OPINIONS = parse_word_set("ok okay alright average so-so")
_POSITIVE_WHEN_NEGATED = parse_word_set("beat beaten fault")

_SIZE_ADJECTIVES = parse_word_set("big large huge enormous massive small tiny")
_AMOUNT_ADJECTIVES = LARGE_AMOUNT_ADJECTIVES | SMALL_AMOUNT_ADJECTIVES

_INFERRED_STRENGTH = 0.4  # for a word whose sign comes from its context instead of the lexicon
_MIN_STRONG_POLARITY = 0.5
_PROVISION_VERBS = parse_word_set("have offer provide serve get give")
_COMPLEMENT_LABELS = parse_word_set("dobj xcomp ccomp acomp prt prep_with prep_to prep_around prep_about")
_NON_SUBJECT_LABEL_PREFIXES = ("prep_", "dobj", "poss")


def is_always_neutral(graph: DependencyGraph, opinion: OpinionCandidate) -> bool:
    """Return whether no rule can give `opinion` a polarity: a fast path for words such as "double"."""
    token, lemma = opinion.token, opinion.lemma
    if opinion.polarity or opinion.pos == "VERB" or lemma in NEUTRAL_OPINIONS or lemma in _AMOUNT_ADJECTIVES:
        return False
    return (
        not graph.children[token]
        and token not in graph.conjuncts
        and graph.get_lemma_at(token, -1) not in EXCESS_ADVERBS
    )


def compute_base_polarity(
    graph: DependencyGraph,
    opinion: OpinionCandidate,
    feature: int | None,
    opinions: Mapping[int, OpinionCandidate],
) -> float:
    """Return the polarity of `opinion` for `feature`. `opinions` holds all of the review's, by token."""
    if opinion.lemma in NEUTRAL_OPINIONS or opinion.lemma in _POSITIVE_WHEN_NEGATED:
        return 0.0
    if opinion.lemma == "need":
        is_complaint = opinion.pos == "VERB" and _has_action_complement(graph, opinion.token)
        return -_INFERRED_STRENGTH if is_complaint else 0.0
    if opinion.pos != "ADJ":
        return opinion.polarity
    if opinion.lemma in _AMOUNT_ADJECTIVES:
        return _compute_amount_polarity(graph, opinion, feature, opinions)
    return opinion.polarity or _infer_polarity_from_conjuncts(graph, opinion.token, opinions)


def get_latent_polarity(graph: DependencyGraph, opinion: OpinionCandidate) -> float:
    """Return the base polarity that a neutral word has under negation: "won't lock", "can't be beaten"."""
    if opinion.lemma in _POSITIVE_WHEN_NEGATED:
        return -1.0
    if opinion.lemma in NEUTRAL_OPINIONS or _is_operation_verb(graph, opinion.token):
        return _INFERRED_STRENGTH
    return 0.0


def is_restrictive(graph: DependencyGraph, noun: int, polarity: float) -> bool:
    """Return whether an adjective of weak `polarity` only identifies `noun`: "we took the small lift"."""
    label, head = graph.labels[noun], graph.heads[noun]
    if abs(polarity) >= _MIN_STRONG_POLARITY:
        return False
    if "poss" in graph.children[noun]:  # "my old phone"
        return True
    is_provided = label in ("prep_with", "prep_at") or (
        label == "dobj" and graph.lemmas[head] in _PROVISION_VERBS
    )
    return label.startswith(_NON_SUBJECT_LABEL_PREFIXES) and not is_provided


def _is_operation_verb(graph: DependencyGraph, verb: int) -> bool:
    """Return whether `verb` has no complement and a subject other than the reviewer: "the door locked"."""
    children = graph.children[verb]
    if graph.tags[verb] not in ("VB", "VBD", "VBN") or graph.lemmas[verb] in LIGHT_VERBS:
        return False
    has_feature_subject = any(not is_reviewer(graph, subject) for subject in children.get("nsubj", ()))
    return has_feature_subject and not any(label in _COMPLEMENT_LABELS for label in children)


def _has_action_complement(graph: DependencyGraph, verb: int) -> bool:
    """Return whether a complement of `verb` is an action: "needs painting", not "needs two batteries"."""
    complements = (*graph.get_children(verb, "xcomp"), *graph.get_children(verb, "dobj"))
    return any(graph.words[token].endswith(("ing", "ed", "tion", "ment")) for token in complements)


def _compute_amount_polarity(
    graph: DependencyGraph,
    opinion: OpinionCandidate,
    feature: int | None,
    opinions: Mapping[int, OpinionCandidate],
) -> float:
    """Return the polarity of an adjective of amount, which depends on the `feature` that it measures."""
    direction = 1 if opinion.lemma in LARGE_AMOUNT_ADJECTIVES else -1
    strength = max(abs(opinion.polarity), _INFERRED_STRENGTH)
    feature_lemma = None if feature is None else graph.lemmas[feature]
    if feature is not None and feature in opinions and opinions[feature].polarity < 0:
        return -direction * strength
    if sign := get_amount_sign(opinion.lemma, feature_lemma):
        return sign * strength
    if feature_lemma in ("deal", "fan"):  # "no big deal", "a huge fan"
        return 0.0
    previous_opinion = opinions.get(opinion.token - 1)
    if previous_opinion and previous_opinion.polarity > 0 and graph.labels[opinion.token] == "amod":
        return 0.0  # "a lovely small hotel"
    if opinion.lemma in _SIZE_ADJECTIVES:
        return direction * strength
    if polarity := _infer_polarity_from_conjuncts(graph, opinion.token, opinions):
        return polarity
    if opinion.lemma != "cheap":
        return 0.0
    describes_impression = graph.labels[opinion.token] == "acomp"  # "feels cheap"
    return -_INFERRED_STRENGTH if describes_impression else opinion.polarity


def _infer_polarity_from_conjuncts(
    graph: DependencyGraph, token: int, opinions: Mapping[int, OpinionCandidate]
) -> float:
    """Copy a conjoined adjective's sign, inverted after "but" (Hatzivassiloglou and McKeown 1997)."""
    conjuncts = [
        (conjunct, conjunction)
        for conjunction in ("and", "but")
        for conjunct in graph.get_children(token, "conj_" + conjunction)
    ]
    if token in graph.conjuncts:
        conjuncts.append(graph.conjuncts[token])
    for conjunct, conjunction in conjuncts:
        other = opinions.get(conjunct)
        is_negated = "neg" in graph.children[token] or "neg" in graph.children[conjunct]
        is_parallel = "cop" not in graph.children[max(token, conjunct)] and not is_negated
        if other and other.pos == "ADJ" and other.polarity and is_parallel:
            is_positive = (other.polarity > 0) == (conjunction != "but")
            return _INFERRED_STRENGTH if is_positive else -_INFERRED_STRENGTH
    return 0.0
