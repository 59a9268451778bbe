import ftfy.bad_codecs  # noqa: F401 (registers the sloppy codecs)
import pytest

from opinionflow.mining.cleaning.markup import clean_text, clean_with_offsets

TEXT = "The café wasn’t “cheap” – crème brûlée à la carte is £9"


@pytest.mark.parametrize("encoding", ["sloppy-windows-1252", "latin-1", "mac-roman"])
def test_repair_mojibake_restores_text(encoding):
    assert clean_text(TEXT.encode().decode(encoding)) == TEXT


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("It didnÃ¢â‚¬â„¢t work", "It didn’t work"),
        ("It didn&acirc;&euro;&trade;t work", "It didn’t work"),
        ("Broken ðŸ˜ž", "Broken 😞"),
        ("It didn\x92t work", "It didn’t work"),
        ("The café wasnâ€™t clean 👎", "The café wasn’t clean 👎"),
    ],
)
def test_repair_mojibake_handles_nested_and_partial_damage(raw, expected):
    assert clean_text(raw) == expected


@pytest.mark.parametrize("text", [TEXT, "“Nice café”", "The café’s view…", "SÃO PAULO", "IRMÃ E MÃE"])
def test_repair_mojibake_keeps_correct_text(text):
    assert clean_text(text) == text


def test_clean_with_offsets_maps_spans_through_every_rule():
    raw = "(Translated by Google) [b]The cafÃ©[/b] wasnâ€™t clean.READ MORE\n\n(Original)\nPas très propre"
    cleaned = clean_with_offsets(raw)
    assert cleaned.text == "The café wasn’t clean."
    spans = [cleaned.raw_span(*span) for span in [(4, 8), (9, 15), (16, 21)]]
    assert [raw[start:end] for start, end in spans] == ["cafÃ©", "wasnâ€™t", "clean"]
