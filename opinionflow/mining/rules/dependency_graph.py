"""The collapsed dependency graph (polarity paper, section 3.2), labelled with Stanford relations.

Throughout the `rules` package, a token is an index into the lists of the review's parse.
"""

from collections.abc import Mapping, Sequence

from opinionflow.mining.rules.parse import Parse

_STANFORD_LABELS = {"compound": "nn", "nsubjpass": "nsubj", "relcl": "rcmod"}
_COLLAPSIBLE_LABELS = frozenset({"acomp", "attr", "expl", "pobj", "pcomp", "amod"})
_NO_CHILDREN: dict[str, list[int]] = {}
# Real coordinations are shorter. Without a limit, n subjects of m adjectives would produce n * m triplets.
MAX_CONJUNCTS = 12


class DependencyGraph:
    """A review's tokens and the labelled edges between them.

    Attributes:
        heads: The head of each token after collapsing.
        labels: The label of each token's edge to its head.
        children: For each token, its children by edge label.
        conjuncts: For each non-initial conjunct, the preceding conjunct and the conjunction.
    """

    def __init__(self, parse: Parse) -> None:
        self.words, self.tags, self.pos, self.lemmas = parse.words, parse.tags, parse.pos, parse.lemmas
        self.starts, self.sentences = parse.starts, parse.sentences
        self.heads = list(parse.heads)
        self.labels = [_STANFORD_LABELS.get(dep, dep) for dep in parse.deps]
        self.conjuncts: dict[int, tuple[int, str]] = {}

        collapsible = [(token, dep) for token, dep in enumerate(parse.deps) if dep in _COLLAPSIBLE_LABELS]
        self._promote_predicates(collapsible)
        self._collapse_prepositions(collapsible)
        self._collapse_conjunctions()
        self.children: Sequence[Mapping[str, Sequence[int]]] = self._build_children()

    def get_children(self, token: int, label: str) -> Sequence[int]:
        """Return the children of `token` whose edge has `label`."""
        return self.children[token].get(label, ())

    def get_neighbours(self, token: int) -> list[int]:
        """Return the head and the children of `token`."""
        return [self.heads[token], *(child for group in self.children[token].values() for child in group)]

    def get_lemma_at(self, token: int, offset: int) -> str:
        """Return the lemma at `token + offset`, or "" if that is outside the sentence of `token`."""
        other = token + offset
        in_sentence = 0 <= other < len(self.lemmas) and self.sentences[other] == self.sentences[token]
        return self.lemmas[other] if in_sentence else ""

    def find_first_conjunct(self, token: int) -> int:
        """Return the conjunct whose verbs `token` shares: "clean" for "quiet" in "is clean and quiet"."""
        for _ in range(MAX_CONJUNCTS):
            if token not in self.conjuncts:
                break
            children = self.children[token]
            if "cop" in children or "aux" in children or self.tags[token] in ("VBD", "VBZ"):
                break
            token = self.conjuncts[token][0]
        return token

    def get_span(self, token: int) -> tuple[int, int]:
        """Return the start and exclusive end offsets of `token` in the text."""
        return self.starts[token], self.starts[token] + len(self.words[token])

    def _promote_predicates(self, collapsible: list[tuple[int, str]]) -> None:
        """Make "bright" the head of "the screen is bright". In "there is", the verb remains the head."""
        heads, labels, lemmas = self.heads, self.labels, self.lemmas
        existential_verbs = {heads[token] for token, dep in collapsible if dep == "expl"}
        predicates: dict[int, int] = {}
        for token, dep in collapsible:
            verb = heads[token]
            is_predicate = dep in ("acomp", "attr") and lemmas[verb] == "be" != lemmas[token]
            if is_predicate and verb not in existential_verbs and predicates.setdefault(verb, token) != token:
                labels[token] = "conj"  # "was clean, quiet"
        self.heads = heads = [predicates.get(head, head) for head in heads]
        for verb, predicate in predicates.items():
            heads[predicate], labels[predicate] = heads[verb], labels[verb]
            heads[verb], labels[verb] = predicate, "cop"

    def _collapse_prepositions(self, collapsible: list[tuple[int, str]]) -> None:
        """Convert "hotel with benefits" to prep_with(hotel, benefits)."""
        heads, labels = self.heads, self.labels
        for token, dep in collapsible:
            # The parser labels the adjective of "far from clean" as amod.
            is_object = self.pos[heads[token]] == "ADP" if dep == "amod" else dep in ("pobj", "pcomp")
            if is_object and self.pos[token] != "ADP":
                preposition = heads[token]
                labels[token] = "prep_" + self.lemmas[preposition]
                if labels[preposition] in ("conj", "pcomp", "prep") and self.pos[heads[preposition]] == "ADP":
                    preposition = heads[preposition]  # "out of", "in town and near shops"
                heads[token] = heads[preposition]

    def _collapse_conjunctions(self) -> None:
        """Attach each conjunct to the first one's head: "small and charming hotel" has two amod edges."""
        heads, labels = self.heads, self.labels
        conjunctions: dict[int, str] = {}
        for token in [token for token, label in enumerate(labels) if label == "conj" or label == "cc"]:
            previous = heads[token]
            if labels[token] == "cc":
                conjunctions[previous] = self.lemmas[token]
            else:
                self.conjuncts[token] = previous, conjunctions.get(previous, "and")
                heads[token] = token if heads[previous] == previous else heads[previous]
                labels[token] = labels[previous]

    def _build_children(self) -> list[dict[str, list[int]]]:
        """Group each token's children by label, and propagate subjects to conjoined predicates."""
        children = [_NO_CHILDREN] * len(self.heads)
        for token, (head, label) in enumerate(zip(self.heads, self.labels, strict=True)):
            if label == "punct":
                if self.words[token] != "?":
                    continue
                label = "question"
            if head == token:
                continue
            edges = children[head]
            if edges is _NO_CHILDREN:
                children[head] = {label: [token]}
            elif label not in edges:
                edges[label] = [token]
            elif len(edges[label]) < MAX_CONJUNCTS:
                edges[label].append(token)
        for token, (previous, conjunction) in self.conjuncts.items():
            label, edges = "conj_" + conjunction, children[previous]
            children[previous] = {**edges, label: [*edges.get(label, ()), token][:MAX_CONJUNCTS]}
            is_predicate = self.pos[token] not in ("NOUN", "PROPN") or "cop" in children[token]
            if "nsubj" in edges and "nsubj" not in children[token] and is_predicate:
                children[token] = {**children[token], "nsubj": edges["nsubj"]}
        return children
