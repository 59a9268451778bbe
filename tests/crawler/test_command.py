"""Test the `crawl` command's argument validation and output."""

import argparse

import pytest

from opinionflow.cli.crawl import add_parser
from opinionflow.crawler.client import CrawlLimits
from opinionflow.errors import InputError, OpinionflowError
from tests.crawler.pages import make_page


def run_command(*arguments):
    parser = argparse.ArgumentParser()
    add_parser(parser.add_subparsers())
    args = parser.parse_args(["crawl", *map(str, arguments)])
    args.handler(args)


def test_command_reports_missing_page_and_succeeds(start_site, output_path, capsys):
    run_command(start_site({"/": make_page("One", "Two", next_url="/gone")}).url, "--output", output_path)
    captured = capsys.readouterr()
    assert "Reviews written: 2. Pages read: 1." in captured.out
    assert "/gone: HTTP 404" in captured.err


def test_command_fails_after_lost_page_and_keeps_reviews(start_site, output_path):
    site = start_site({"/": make_page("One", next_url="/2"), "/2": (503, {}, "")})
    with pytest.raises(OpinionflowError, match=r"Failed pages: 1\..*--append"):
        run_command(site.url, "--output", output_path)
    assert "One" in output_path.read_text()


def test_command_fails_at_default_page_limit_only(start_site, output_path, monkeypatch):
    monkeypatch.setattr(CrawlLimits, "max_pages", 1)
    site = start_site({"/": make_page("One", next_url="/2")})
    run_command(site.url, "--output", output_path, "--max-pages", 1)
    with pytest.raises(OpinionflowError, match="a higher --max-pages"):
        run_command(site.url, "--output", output_path, "--append")


@pytest.mark.parametrize(("pages", "error"), [({}, OpinionflowError), ({"/": "<p>Hello"}, InputError)])
def test_command_fails_without_reviews(start_site, output_path, pages, error):
    with pytest.raises(OpinionflowError) as raised:
        run_command(start_site(pages).url, "--output", output_path)
    assert raised.type is error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["SITE", "reviews.html"], "not an HTTP or HTTPS URL"),
        (["LOGIN"], "user name or password"),
        (["SITE", "--select", "review=div["], "not a CSS selector"),
        (["SITE", "--select", "body=p"], "no role 'body'"),
        (["SITE", "--select", "text=p"], "Add --select review="),
        (["SITE", "--select", ".review"], "ROLE=CSS"),
        (["SITE", "--max-pages", "0"], "1 or more"),
        (["SITE", "--delay", "nan"], "0 or more"),
    ],
)
def test_command_rejects_invalid_arguments_before_any_request(start_site, output_path, arguments, message):
    site = start_site({})
    urls = {"SITE": site.url, "LOGIN": site.url.replace("//", "//ann:secret@")}
    with pytest.raises(InputError, match=message) as raised:
        run_command(*(urls.get(argument, argument) for argument in arguments), "--output", output_path)
    assert "secret" not in str(raised.value)
    assert site.requested_paths == []
    assert not output_path.exists()
