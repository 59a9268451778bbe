import pytest

from opinionflow.mining.cleaning.markup import clean_text


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("---{ Music }---\n☑ Wonderful\n☐ Fine\n☐ Poor", "Music: Wonderful"),
        (
            "My view.\n\n~ Bugs ~\n🔲 None\n✅ Many\n✅ Fatal\n\nPrice:\n🔲 Fair\n✅ Too high\n🔲 Free"
            "\n\nAvoid it.",
            "My view.\nBugs: Many\nFatal\nPrice: Too high\nAvoid it.",
        ),
        ("---{Story}--- ☐ Good ☑ Dull ☐ Bad ---{Audio}--- ☑ Clear ☐ Bad", "Story: Dull\nAudio: Clear"),
        ("[h1]Controls[/h1]\n[ ] Tight\n[x] Clumsy", "Controls: Clumsy"),
        ("☐ Great plot\n☑️ Boring plot", "Boring plot"),
        ("I played it for a week.\n☐ Great plot\n☒ Boring plot", "I played it for a week.\nBoring plot"),
    ],
)
def test_resolve_checklists_keeps_checked_options(raw, expected):
    assert clean_text(raw) == expected


@pytest.mark.parametrize(
    "text", ["□ Good bed\n□ Bad view", "✅ Good bed\n❌ Bad view", "It returns [] often"]
)
def test_resolve_checklists_keeps_bullets(text):
    assert clean_text(text) == text
