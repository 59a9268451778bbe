"""Test robots.txt handling, redirects, retries, limits and decoding."""

import asyncio
import gzip
import threading

import httpx2
import pytest
from httpx2 import URL

from opinionflow.crawler.client import CrawlLimits, FetchError, SiteClient, is_same_site
from opinionflow.crawler.robots import may_follow_robots_redirect
from tests.crawler.pages import make_page, make_redirect


@pytest.mark.parametrize("link_type", ["link", "redirect", "base", "password"])
def test_crawl_never_leaves_start_site(start_site, run_crawl, link_type):
    other_site = start_site({"/": make_page("Elsewhere")})
    site = start_site({})
    site.pages |= {
        "link": {"/": make_page("One", next_url=other_site.url)},
        "redirect": {"/": make_page("One", next_url="/2"), "/2": make_redirect(other_site.url)},
        "base": {"/": f'<base href="{other_site.url}">' + make_page("One", next_url="/2")},
        "password": {"/": make_page("One", next_url=site.url.replace("//", "//ann:secret@") + "/3")},
    }[link_type]
    warning_text = run_crawl(site).warning_text
    assert "another site" in warning_text
    assert "secret" not in warning_text
    assert other_site.requested_paths == []
    assert "/3" not in site.requested_paths


@pytest.mark.parametrize(
    ("origin", "url", "expected"),
    [
        ("http://a.test/", "https://A.test:443/x", True),
        ("https://a.test/", "http://a.test/", False),
        ("https://a.test/", "https://a.test:8443/", False),
        ("https://a.test/", "https://www.a.test/", False),
        ("http://a.test/", "ftp://a.test/", False),
    ],
)
def test_is_same_site_compares_scheme_host_and_port(origin, url, expected):
    assert is_same_site(URL(url), URL(origin)) == expected


@pytest.mark.parametrize("link", ["/private/2", "/moved"])
def test_crawl_obeys_robots_txt(start_site, run_crawl, request_delays, link):
    rules = "\ufeffUser-agent: opinionflow\nDisallow: /private/*\nCrawl-delay: 7"
    pages = {"/robots.txt": make_redirect("/rules"), "/rules": rules, "/moved": make_redirect("/private/2")}
    site = start_site(pages | {"/": make_page("One", next_url=link)})
    assert "robots.txt does not allow /private/2" in run_crawl(site).warning_text
    assert "/private/2" not in site.requested_paths
    assert set(request_delays[2:]) == {7}


def test_crawl_obeys_robots_txt_on_another_host(start_site, run_crawl):
    rules_site = start_site({"/rules": "User-agent: *\nDisallow: /2"})
    site = start_site(
        {"/robots.txt": make_redirect(f"{rules_site.url}/rules"), "/": make_page("One", next_url="/2")}
    )
    result = run_crawl(site)
    assert (result.texts, rules_site.requested_paths) == (["One"], ["/rules"])
    assert "robots.txt does not allow /2" in result.warning_text


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("https://cdn.test/r", True),
        ("http://intranet.test/r", False),
        ("ftp://cdn.test/r", False),
        ("https://ann:pw@cdn.test/r", False),
    ],
)
def test_may_follow_robots_redirect_only_to_public_web_address(target, expected, monkeypatch):
    def resolve_host(host, port):
        return [(None, None, None, "", ("127.0.0.1" if host == b"intranet.test" else "1.2.3.4", 0))]

    monkeypatch.setattr("socket.getaddrinfo", resolve_host)
    assert may_follow_robots_redirect(URL(target), URL("https://shop.test/robots.txt")) == expected


@pytest.mark.parametrize("agent", ["opinionflow/0.1", "OpinionFlow/0.1.0 (review crawler)"])
def test_crawl_obeys_group_with_versioned_user_agent(start_site, run_crawl, agent):
    site = start_site(
        {"/robots.txt": f"User-agent: *\nAllow: /\n\nUser-agent: {agent}\nDisallow: /", "/": make_page("One")}
    )
    assert "robots.txt does not allow /" in run_crawl(site).warning_text


def test_fetch_page_obeys_https_robots_txt_after_upgrade():
    responses = {
        "http://shop.test/robots.txt": httpx2.Response(404),
        "http://shop.test/": httpx2.Response(301, headers={"Location": "https://shop.test/"}),
        "https://shop.test/robots.txt": httpx2.Response(200, text="User-agent: *\nDisallow: /"),
    }
    transport = httpx2.MockTransport(lambda request: responses[str(request.url)])
    site_client = SiteClient(httpx2.AsyncClient(transport=transport, trust_env=False), CrawlLimits())
    with pytest.raises(FetchError, match="does not allow /"):
        asyncio.run(site_client.fetch_page(URL("http://shop.test/")))


