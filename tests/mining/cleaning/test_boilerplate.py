import pytest

from opinionflow.mining.cleaning.markup import clean_text

ENGLISH, GERMAN = "The soup was cold.", "Die Suppe war kalt und der Kellner war unhöflich."


@pytest.mark.parametrize(
    "template",
    [
        "(Translated by Google) {english}\n\n(Original)\n{german}",
        "(Translated by Google) {english} (Original) {german}",
        "(Translated by Google) {german}<br><br>(Original)<br>{english}",
        "{german}\n\n(Translated by Google)\n{english}",
        "{english}\n\n(Translated by Google)\n{german}",
        "(Translated by Google) {english}",
    ],
)
def test_select_translation_keeps_english_version(template):
    assert clean_text(template.format(english=ENGLISH, german=GERMAN)) == ENGLISH


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("Very good batteryREAD MORE", "Very good battery"),
        ("GOOD BATTERYREAD MORE", "GOOD BATTERY"),
        ("Good battery READ MORE\n", "Good battery"),
        ("Good battery.\nRead more", "Good battery."),
        ("Good battery. Read more", "Good battery."),
        ("The room was...More", "The room was..."),
        ("The room was … read more", "The room was …"),
        ("Loud fan.\nRead more\n12 people found this helpful", "Loud fan."),
        ("5.0 out of 5 stars\nLovely lunch", "Lovely lunch"),
        ("1.0 out of 5 stars broke in a week", "broke in a week"),
        ("4.0 out of 5 starsGood value", "Good value"),
        ("5.0 out of 5 stars", ""),
        ("Reviewed in the United States on March 5, 2024\nVerified Purchase\nLoud fan.", "Loud fan."),
        (
            "Noisy\nReviewed in Canada on May 3, 2024\nColor: Red\nVerified Purchase\nIt hums.",
            "Noisy\nIt hums.",
        ),
        ("Cold soup.\nResponse from the owner: Our soup is great.", "Cold soup."),
        ("Cold soup.\nResponse from the owner 2 days ago\nOur soup is great.", "Cold soup."),
        ("Cold soup.\nResponse from the owner was rude.", "Cold soup.\nResponse from the owner was rude."),
        ("The media could not be loaded.\n  Loud fan.", "Loud fan."),
        ("✅ Trip Verified | Late again.", "Late again."),
        ("[This review was collected as part of a promotion.] Soft towels.", "Soft towels."),
        ("Fast. Review collected by and hosted on G2.com.\nCostly.", "Fast.\nCostly."),
        ("The host canceled this reservation 3 days before arrival. This is an automated posting.", ""),
    ],
)
def test_strip_site_labels_deletes_label(raw, expected):
    assert clean_text(raw) == expected


@pytest.mark.parametrize(
    "text",
    [
        "This lamp makes me read more",
        "I WANT TO READ MORE",
        "Makes Me Read More",
        "I expected... more",
        "I give it 4.0 out of 5 stars",
        "4 out of 5 stars. Good sound.",
        "3.0 out of 5 stars because it is loud",
        "The remake (Original) was better.",
    ],
)
def test_strip_site_labels_keeps_reviewer_text(text):
    assert clean_text(text) == text
