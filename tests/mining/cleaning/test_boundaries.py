import textwrap

import pytest

from opinionflow.mining.cleaning.markup import clean_text


@pytest.mark.parametrize(
    "annotated",  # "|" marks each missing space
    [
        "a poor image.|As I said",
        "it was great.|the room was big.|i loved it",
        "Wow!!|What a view?|Yes",
        "NEVER AGAIN.|AVOID",
        "we came in 2008.|The lift (a small one).|It broke (twice)|Then we left",
        'they called it "deluxe".|It was not. "Never."|We left.|"Why" they said',
        "open until 5 p.m.|The bar is not",
        "Booked on Booking.com.|The room was fine",
        "See www.example.com/a.html.|The rest is fine",
        "Mail ann@example.org.|We did",
        "it was torn.|4 nights were enough",
        "very clean.|-Friendly staff",
        "a nice café.|Étienne served us",
    ],
)
def test_split_joined_sentences_inserts_space(annotated):
    assert clean_text(annotated.replace("|", "")) == annotated.replace("|", " ")


@pytest.mark.parametrize(
    "text",
    [
        "see https://example.com/Page.Two?view=Full!x or www.some-hotel.travel/a.b",
        "mail first.last@mail.example.museum now",
        "Booking.com, HOTELS.COM, shop.example.co.uk/a.b, Amazon.in, hotels .com and ASP.NET",
        "e.g. at 7 a.m., i.e. early, in the U.S.A. with a Ph.D",
        "3.5 stars, $1.50, No.5, Rs.500, version 2.x, v.nice, setup.exe",
        "well...it was..fine from Dec.-Jan",
        "P!nk said we?ve lost the room(s)",
        "an iPhone, WiFi, TripAdvisor, easyJet, McDonald's and a microSD card",
    ],
)
def test_split_joined_sentences_preserves_addresses_abbreviations_and_names(text):
    assert clean_text(text) == text


@pytest.mark.parametrize(
    "expected", ["sun loungers\nThe pool", "good service\nCons: none", "was clean\nGreat bed"]
)
def test_split_joined_lines_restores_line_break(expected):
    assert clean_text(expected.replace("\n", "")) == expected


@pytest.mark.parametrize("width", [45, 60, 72, 100])
@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_unwrap_lines_joins_hard_wrapped_sentence(width, line_break):
    text = (
        "The room that we were given on the fourth floor looked over the Thames and felt spacious, but "
        "the shower never got warm although I asked at reception on Monday and Tuesday for a plumber."
    )
    assert clean_text(line_break.join(["A title", *textwrap.wrap(text, width)])) == f"A title\n{text}"


@pytest.mark.parametrize(
    "text",
    [
        "Great location close to the station and the shops\nFriendly staff who helped with our bags\nNice",
        "great location close to the station and all the shops\nfriendly staff\ngood breakfast",
        "What we liked about the place and would come back for\n- the bed\n- the view",
        "Great location\nfriendly staff",
    ],
)
def test_unwrap_lines_preserves_lists(text):
    assert clean_text(text) == text


def test_unwrap_lines_joins_after_continuation_word():
    assert clean_text("The bed was\ncomfortable") == "The bed was comfortable"
