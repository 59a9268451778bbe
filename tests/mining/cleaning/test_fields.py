import pytest

from opinionflow.mining.cleaning.fields import clean_fields


@pytest.mark.parametrize(
    ("title", "text", "is_dropped"),
    [
        ("The parcel was late and the dri…", "The parcel was late and the driver rude.", True),
        ("The parcel was late ...", "The parcel\nwas late again.", True),
        ("Quick delivery", "Quick delivery, poor packaging.", True),
        ("Great!", "great", True),
        ("Great", "Great location, noisy room.", False),
        ("Good bed", "Good bedding, hard mattress.", False),
        ("Noisy room", "We had a noisy room.", False),
        ("...", "Noisy room.", False),
    ],
)
def test_clean_fields_drops_title_that_repeats_start_of_text(title, text, is_dropped):
    fields = clean_fields({"title": title, "text": text, "pros": "<br>", "cons": None})
    assert list(fields) == (["text"] if is_dropped else ["title", "text"])
