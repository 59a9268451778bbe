import random

import pytest

from tests.mining.themes.factories import build_rows, map_themes, run_themes

RIDE_COMPLAINTS = {
    "driver|cancels|service": 12,
    "driver|cancelled the ride|billing": 4,
    "|cancelled|service": 6,
    "driver|rude|service": 9,
    "driver|never arrived|service": 7,
    "app|crashes|reliability": 8,
    "|keeps crashing|reliability": 4,
    "app|won't sync|reliability": 6,
}


def test_discover_themes_separates_statements_and_joins_their_wordings():
    assert map_themes(build_rows(RIDE_COMPLAINTS)) == {
        "driver|cancels": "driver: cancels",
        "driver|cancelled the ride": "driver: cancels",
        "|cancelled": "driver: cancels",
        "driver|rude": "driver: rude",
        "driver|never arrived": "driver: never arrived",
        "app|crashes": "keeps crashing",
        "|keeps crashing": "keeps crashing",
        "app|won't sync": "won't sync",
    }


@pytest.mark.parametrize(
    ("review_counts", "expected"),
    [
        (
            {
                "product|stopped working|reliability": 5,
                "earphone|doesn't work|reliability": 3,
                "|not working|quality": 1,
            },
            "stopped working",
        ),
        (
            {"parking|expensive|price": 6, "parking|$50 a day|price": 1, "parking fee|steep|price": 2},
            "parking: expensive",
        ),
        ({"|rude|service": 5, "staff|rude|service": 5, "manager|rude|service": 5}, "rude"),
        (
            {"support|terrible|service": 6, "support|useless|service": 3, "support|no|service": 3},
            "support: terrible",
        ),
        ({"log in|can't|usability": 3, "log in|unable to|usability": 2}, "log in: can't"),
        ({"ad|too many|usability": 3, "ad|so many|usability": 1}, "ad: too many"),
        ({"|low cost|price": 5, "|expensive|price": 4}, "expensive"),
        ({"fridge|no|features": 3, "refrigerator|lack of|features": 1}, "no fridge"),
        ({"driver|accepting|service": 4, "driver|not accepting|service": 3}, "driver: not accepting"),
        ({"fee|no|price": 4, "fee|too high|price": 3}, "fee: too high"),
        ({"ticket|50 euros|price": 3, "ticket|$60|price": 1}, "ticket: price"),
        ({"|would wait|wait": 3, "|45 minutes|wait": 2}, "long wait"),
        ({'driver|"rude|service': 3}, "driver: rude"),
        ({"mic|not working|reliability": 9, "mic|bad|performance": 5}, "mic: not working"),
        ({"connectivity|poor|reliability": 12, "|disconnects|reliability": 4}, "connectivity: poor"),
        ({"|noisy|noise": 9, "noise|awful|location": 3}, "noisy"),
        ({"account|blocked|reliability": 6, "account|locked|reliability": 4}, "account: blocked"),
        ({"|stopped working|reliability": 5, "|only 2 months|reliability": 3}, "stopped working"),
    ],
)
def test_discover_themes_finds_one_theme(review_counts, expected):
    assert set(map_themes(build_rows(review_counts)).values()) == {expected}


@pytest.mark.parametrize(
    "statements",
    [
        ("room|small|size", "bathroom|small|size"),
        ("parking|expensive|price", "breakfast|expensive|price"),
        ("parking|expensive|price", "|expensive|price"),
        ("food|bad|food", "food|stale|food"),
        ("|runs small|size", "|runs large|size"),
        ("room|noisy|", "room|dirty|"),
    ],
)
def test_discover_themes_keeps_statements_apart(statements):
    themes = map_themes(build_rows(dict.fromkeys(statements, 5)))
    assert list(themes.values()) == [": ".join(filter(None, text.split("|")[:2])) for text in statements]


@pytest.mark.parametrize(
    "statement",
    [
        "app|worst|overall",
        "room|awful|overall",
        "app|terrible|quality",
        "|no|features",
        "|to|wait",
        "room|bad|",
    ],
)
def test_discover_themes_ignores_bare_verdict_or_fragment(statement):
    assert set(map_themes(build_rows({statement: 20})).values()) == {None}


