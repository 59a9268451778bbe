import pytest

from tests.mining.learned.marked_texts import extract_marked


@pytest.mark.parametrize(
    ("marked_text", "sign", "expected"),
    [
        ("The room was {not very clean}", -1, ("very", "clean", True)),
        ("The room wasn't very {clean}", -1, ("very", "clean", True)),
        ("The room was not at all {small}", 1, (None, "small", True)),
        ("The room was a little too {small}", -1, ("little too", "small", False)),
        ("The room is {not bad}", 1, (None, "bad", True)),
        ("I {really loved} the room", 1, ("really", "love", False)),
        ("The room was {poorly insulated}", -1, ("poorly", "insulated", False)),
        ("The room {could not have been more clean}", 1, ("more", "clean", False)),
        ("The room {could not have been more bad}", -1, ("more", "bad", False)),
        ("The room {could have been more clean}", -1, ("more", "clean", True)),
        ("I don't think the room was {clean}", -1, (None, "clean", True)),
        ("If you ask me, suspiciously {clean}", -1, (None, "clean", False)),
        ("I {do not have} a pool", -1, (None, "have", True)),
        ("I {should have loved} it", -1, (None, "love", False)),
        ("The room was not only {small}", -1, (None, "small", False)),
        ("Believe it or not, {small} room", -1, (None, "small", False)),
        ("Like it or not\n{small} room", -1, (None, "small", False)),
        ("It {stopped working}", -1, (None, "work", True)),
        ("It {fails to load}", -1, (None, "load", True)),
        ("It {never stopped working}", 1, (None, "work", False)),
        ("I {couldn't} log in", -1, (None, "could", True)),
        ("There was {no} pool", -1, (None, "no", False)),
    ],
)
def test_opinion_term_separates_modifier_and_negation(marked_text, sign, expected):
    (triplet,) = extract_marked(marked_text, sign).triplets
    assert (triplet.modifier, triplet.opinion, triplet.negated) == expected


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("It {keeps disconnecting}", "disconnect"),
        ("{Please add} a pool", "add"),
        ("It {offers really superb shelter}", "superb"),
        ("It has {stability issues}", "issue"),
        ("It {fell apart}", "fall apart"),
        ("It {kept us up}", "keep up"),
        ("It is {below average}", "below average"),
        ("A very {well-kept} room", "well-kept"),
        ("A very {well kept} room", "well-kept"),
        ("A well-{kept} room", "well-kept"),
        ("The room was {dated}", "dated"),
        ("The room was superb, but dated and a bit {Worn}", "worn"),
        ("It was superb and we {loved} the room", "love"),
        ("So it was. {Loved} the room", "love"),
        ("The room {👍}", "👍"),
    ],
)
def test_opinion_term_selects_informative_lemma(marked_text, expected):
    assert extract_marked(marked_text).triplets[0].opinion == expected


@pytest.mark.parametrize("marked_text", ["[room] {!!}", "The [room] {was a} bit tired"])
def test_opinion_term_rejects_span_without_informative_word(marked_text):
    assert extract_marked(marked_text).triplets == []
