from tests.mining.rules.parses import extract_matches, extract_signs


def test_rules_1_and_2_match_paper_example_i():
    assert extract_matches(
        """The/DT/det/screen screen/NN/nsubj/is is/VBZ/ROOT very/RB/advmod/attractive
        attractive/JJ/acomp/is and/CC/cc/attractive bright/JJ/conj/attractive"""
    ) == [("screen", "very", "attractive", "2"), ("screen", None, "bright", "1")]


def test_rule_1_includes_compound_in_paper_example_iv():
    assert extract_matches(
        """the/DT/det/email push/NN/compound/email email/NN/nsubj/is is/VBZ/ROOT the/DT/det/Best
        Best/NNP/attr/is in/IN/prep/Best business/NN/pobj/in"""
    ) == [("push email", None, "good", "1")]


def test_rule_1_matches_participle():
    assert extract_matches("lamp/NN/nsubjpass/broken was/VBD/auxpass/broken broken=break/VBN/ROOT") == [
        ("lamp", None, "broken", "1")
    ]


def test_rule_3_matches_paper_example_ii():
    assert extract_matches(
        """The/DT/det/sound sound/NN/nsubj/comes some/DT/det/times times=time/NNS/npadvmod/comes
        comes=come/VBZ/ROOT out/RP/prt/comes very/RB/advmod/clear clear/JJ/acomp/comes"""
    ) == [("sound", "very", "clear", "3")]


def test_rule_3_assigns_object_predicate_to_object():
    assert extract_matches("maid/NN/nsubj/left left=leave/VBD/ROOT room/NN/dobj/left dirty/JJ/oprd/left") == [
        ("room", None, "dirty", "3")
    ]


def test_rule_4_requires_noun_with_polarity():
    assert extract_matches("room/NN/nsubj/had had/VBD/ROOT bedbugs=bedbug/NNS/dobj/had") == [
        ("room", None, "bedbug", "4")
    ]
    assert extract_matches("hotel/NN/nsubj/is is/VBZ/ROOT a/DT/det/gem gem/NN/attr/is") == [
        ("hotel", None, "gem", "4")
    ]
    assert extract_matches("room/NN/nsubj/had had/VBD/ROOT windows=window/NNS/dobj/had") == []


def test_rule_5_matches_paper_example_iii_instead_of_rule_6():
    assert extract_matches(
        """Nokia/NNP/compound/N95 N95/NNP/nsubj/has has/VBZ/ROOT
        a/DT/det/screen pretty/JJ/amod/screen screen/NN/dobj/has"""
    ) == [("screen", None, "pretty", "5")]


def test_rule_5_includes_only_bare_conjuncts():
    prefix = "great/JJ/amod/food food/NN/ROOT and/CC/cc/food"
    assert extract_signs(f"{prefix} service/NN/conj/food") == ["food great +", "service great +"]
    assert extract_signs(f"{prefix} a/DT/det/bar bar/NN/conj/food") == ["food great +"]


def test_rule_6_matches_when_object_is_not_feature():
    assert extract_matches(
        "staff/NN/nsubj/did did/VBD/ROOT a/DT/det/job great/JJ/amod/job job/NN/dobj/did"
    ) == [("staff", "job", "great", "6")]
    assert extract_matches(
        "hotel/NN/nsubj/is is/VBZ/ROOT a/DT/det/base good/JJ/amod/base base/NN/attr/is"
    ) == [("hotel", "base", "good", "6")]


def test_rule_6_matches_inverted_clause():
    assert extract_signs("only/JJ/amod/problem problem/NN/nsubj/was was/VBD/ROOT lift/NN/attr/was") == [
        "lift problem -"
    ]


def test_closest_noun_finds_verb_argument():
    assert extract_matches("wife/NN/nsubj/loved loved=love/VBD/ROOT view/NN/dobj/loved") == [
        ("view", None, "love", "closest_noun")
    ]
    assert extract_signs("tap/NN/nsubj/leaks leaks=leak/VBZ/ROOT water/NN/dobj/leaks") == ["tap leak -"]


def test_closest_noun_finds_noun_complement():
    assert extract_signs(
        "no/DT/det/complaints complaints=complaint/NNS/ROOT about/IN/prep/complaints spa/NN/pobj/about"
    ) == ["spa complaint +"]


def test_closest_noun_finds_subject_or_verb_for_adverb():
    assert extract_signs("boots=boot/NNS/nsubj/fit fit/VBP/ROOT well/RB/advmod/fit") == ["boot well +"]
    assert extract_signs("Fits=fit/VBZ/ROOT well/RB/advmod/Fits") == ["fit well +"]


def test_closest_noun_searches_sentence_when_clause_has_no_noun():
    assert extract_signs(
        """saw=see/VBD/ROOT carpet/NN/dobj/saw which/WDT/nsubj/was honestly/RB/advmod/was
        was/VBD/advcl/saw dirty/JJ/acomp/was"""
    ) == ["carpet dirty -"]


def test_closest_noun_uses_adjacent_noun_in_misparsed_fragment():
    assert extract_signs(
        "rooms=room/NNS/ROOT clean/JJ/amod/rooms staff/NN/appos/rooms rude/JJ/amod/rooms"
    ) == [
        "room clean +",
        "staff rude -",
    ]


def test_resolve_features_handles_partitive_and_relative_pronoun():
    assert extract_signs(
        "all/DT/nsubj/were of/IN/prep/all staff/NN/pobj/of were/VBD/ROOT kind/JJ/acomp/were"
    ) == ["staff kind +"]
    assert extract_signs("bed/NN/ROOT that/WDT/nsubj/was was/VBD/relcl/bed dirty/JJ/acomp/was") == [
        "bed dirty -"
    ]


def test_standalone_opinion_has_no_feature():
    assert extract_signs("Great/JJ/ROOT") == ["None great +"]
    assert extract_signs("we/PRP/nsubj/had had/VBD/ROOT great/JJ/amod/time time/NN/dobj/had") == [
        "None great +"
    ]
