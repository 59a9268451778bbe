import pytest
from hypothesis import given
from hypothesis import strategies as st

from opinionflow.mining.cleaning.filters import (
    compute_fingerprint,
    get_reject_detail,
    get_reject_reason,
    is_short,
)


@pytest.mark.parametrize(
    "text",
    [
        "Great location!",
        "Brilliant hotel",
        "Super",
        "OK",
        "O.K.",
        "A-M-A-Z-I-N-G",
        "Meh",
        "Dissapointed",
        "Grrrrrreat!!!",
        "Loved Le Meridien",
        "Dont waste your money!",
        "Why??????????",
        "Beijing Oasis ???????",
        "Ｇｒｅａｔ ｒｏｏｍ",
        "Great sushi 寿司",
        "THE ROOM WAS DIRTY AND THE STAFF WERE RUDE TO US",
        "teh romm was realy dirtey and staf wer verry rood, wil not com bak",
        "i didn ' t like it , it ' s too small .",
        "good " * 200,
        "Sitio estupendo, pero ruidoso por las noches. Lovely place, but very noisy at night.",
        "Too many scratch marks. DDDDDDDDDDDD DDDDDDDDDDDD DDDDDDDDDDDD",
    ],
)
def test_get_reject_reason_accepts_english(text):
    assert get_reject_reason(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "Très bon rapport qualité/prix",
        "Excelente",
        "Ottima posizione",
        "Tolles Hotel in guter Lage",
        "SEHR SCHLECHTES FRÜHSTÜCK",
        "La habitación estaba muy limpia y el personal fue muy amable con nosotros.",
        "Le service est correct, mais la table du restaurant et le parking sont trop chers pour nous.",
        "De kamer was heel ruim en het bed is goed, maar we hadden last van de lift.",
        "Pokój był czysty, a obsługa bardzo miła.",
        "Kamarnya bersih dan pelayanannya sangat ramah",
        "Отличный отель",
        "很好",
        "部屋はとても清潔でした。WiFiも速い。",
        "बहुत अच्छा होटल",
        "فندق رائع",
    ],
)
def test_get_reject_reason_rejects_other_languages(text):
    assert get_reject_reason(text) == "not_english"


@pytest.mark.parametrize(
    "text",
    [
        "????????",
        "????? ???? WiFi ???",
        "\ufffd\ufffd\ufffd\ufffd ok",
        "asdfghjkl qwerty",
        "xxxxxxxx",
        "jkjkjkjk sdkfjhsdkfj",
    ],
)
def test_get_reject_reason_rejects_unreadable_text(text):
    assert get_reject_reason(text) == "unreadable"


def test_get_reject_reason_rejects_pseudowords():
    assert get_reject_reason("ofij weoi fjaw eoifj aowie jfoa wiej foaiw ejfo iawje") is not None


@pytest.mark.parametrize("text", ["", " \n"])
def test_get_reject_reason_rejects_empty_text(text):
    assert get_reject_reason(text) == "empty"


@pytest.mark.parametrize("text", ["👍👍", "❤️", "👨‍👩‍👧 ⭐️⭐️⭐️", "👎??", "10/10", "..."])
def test_get_reject_reason_treats_text_without_words_as_empty(text):
    assert (get_reject_reason(text), get_reject_detail(text, "empty")) == ("empty", "no words")


@pytest.mark.parametrize(
    ("text", "code"),
    [("Très bon rapport qualité/prix", "fr"), ("Ottima posizione", "it"), ("部屋はとても清潔でした", "ja")],
)
def test_get_reject_detail_names_language(text, code):
    assert get_reject_detail(text, "not_english") == code


@given(st.text())
def test_filters_handle_arbitrary_text(text):
    assert get_reject_reason(text) in (None, "empty", "unreadable", "not_english")
    assert len(compute_fingerprint(text)) == 16


@given(st.text("abcdeéß19", max_size=60), st.sampled_from([" ", "\n", ", ", "’", "…", "_", " — ", "\xa0"]))
def test_compute_fingerprint_ignores_case_whitespace_and_punctuation(text, separator):
    variant = separator.join(text.upper()) + "!"
    assert compute_fingerprint(variant) == compute_fingerprint(text)
    assert is_short(variant) == is_short(text)


def test_compute_fingerprint_distinguishes_letters_and_digits():
    assert len({compute_fingerprint(text) for text in ["room 12", "room 13", "rooms 12", "röom 12"]}) == 4
    assert compute_fingerprint("caf\u00e9") == compute_fingerprint("cafe\u0301")


def test_is_short_distinguishes_stock_phrase_from_sentence():
    assert is_short("Great hotel, great location, great staff!")
    assert not is_short("The bed was too hard and we did not get any sleep.")