def test_crawl_follows_link_header_with_several_relations(start_site, run_crawl):
    headers = {"Link": '</0>; rel="prev", </2>; rel="Next nofollow"'}
    assert run_crawl(start_site({"/": (200, headers, make_page("One")), "/2": make_page("Two")})).texts == [
        "One",
        "Two",
    ]


@pytest.mark.parametrize("robots", [(500, {}, ""), (429, {}, ""), "User-agent: *\nCrawl-delay: 86400"])
def test_crawl_aborts_on_unavailable_robots_txt_or_excessive_crawl_delay(start_site, run_crawl, robots):
    site = start_site({"/robots.txt": robots, "/": make_page("One")})
    assert run_crawl(site).aborted_urls
    assert set(site.requested_paths) == {"/robots.txt"}


@pytest.mark.parametrize("retry_after", ["86400", "9" * 400, "Fri, 31 Dec 2999 23:59:59 GMT"])
def test_crawl_aborts_on_excessive_retry_after(start_site, run_crawl, retry_after):
    site = start_site({"/": make_page("One", next_url="/2"), "/2": (429, {"Retry-After": retry_after}, "")})
    result = run_crawl(site)
    assert (result.texts, site.requested_paths.count("/2")) == (["One"], 1)
    assert "requires a delay" in result.warning_text
    assert result.aborted_urls


@pytest.mark.parametrize("retry_after", ["soon", "-5", "Thu, 01 Jan 1970 00:00:00 GMT"])
def test_crawl_retries_normally_on_invalid_retry_after(start_site, run_crawl, retry_after):
    assert run_crawl(
        start_site({"/": [(503, {"Retry-After": retry_after}, ""), make_page("One")]})
    ).texts == ["One"]


def make_endless_response(response_prefix):
    def write_response(handler):
        handler.wfile.write(response_prefix)
        while not threading.Event().wait(0.01):
            handler.wfile.write(b"x")

    return write_response


@pytest.mark.parametrize("response_prefix", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Endless: "])
def test_crawl_times_out_endless_response(start_site, run_crawl, response_prefix):
    assert (
        "timed out"
        in run_crawl(
            start_site({"/": make_endless_response(response_prefix)}),
            response_timeout_seconds=0.3,
            max_attempts=1,
        ).warning_text
    )


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 11_000_000, 1)), "larger than 10,000,000"),
        ((200, {"Content-Encoding": "gzip"}, "plain"), "cannot be read"),
        ((200, {"Content-Length": "9999"}, make_page("Cut short")), "connection failed"),
        (make_redirect("/2"), "redirects more than"),
        ((403, {}, make_page("Refused")), "HTTP 403"),
        ('<script type="application/ld+json">{"review": [</script>', "not valid JSON"),
        ("<div>" * 6000, "nested"),
    ],
    ids=lambda value: value if len(str(value)) < 30 else "",
)
def test_crawl_reports_failed_page_and_continues(start_site, run_crawl, response, cause):
    site = start_site(
        {
            "/": make_page("One", next_url="/2") + '<a href="/3">Next</a>',
            "/2": response,
            "/3": make_page("Three"),
        }
    )
    result = run_crawl(site)
    assert result.texts == ["One", "Three"]
    assert result.warning_text.startswith(f"{site.url}/2: ")
    assert cause in result.warning_text


@pytest.mark.parametrize(
    "response",
    [
        make_page("Café’s"),
        ('<meta charset="windows-1252">' + make_page("Café’s")).encode("cp1252"),
        (200, {"Content-Type": "text/html; charset=ISO-8859-1"}, make_page("Café’s").encode("cp1252")),
        (200, {"Content-Type": "text/html; charset=nonsense"}, make_page("Café’s")),
        (200, {"Content-Type": "text/html; charset=utf-8"}, '<meta charset="koi8-r">' + make_page("Café’s")),
        make_page("Café’s").encode("utf-16"),
        make_page("Café’s").encode("cp1252"),
        (200, {"Content-Type": "text/html; charset=iso8859-1"}, make_page("Café’s").encode("cp1252")),
        (200, {"Content-Type": "text/html; charset=ISO-8859-1"}, make_page("Café’s").encode("utf-8-sig")),
    ],
)
def test_crawl_decodes_as_browser_does(start_site, run_crawl, response):
    assert run_crawl(start_site({"/": response})).texts == ["Café’s"]