def test_discover_themes_requires_three_distinct_reviews():
    wordings = dict.fromkeys(("room|small|size", "room|too small|size", "room|tiny|size"), 1)
    assert None not in map_themes(build_rows(wordings)).values()
    assert set(map_themes(build_rows(wordings, review_id="same")).values()) == {None}
    assert set(map_themes(build_rows(wordings, copy=True)).values()) == {None}


def test_discover_themes_names_request_by_what_is_asked_for():
    rows = build_rows(
        {
            "dark mode|please add|features": 3,
            "dark mode|wish it had|design": 1,
            "issue|please fix|reliability": 9,
        },
        request=True,
    )
    assert list(map_themes(rows).values()) == ["dark mode", "dark mode", None]


def test_discover_themes_ignores_requests_that_do_not_agree():
    phrases = ["would like to be able", "need to", "please verify", "stop changing", "should be free"]
    statements = {f"account|{phrase}|features": 1 for phrase in phrases}
    rows = build_rows(statements, request=True, term_feature="account")
    assert set(map_themes(rows).values()) == {None}


def test_discover_themes_joins_stated_needs_across_subjects():
    statements = {"room|needs painting|quality": 1, "product|needs painting|quality": 2}
    triplets = run_themes(build_rows(statements))[1]
    assert (
        triplets.select(["kind", "theme"]).to_pylist() == [{"kind": "request", "theme": "needs painting"}] * 3
    )


def test_discover_themes_separates_requests_that_share_salient_feature():
    terms = ["dark mode", "offline mode", "option to export", "option to undo"]
    rows = build_rows({f"{term}|please add|features": 3 for term in terms}, request=True, term_feature="mode")
    assert list(map_themes(rows).values()) == terms


def test_discover_themes_makes_names_unique_within_group_only():
    statement = {"room|cool|comfort": 3}
    rows = [*build_rows(statement), *build_rows(statement, polarity=0.5), *build_rows(statement, group="b")]
    themes = run_themes(rows)[1].select(["group", "kind", "theme"]).to_pylist()
    assert {tuple(row.values()) for row in themes} == {
        ("", "complaint", "room: cool"),
        ("", "praise", "room: cool (2)"),
        ("b", "complaint", "room: cool"),
    }


def test_discover_themes_is_independent_of_row_order():
    rows = build_rows(dict.fromkeys(RIDE_COMPLAINTS, 3))
    assert run_themes(random.Random(0).sample(rows, len(rows)))[0] == run_themes(rows)[0]


def test_discover_themes_keeps_stored_names_and_adds_supported_themes():
    centres, _ = run_themes(build_rows(RIDE_COMPLAINTS))
    rows = build_rows(
        RIDE_COMPLAINTS | {"driver|keeps cancelling|service": 90, "map|inaccurate|performance": 3}
    )
    assert map_themes(rows)["driver|cancels"] == "driver: keeps cancelling"
    themes = map_themes(rows, centres)
    assert themes.items() >= map_themes(build_rows(RIDE_COMPLAINTS)).items()
    assert themes["driver|keeps cancelling"] == "driver: cancels"
    assert themes["map|inaccurate"] == "map: inaccurate"


def test_discover_themes_drops_words_that_no_review_has():
    remaining = {"room|loud|noise": 2, "room|could hear traffic|noise": 1}
    centres, _ = run_themes(build_rows(remaining | {"room|noisy zanzibar|noise": 9}))
    assert "room: noisy zanzibar" in centres["theme"].to_pylist()
    centres, triplets = run_themes(build_rows(remaining), centres)
    assert "zanzibar" not in str(centres.to_pylist())
    assert set(triplets["theme"].to_pylist()) == {"room: loud"}


def test_assign_themes_matches_keys_beyond_bound(monkeypatch):
    monkeypatch.setattr("opinionflow.mining.themes.keys.MAX_KEYS", 1)
    rows = build_rows(
        {"driver|cancels|service": 5, "driver|keeps cancelling|billing": 1, "driver|speeding|safety": 4}
    )
    assert list(map_themes(rows).values()) == ["driver: cancels", "driver: cancels", None]
