"""The rules that find an opinion's features: the reliability paper's six, then the closest noun."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from opinionflow.mining.cleaning.stop_words import LIGHT_NOUNS, is_content_word
from opinionflow.mining.rules import phrases
from opinionflow.mining.rules.dependency_graph import DependencyGraph
from opinionflow.mining.rules.opinions import OpinionCandidate
from opinionflow.mining.word_sets import parse_word_set

_TARGET_LABELS = ("prep_with", "prep_about", "prep_by")
_ATTRIBUTIVE_LABELS = parse_word_set("amod nn nmod")
# Edges from a modifier to the word that it modifies. All other edges leave the clause.
_MODIFIER_LABELS = _ATTRIBUTIVE_LABELS | parse_word_set("advmod npadvmod acl acomp prep_from prep_than")
# Verbs whose subject is the opinion holder and whose object is the feature.
_ATTITUDE_VERBS = parse_word_set(
    """love like enjoy adore appreciate admire recommend praise
    hate dislike detest loathe regret avoid beat fault"""
)
_STATE_NOUNS = parse_word_set("condition shape")
_MAX_DISTANCE = 3  # in edges, or in tokens for an adjacent noun


class RuleMatch(NamedTuple):
    rule: str
    features: list[int]


class RuleMatcher:
    """The rules applied to one review. Each rule returns an opinion's feature tokens, or an empty list."""

    def __init__(self, graph: DependencyGraph, antecedents: Mapping[int, int]) -> None:
        self.graph, self.antecedents = graph, antecedents

    def match_opinion(self, opinion: OpinionCandidate) -> RuleMatch:
        """Return the first rule that finds a feature of `opinion`, so that no pair is extracted twice."""
        token = opinion.token
        if opinion.pos == "ADJ":
            if self.graph.labels[token] in _ATTRIBUTIVE_LABELS:
                if features := self._apply_rule_6(token):
                    return RuleMatch("6", features)
                if features := self._apply_rule_5(token):
                    return RuleMatch("5", features)
            elif features := self._apply_rules_1_and_2(token):
                return RuleMatch("1", features)
            elif features := self._apply_rule_3(token):
                return RuleMatch("3", features)
        elif opinion.pos == "NOUN" and (features := self._apply_rule_4(token)):
            return RuleMatch("6" if "amod" in self.graph.children[token] else "4", features)
        return RuleMatch("closest_noun", self._find_closest_nouns(opinion))

    def is_standalone_opinion(self, opinion: OpinionCandidate) -> bool:
        """Return whether `opinion` is valid without a feature: "Wonderful!", "had a great time"."""
        graph, token = self.graph, opinion.token
        if not opinion.polarity:
            return False
        if opinion.pos == "ADJ" and graph.labels[token] == "amod":
            return graph.lemmas[graph.heads[token]] in LIGHT_NOUNS
        is_evaluative = opinion.pos == "ADJ" or opinion.lemma in _ATTITUDE_VERBS
        return is_evaluative and graph.labels[token] == "ROOT" and "xcomp" not in graph.children[token]

    def _apply_rules_1_and_2(self, adjective: int) -> list[int]:
        """Match nsubj(adjective, noun): "the screen is bright". With an adverb, this is rule 2."""
        return self._find_subject_features(adjective)

    def _apply_rule_3(self, adjective: int) -> list[int]:
        """Match nsubj(verb, noun) and acomp(verb, adjective): "the sound comes out very clear"."""
        graph = self.graph
        verb = graph.heads[adjective]
        if graph.labels[adjective] not in ("acomp", "oprd", "advmod") or graph.pos[verb] != "VERB":
            return []
        if graph.labels[adjective] == "oprd" and "dobj" in graph.children[verb]:  # "found the bed lumpy"
            return self._resolve_features(graph.get_children(verb, "dobj"))
        return self._find_subject_features(verb) or self._find_verb_feature(verb)

    def _apply_rule_4(self, noun: int) -> list[int]:
        """Match nsubj(verb, feature) and dobj(verb, noun): "the room had bedbugs". The verb may be "be"."""
        graph = self.graph
        head, label = graph.heads[noun], graph.labels[noun]
        if not graph.children[noun].keys().isdisjoint(_TARGET_LABELS[:2]):
            return []
        if "cop" in graph.children[noun]:
            return self._find_subject_features(noun)
        if label == "nsubj" and "cop" in graph.children[head]:  # inverted: "the problem was the lift"
            return self._resolve_features([head])
        if label == "dobj" or (label in ("prep_in", "prep_on") and graph.lemmas[head] == "be"):
            return self._find_subject_features(head)
        return []

    def _apply_rule_5(self, adjective: int) -> list[int]:
        """Match amod(noun, adjective): "a pretty screen", and both nouns of "great food and service"."""
        graph = self.graph
        noun = graph.heads[adjective]
        if noun < adjective:
            return []
        is_compound = graph.labels[noun] in _ATTRIBUTIVE_LABELS and 0 < graph.heads[noun] - noun <= 2
        if is_compound and graph.lemmas[noun] != "quality":  # "good quality sheets" is about the quality
            noun = graph.heads[noun]
        bare_conjuncts = [
            conjunct
            for conjunct in graph.get_children(noun, "conj_and")
            if graph.children[conjunct].keys() <= {"nn"} and graph.get_lemma_at(noun, 1) == "and"
        ]
        return self._resolve_features([noun, *bare_conjuncts])

    def _apply_rule_6(self, adjective: int) -> list[int]:
        """Match rule 4 and amod(object, adjective) if the object is no feature: "staff did a great job"."""
        graph = self.graph
        noun = graph.heads[adjective]
        is_predicate_nominal = "cop" in graph.children[noun] and noun not in graph.conjuncts
        if graph.pos[noun] == "PRON":  # "nothing special"
            return []
        if is_predicate_nominal or graph.lemmas[noun] in LIGHT_NOUNS or graph.lemmas[noun] in _STATE_NOUNS:
            return self._apply_rule_4(noun)
        return []

    def _find_closest_nouns(self, opinion: OpinionCandidate) -> list[int]:
        """Search the clause of `opinion`, then the graph breadth-first (polarity paper, section 3.4)."""
        if features := self._find_clause_features(opinion):
            return features
        if not opinion.polarity or opinion.pos not in ("ADJ", "NOUN") or self.is_standalone_opinion(opinion):
            return []
        frontier, visited = {opinion.token}, {opinion.token}
        for _ in range(_MAX_DISTANCE + 1):
            frontier = {other for token in frontier for other in self.graph.get_neighbours(token)} - visited
            visited |= frontier
            nearest_first = sorted(frontier, key=lambda token: (abs(token - opinion.token), token))
            if features := self._resolve_features(nearest_first):
                return features[:1]
        return []

    def _find_clause_features(self, opinion: OpinionCandidate) -> list[int]:
        """Search the arguments of `opinion`, the adjacent nouns, and then the words that it modifies."""
        graph, token = self.graph, opinion.token
        if features := self._resolve_features(self._find_targets(token)) or self._find_adjacent_noun(opinion):
            return features
        for _ in range(_MAX_DISTANCE - 1):
            if graph.labels[token] not in _MODIFIER_LABELS or "dobj" in graph.children[token]:
                break
            token = graph.heads[token]
            if features := self._resolve_features([token]) or self._find_subject_features(token):
                return features
            if opinion.pos == "ADV" and graph.labels[token] not in ("acl", "amod"):
                return self._find_verb_feature(token)
        return []

    def _find_targets(self, token: int) -> Sequence[int]:
        """Return the evaluated arguments: the X of "I loved X", "X broke" or "I am happy with X"."""
        graph = self.graph
        children = graph.children[token]
        if graph.lemmas[token] in _ATTITUDE_VERBS and "dobj" in children:
            return children["dobj"]
        subjects = phrases.find_subjects(graph, token)
        if graph.pos[token] == "NOUN" or all(phrases.is_reviewer(graph, subject) for subject in subjects):
            return [noun for label in _TARGET_LABELS for noun in children.get(label, ())]
        return subjects

    def _find_adjacent_noun(self, opinion: OpinionCandidate) -> list[int]:
        """Return the noun next to an adjective, because "rooms clean, staff rude" is often misparsed."""
        graph, token = self.graph, opinion.token
        if opinion.pos != "ADJ" or "cop" in graph.children[token] or "nsubj" in graph.children[token]:
            return []
        previous = token - 1
        while previous > max(token - _MAX_DISTANCE, 0) and graph.pos[previous] in ("ADV", "PART"):
            previous -= 1
        adjacent = (previous, token + 1) if graph.heads[token] < token else (token + 1, previous)
        in_sentence = (other for other in adjacent if graph.get_lemma_at(token, other - token))
        return self._resolve_features(in_sentence)[:1]

    def _find_verb_feature(self, verb: int) -> list[int]:
        """Return `verb` as the feature of a clause with no subject noun: "fits well" is about the fit."""
        graph = self.graph
        lemma, children = graph.lemmas[verb], graph.children[verb]
        if (
            lemma in phrases.LIGHT_VERBS
            or not is_content_word(lemma)
            or "dobj" in children
            or graph.labels[verb] == "xcomp"
            or any(phrases.is_reviewer(graph, subject) for subject in children.get("nsubj", ()))
        ):
            return []
        return [verb]

    def _find_subject_features(self, predicate: int) -> list[int]:
        return self._resolve_features(phrases.find_subjects(self.graph, predicate))

    def _resolve_features(self, tokens: Iterable[int]) -> list[int]:
        return phrases.resolve_features(self.graph, tokens, self.antecedents)
