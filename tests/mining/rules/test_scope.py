import pytest

from tests.mining.rules.parses import extract_signs, extract_triplets

BED_WAS = "bed/NN/nsubj/was was/VBD/ROOT"
BED_COULD = "bed/NN/nsubj/be could/MD/aux/be"
DID_NOT = "I/PRP/nsubj/V did/VBD/aux/V not/RB/neg/V"


def test_find_modifiers_matches_paper_examples():
    [intensified] = extract_triplets("incredibly/RB/advmod/charming charming/JJ/amod/hotel hotel/NN/ROOT")
    [negated] = extract_triplets("hotel/NN/nsubj/is is/VBZ/ROOT not/RB/neg/is charming/JJ/acomp/is")
    [negated_excess] = extract_triplets(
        "hotel/NN/nsubj/is is/VBZ/ROOT not/RB/neg/is too/RB/advmod/small small/JJ/acomp/is"
    )
    assert (intensified.modifier, intensified.negated, intensified.polarity) == ("incredibly", False, 0.75)
    assert (negated.modifier, negated.negated, negated.polarity) == (None, True, -0.4)
    assert (negated_excess.modifier, negated_excess.negated) == ("too", True)
    assert negated_excess.polarity > 0


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (f"{BED_WAS} hardly/RB/advmod/clean clean/JJ/acomp/was", ["bed clean -"]),
        (f"{BED_WAS} far/RB/advmod/was from/IN/prep/far clean/JJ/amod/from", ["bed clean -"]),
        (f"{BED_WAS} not/RB/neg/was only/RB/advmod/not clean/JJ/acomp/was", ["bed clean +"]),
        (f"{BED_WAS} too/RB/advmod/soft soft/JJ/acomp/was", ["bed soft -"]),
        (f"{BED_WAS} clean/JJ/acomp/was too/RB/advmod/was", ["bed clean +"]),
        (
            f"{BED_WAS} not/RB/neg/was clean/JJ/acomp/was or/CC/cc/clean warm/JJ/conj/clean",
            ["bed clean -", "bed warm -"],
        ),
        (
            f"{BED_WAS} not/RB/neg/was clean/JJ/acomp/was but/CC/cc/clean warm/JJ/conj/clean",
            ["bed clean -", "bed warm +"],
        ),
        (f"no/DT/det/bed {BED_WAS} clean/JJ/acomp/was", ["bed clean -"]),
        ("room/NN/ROOT without/IN/prep/room bad/JJ/amod/smell smell/NN/pobj/without", ["smell bad +"]),
        (
            "good/JJ/amod/hotel no/DT/det/hotel frills/NNS/compound/hotel hotel/NN/ROOT",
            ["frills hotel good +"],
        ),
        ("non/JJ/amod/room smoking/NN/nmod/room clean/JJ/amod/room room/NN/ROOT", ["room clean +"]),
        ("not/RB/neg/inn bad/JJ/amod/inn inn/NN/ROOT clean/JJ/amod/inn", ["inn bad +", "inn clean +"]),
        ("bed/NN/nsubj/V V=lack/VBZ/ROOT good/JJ/amod/sheets sheets/NNS/dobj/V", ["sheets good -"]),
        ("bus/NN/nsubj/V V=stop/VBZ/ROOT well/RB/advmod/V", ["bus well +"]),
        (f"{DID_NOT} V=have/VB/ROOT a/DT/det/bed good/JJ/amod/bed bed/NN/dobj/V", ["bed good -"]),
        (f"{DID_NOT} V=use/VB/ROOT the/DT/det/bed dirty/JJ/amod/bed bed/NN/dobj/V", ["bed dirty -"]),
        (f"{DID_NOT} V=think/VB/ROOT bed/NN/nsubj/was was/VBD/ccomp/V clean/JJ/acomp/was", ["bed clean -"]),
        (f"{DID_NOT} V=know/VB/ROOT bed/NN/nsubj/was was/VBD/ccomp/V clean/JJ/acomp/was", ["bed clean +"]),
    ],
)
def test_find_modifiers_respects_negation_scope(sentence, expected):
    assert extract_signs(sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (f"{BED_COULD} be/VB/ROOT better=well/JJR/acomp/be", ["bed good -"]),
        (f"{BED_COULD} not/RB/neg/be be/VB/ROOT better=well/JJR/acomp/be", ["bed good +"]),
        (f"{BED_COULD} be/VB/ROOT less/RBR/advmod/dirty dirty/JJ/acomp/be", ["bed dirty -"]),
        (f"{BED_COULD} not/RB/neg/be be/VB/ROOT less/RBR/advmod/clean clean/JJ/acomp/be", ["bed clean -"]),
        ("never/RB/neg/seen seen/VBN/ROOT dirtier=dirty/JJR/amod/bed bed/NN/dobj/seen", ["bed dirty -"]),
        (
            "can/MD/aux/V not/RB/neg/V V=recommend/VB/ROOT spa/NN/dobj/V enough/RB/advmod/V",
            ["spa recommend +"],
        ),
        ("would/MD/aux/V V=recommend/VB/ROOT spa/NN/dobj/V", ["spa recommend +"]),
        ("wish/VBP/ROOT bed/NN/nsubj/was was/VBD/ccomp/wish clean/JJ/acomp/was", ["bed clean -"]),
        (f"if/IN/mark/was {BED_WAS} clean/JJ/acomp/was", []),
        (f"{BED_WAS} clean/JJ/acomp/was ?/./punct/was", []),
        ("kettle/NN/nsubj/be would/MD/aux/be be/VB/ROOT good/JJ/acomp/be", []),
        ("expected=expect/VBD/ROOT clean/JJ/amod/bed bed/NN/dobj/expected", []),
    ],
)
def test_find_modifiers_handles_irrealis_and_comparatives(sentence, expected):
    assert extract_signs(sentence) == expected
