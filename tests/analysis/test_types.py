import pandas as pd
from selectolax.lexbor import LexborHTMLParser

from opinionflow import Analyses, Analysis, Triplet, analyze

MARKUP = "😀 <b>bed</b> <script>x</script> was not soft"
WITH_MARKUP = Analysis(
    MARKUP,
    (Triplet("<i>bed", None, "soft", True, -0.5, None, 5, 8, 40, 44, "learned", "not soft", "comfort"),),
)
IMPLICIT = Analysis("Great", (Triplet(None, None, "great", False, 0.8, None, None, None, 0, 5, "learned"),))


def test_to_arrow_has_row_per_triplet_and_stable_schema():
    table = Analyses([WITH_MARKUP, Analysis("", (), "empty"), IMPLICIT]).to_arrow()
    assert table.select(["review", "opinion"]).to_pydict() == {"review": [0, 2], "opinion": ["soft", "great"]}
    assert Analyses([]).to_arrow().schema == WITH_MARKUP.to_arrow().schema == table.schema


def test_to_pandas_keeps_integer_offsets():
    assert Analyses([WITH_MARKUP, IMPLICIT]).to_pandas()["feature_start"].tolist() == [5, pd.NA]


def test_to_pandas_keeps_input_index():
    frame = pd.DataFrame(
        {"text": ["The bed was awful.", None, "The pool was lovely."]}, index=["c", "b", "a"]
    )
    analyses = analyze(frame["text"])
    assert frame.join(analyses.to_pandas(), how="inner")["feature"].to_dict() == {"c": "bed", "a": "pool"}
    assert analyses[1:].to_pandas()["feature"].to_dict() == {"a": "pool"}


def test_repr_html_highlights_spans_and_escapes_markup():
    page = LexborHTMLParser(WITH_MARKUP._repr_html_())
    assert [span.text() for span in page.css("span")] == ["bed", "soft"]
    assert not page.css("b, i, script")
    assert page.text() == f"{MARKUP}<i>bed: not soft -0.50 (comfort)"


def test_repr_html_truncates_long_sequence():
    page = LexborHTMLParser(Analyses([IMPLICIT] * 1000)._repr_html_())
    assert (len(page.css("span")), page.css("p")[-1].text()) == (20, "… and 980 more reviews")
