import io
import json
import re
import sys

import pytest

from opinionflow.cli import main

REVIEW = "The café was lovely but the wifi was slow."


@pytest.fixture
def analyze(capsys, monkeypatch):
    def run_command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return main(["analyze", *arguments]), *capsys.readouterr()

    return run_command


def test_analyze_lists_triplets_under_text(analyze):
    status, out, _ = analyze(REVIEW, "--features", "examples/hotel-features.txt")
    text, *rows = out.splitlines()
    assert (status, text) == (0, REVIEW)
    assert rows[1].split()[:-2] == ["wifi", "→", "internet", "slow"]
    assert [row.split()[-2][0] for row in rows] == ["+", "-"]


def test_analyze_highlights_and_escapes_control_codes(analyze, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    _, out, _ = analyze("The bed was awful. [red]\x1b]0;title\x07")
    assert "\x1b[1mbed\x1b[0m" in out
    assert r"[red]\x1b]0;title\x07" in re.sub("\x1b\\[[\\d;]*m", "", out)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_analyze_decodes_standard_input(analyze, encoding):
    assert analyze("--json", stdin=REVIEW.encode(encoding)) == analyze("--json", REVIEW)


def test_analyze_lines_option_splits_reviews(analyze):
    status, out, _ = analyze("--json", "--lines", stdin=b"The bed was awful.\r\n\r\nThe pool was lovely.\r\n")
    analyses = [json.loads(line) for line in out.splitlines()]
    assert (status, [analysis["reason"] for analysis in analyses]) == (0, [None, "empty", None])
    assert [triplet["feature"] for analysis in analyses for triplet in analysis["triplets"]] == [
        "bed",
        "pool",
    ]


def test_analyze_reports_no_opinion(analyze):
    assert analyze("We arrived on Monday.")[:2] == (0, "We arrived on Monday.\n  No opinion found.\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no words"), ("Das Zimmer war sehr schön und sauber.", "not English"), ("a " * 50_001, "100,000")],
    ids=["empty", "foreign", "long"],
)
def test_analyze_rejected_text_exits_2(analyze, text, message):
    status, out, err = analyze(stdin=text.encode())
    assert (status, out, message in err) == (2, "", True)
