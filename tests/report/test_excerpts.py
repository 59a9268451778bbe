from hypothesis import given
from hypothesis import strategies as st

from opinionflow.report.excerpts import extract_excerpt

FILLER_TEXT = "We arrived late on a wet Monday and left again on the Friday. " * 3


def extract_by_words(text, opinion, feature=None):
    def find_span(words):
        return text.index(words), text.index(words) + len(words)

    return extract_excerpt(text, find_span(opinion), feature and find_span(feature))


def test_extract_excerpt_does_not_trim_short_review():
    assert extract_by_words("Hi 😀. The bed was soft. Bye.", "soft", "bed") == [
        "Hi 😀. The ",
        "bed",
        " was ",
        "soft",
        ". Bye.",
    ]


def test_extract_excerpt_uses_fixed_highlight_indices():
    assert extract_by_words("A soft bed.", "soft", "bed") == ["A ", "", "", "soft", " ", "bed", "."]
    assert extract_by_words("Too noisy.", "noisy") == ["Too ", "", "", "noisy", "."]
    assert extract_by_words("Pros: bed", "bed", "bed") == ["Pros: ", "", "", "bed", ""]


def test_extract_excerpt_trims_long_review_to_sentence():
    sentence = "Mr. Lee of booking.com found the bed soft!"
    assert "".join(extract_by_words(f"{FILLER_TEXT}{sentence} {FILLER_TEXT}", "soft", "bed")) == sentence


def test_extract_excerpt_ends_sentence_at_newline():
    assert (
        "".join(extract_by_words(f"{FILLER_TEXT}Title\nSoft bed\n{FILLER_TEXT}", "Soft", "bed")) == "Soft bed"
    )


def test_extract_excerpt_truncates_long_sentence_at_word_boundaries():
    words = "on and on " * 40
    quote = "".join(extract_by_words(f"{words}bed {words}soft {words}", "soft", "bed"))
    assert set(quote.split()) == {"…", "on", "and", "bed", "soft"}
    assert quote.count("…") == 3


@given(st.lists(st.text("ab .\n😀", max_size=150), min_size=3, max_size=3), st.booleans())
def test_extract_excerpt_preserves_highlights_and_bounds_length(contexts, is_opinion_first):
    first, second = ("SOFT", "BED") if is_opinion_first else ("BED", "SOFT")
    excerpt = extract_by_words(
        f"{contexts[0] * 3}{first}{contexts[1] * 3}{second}{contexts[2] * 3}", "SOFT", "BED"
    )
    assert (excerpt[3], excerpt[5 if is_opinion_first else 1]) == ("SOFT", "BED")
    assert len("".join(excerpt)) < 420
