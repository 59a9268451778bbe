from opinionflow.mining.rules.dependency_graph import MAX_CONJUNCTS, DependencyGraph
from tests.mining.rules.parses import build_parse


def list_edges(sentence):
    graph = DependencyGraph(build_parse(sentence))
    return {
        f"{label}({graph.words[head]}, {graph.words[token]})"
        for head, children in enumerate(graph.children)
        for label, tokens in children.items()
        for token in tokens
        if label not in ("det", "predet", "prep", "cc")
    }


def test_graph_matches_polarity_paper_figure_4():
    assert list_edges(
        """Small/JJ/amod/hotel and/CC/cc/Small charming/JJ/conj/Small hotel/NN/ROOT with/IN/prep/hotel
        all/PDT/predet/benefits the/DT/det/benefits benefits/NNS/pobj/with of/IN/prep/benefits
        a/DT/det/one big/JJ/amod/one one/NN/pobj/of"""
    ) == {
        "amod(hotel, Small)",
        "amod(hotel, charming)",
        "conj_and(Small, charming)",
        "prep_with(hotel, benefits)",
        "prep_of(benefits, one)",
        "amod(one, big)",
    }


def test_graph_promotes_copula_predicate_and_labels_compound():
    assert list_edges(
        "phone/NN/compound/screen screen/NN/nsubj/is is/VBZ/ROOT not/RB/neg/is bright/JJ/acomp/is"
    ) == {"nn(screen, phone)", "nsubj(bright, screen)", "cop(bright, is)", "neg(bright, not)"}


def test_graph_keeps_existential_verb_as_head():
    assert list_edges("there/EX/expl/is is/VBZ/ROOT noise/NN/attr/is") == {
        "expl(is, there)",
        "attr(is, noise)",
    }


def test_graph_propagates_subjects_to_conjoined_predicates():
    assert list_edges(
        """bed/NN/nsubj/were and/CC/cc/bed bath/NN/conj/bed were/VBD/ROOT
        old/JJ/acomp/were but/CC/cc/old clean/JJ/conj/old"""
    ) >= {
        "nsubj(old, bed)",
        "nsubj(old, bath)",
        "nsubj(clean, bed)",
        "nsubj(clean, bath)",
        "conj_but(old, clean)",
    }


def test_graph_does_not_propagate_subject_to_clause_with_subject():
    edges = list_edges(
        """bed/NN/nsubj/was was/VBD/ROOT old/JJ/acomp/was and/CC/cc/was
        staff/NN/nsubj/were were/VBD/conj/was kind/JJ/acomp/were"""
    )
    assert {edge for edge in edges if edge.startswith("nsubj")} == {"nsubj(old, bed)", "nsubj(kind, staff)"}


def test_graph_limits_conjunct_count():
    nouns = " ".join(f"n{index}/NN/conj/n{index - 1}" for index in range(1, 50))
    graph = DependencyGraph(build_parse(f"clean/JJ/ROOT n0/NN/nsubj/clean {nouns}"))
    assert len(graph.get_children(0, "nsubj")) == MAX_CONJUNCTS
