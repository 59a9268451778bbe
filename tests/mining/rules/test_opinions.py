from tests.mining.rules.parses import extract_matches, extract_signs, extract_triplets


def test_find_opinions_merges_adverb_and_participle():
    [triplet] = extract_triplets(
        "very/RB/advmod/well well/RB/advmod/kept kept=keep/VBN/amod/garden garden/NN/ROOT"
    )
    assert triplet[:5] == ("garden", "very", "well kept", False, 1 - 0.5**1.5)
    assert (triplet.opinion_start, triplet.opinion_end) == (5, 14)


def test_find_opinions_applies_negative_adverb_to_adjective():
    sentence = "bed/NN/nsubj/was was/VBD/ROOT uncomfortably/RB/advmod/warm warm/JJ/acomp/was"
    assert extract_matches(sentence) == [("bed", "uncomfortably", "warm", "2")]
    assert extract_signs(sentence) == ["bed warm -"]


def test_find_opinions_skips_degree_word():
    assert extract_matches("pretty/JJ/amod/bed dirty/JJ/amod/bed bed/NN/ROOT") == [
        ("bed", "pretty", "dirty", "5")
    ]


def test_find_opinions_accepts_capitalized_adjective_only_at_sentence_start():
    assert extract_signs("Great/NNP/compound/hotel hotel/NN/ROOT") == ["hotel great +"]
    assert extract_signs("the/DT/det/Wall Great/NNP/compound/Wall Wall/NNP/ROOT") == []


def test_find_opinions_skips_measure_phrase():
    assert (
        extract_signs(
            "pump/NN/nsubj/is is/VBZ/ROOT two/CD/nummod/years years/NNS/npadvmod/old old/JJ/acomp/is"
        )
        == []
    )


def test_find_opinions_derives_hyphenated_polarity_from_parts():
    sentence = "{0}/RB/advmod/{1} -/HYPH/punct/{1} {1}/VBN/amod/bar bar/NN/ROOT"
    assert extract_signs(sentence.format("over", "priced")) == ["bar over-priced -"]
    assert extract_signs(sentence.format("well", "run")) == ["bar well-run +"]
