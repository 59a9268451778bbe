import pytest

from opinionflow.mining.opinion_phrases import normalize_phrase


@pytest.mark.parametrize(
    ("span_text", "negated", "expected"),
    [
        ("Keeps\nDISCONNECTING", False, "keeps disconnecting"),
        ("didn’t work", True, "didn't work"),
        ("didn ' t work", True, "didn't work"),
        ("did n't work", True, "didn't work"),
        ("n't very clean", True, "not very clean"),
        ("'ll be back", False, "will be back"),
        ("Clean", True, "not clean"),
        ("could be cleaner", True, "could be cleaner"),
        ("stopped working", True, "stopped working"),
    ],
)
def test_normalize_phrase(span_text, negated, expected):
    assert normalize_phrase(span_text, negated) == expected
