import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opinionflow.mining.cleaning.markup import clean_text, clean_with_offsets


@pytest.mark.parametrize(
    "text",
    [
        "We <3 this place >.<",
        "price < 100 > what we paid, and a <b and c> d",
        "No hot water <sigh> again",
        "B&B with bed&regular meals, R&D; AT&T, guitar&amp and book&quotes",
        "The café wasn’t cheap at £18 – “deluxe” ½ 👩‍🍳",
        "=The bed was awful.\nGreat location",
        "",
    ],
)
def test_clean_text_preserves_plain_text(text):
    assert clean_text(text) == text


def test_clean_text_preserves_sample_exports(shared_data):
    texts = [row["text"] for row in json.loads((shared_data / "exports.expected.json").read_bytes())]
    assert [clean_text(text) for text in texts] == texts


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("Great bed<br /><br />the shower leaks", "Great bed\nthe shower leaks"),
        ("<P>A <b>gr</b>eat <a class=x href='/a?b=1'>pool</a></P>", "A great pool"),
        ("<ul><li>quiet and</li><li>clean</li></ul>", "quiet and\nclean"),
        ("Good<script>if (a < b) alert('x')</script><style>p {}</style><!-- <p>x --> bed", "Good bed"),
        ('<video controls src="a.mp4"></video>&nbsp;Works', "Works"),
        ('Buy < a data - hook="link " > this < /a> one', "Buy this one"),
        ("[[VIDEOID:9f3a]] Better than [[ASIN:B00X1 the old one]].", "Better than the old one."),
        ("one&lt;br /&gt;two &lt;3", "one\ntwo <3"),
        ("&quot;Suite&quot; &amp; spa&#33; caf&eacute; &#x20AC;5", '"Suite" & spa! café €5'),
        ("it&#146;s &amp;quot;fine&amp;quot; &amp;#8356;9", 'it’s "fine" ₤9'),
        ("a &quotsuite&quot at the B&amp B, voil&agrave ;", 'a "suite" at the B& B, voilà'),
        ("B&amp;Bs; hotels", "B&Bs; hotels"),
        ("a\x00b\tc\x1bd\x85e\xa0f\ud83dg", "a b c d e f g"),
        ("\ufeffbreak\xadfast\u200e", "breakfast"),
        ("  One.  Two.\r\n \r\nThree\rFour\u2028Five \n", "One. Two.\nThree\nFour\nFive"),
    ],
)
def test_clean_text_removes_markup_entities_and_control_characters(raw, expected):
    assert clean_text(raw) == expected


@pytest.mark.parametrize(
    ("raw", "substring", "expected"),
    [
        ("<p>The <b>room</b> was fine", "room", "room"),
        ("<p>The caf&eacute;&nbsp;bar.It was", "café", "caf&eacute;"),
        ("bad image.As I said", "As I", "As I"),
        ("bad image.As I said", "image.", "image."),
        ("a  very<br>\r\ngood&amp;cheap bed", "very\ngood&cheap", "very<br>\r\ngood&amp;cheap"),
    ],
)
def test_raw_span_maps_substring_to_raw_text(raw, substring, expected):
    cleaned = clean_with_offsets(raw)
    offset = cleaned.text.index(substring)
    start, end = cleaned.raw_span(offset, offset + len(substring))
    assert raw[start:end] == expected


NOISE_FRAGMENTS = [
    " ",
    "  ",
    "\r\n",
    "<br>",
    " <i>",
    "&amp;",
    "&nbsp;",
    ".",
    "!",
    "\x00",
    " <!-- x -->",
    "&lt;p&gt;",
]


@given(st.lists(st.sampled_from(NOISE_FRAGMENTS), min_size=1, max_size=30))
def test_raw_span_maps_every_word_to_itself(fragments):
    words = [f"Word{index}x" for index in range(len(fragments))]
    raw = "".join(fragment + word for fragment, word in zip(fragments, words, strict=True))
    cleaned = clean_with_offsets(raw)
    for word in words:
        offset = cleaned.text.index(word)
        assert cleaned.raw_span(offset, offset + len(word)) == (raw.index(word), raw.index(word) + len(word))


BOILERPLATE_FRAGMENTS = [
    "☐",
    "☑",
    "---",
    "Music",
    "\n",
    "[/b]",
    "â€™",
    "Ã ",
    "READ MORE",
    "5.0 out of 5 stars",
]
BOILERPLATE_FRAGMENTS += ["(Translated by Google)", "(Original)", "Review collected by and hosted on G2.com."]


@settings(max_examples=300)
@given(
    st.lists(
        st.text(max_size=4)
        | st.sampled_from([*NOISE_FRAGMENTS, *"<>&#;\"')(-?@aAI1\ud800", "www."])
        | st.sampled_from(BOILERPLATE_FRAGMENTS)
    )
)
def test_clean_with_offsets_returns_storable_text_and_valid_spans(fragments):
    raw = "".join(fragments)
    cleaned = clean_with_offsets(raw)
    assert {character for character in cleaned.text if unicodedata.category(character) in ("Cc", "Cs")} <= {
        "\n"
    }
    spans = [cleaned.raw_span(offset, offset + 1) for offset in range(len(cleaned.text))]
    assert spans == sorted(spans)
    assert all(0 <= start <= end <= len(raw) for start, end in spans)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            "[h1]Verdict[/h1][b]Great story[/b] but [I]bad controls[/I]",
            "Verdict\nGreat story but bad controls",
        ),
        ("[list][*]Fast[*]Cheap[/list]", "Fast\nCheap"),
        (
            "See [url=https://example.com/a]my guide[/url] [img]https://example.com/a.png[/img]",
            "See my guide",
        ),
        ("Used with [i] a guitar and [ii] a bass [sic]", "Used with [i] a guitar and [ii] a bass [sic]"),
    ],
)
def test_clean_text_strips_bbcode(raw, expected):
    assert clean_text(raw) == expected
