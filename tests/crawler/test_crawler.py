"""Test pagination, selectors and the output file."""

import pytest

from opinionflow.crawler.client import CrawlLimits
from opinionflow.crawler.crawler import crawl_reviews
from opinionflow.errors import InputError
from tests.crawler.pages import make_page


def test_crawl_writes_each_review_once_despite_throttling_errors_and_link_cycle(
    start_site, run_crawl, request_delays
):
    pages = {
        f"/r?page={number}": make_page(
            "Pinned", f"Review {number}a", f"Review {number}b", next_url=f"?page={number % 50 + 1}#top"
        )
        for number in range(1, 51)
    }
    pages["/r"] = pages["/r?page=1"]
    pages["/r?page=7"] = [(429, {"Retry-After": "12"}, ""), pages["/r?page=7"]]
    pages["/r?page=20"] = [(500, {}, ""), lambda handler: None, pages["/r?page=20"]]
    pages["/r?page=33"] = (503, {}, "")
    site = start_site(pages)

    result = run_crawl(site, "/r")

    assert result.texts == ["Pinned"] + [
        f"Review {number}{suffix}" for number in range(1, 51) if number != 33 for suffix in "ab"
    ]
    assert result.warning_text == f"{site.url}/r?page=33: HTTP 503 Service Unavailable"
    assert not result.aborted_urls
    assert [site.requested_paths.count(f"/r?page={number}") for number in (2, 7, 20, 33)] == [1, 2, 3, 4]
    assert request_delays[site.requested_paths.index("/r?page=7") + 1] == 12
    assert min(request_delays[1:]) == 1
    assert all(agent.startswith("opinionflow/") for agent in site.user_agents)


@pytest.mark.parametrize(
    "first_page",
    [
        make_page("One") + '<link rel="next" href="/list/?page=2">',
        make_page("One") + '<a href="/list/?page=2">Next »</a>',
        make_page("One") + '<base href="/list/"><a href="?page=2" aria-label="Next page"><svg/></a>',
        make_page("One")
        + '<a href="/list/?page=2">2</a><a href="/blog?page=2">2</a><a href="?per_page=9">9</a>',
        (200, {"Link": '</list/?page=2>; rel="next"'}, make_page("One")),
    ],
)
def test_crawl_follows_only_pagination_links(start_site, run_crawl, first_page):
    site = start_site(
        {"/list/": first_page, "/list/?page=2": make_page("Two") + '<a href="/about">About</a>'}
    )
    assert run_crawl(site, "/list/").texts == ["One", "Two"]
    assert site.requested_paths == ["/robots.txt", "/list/", "/list/?page=2"]


@pytest.mark.parametrize(("start_path", "expected_texts"), [("/r/7", ["Seven", "Nine"]), ("/", ["Seven"])])
def test_crawl_skips_failed_page_only_in_numbered_listing(start_site, run_crawl, start_path, expected_texts):
    site = start_site(
        {start_path: make_page("Seven", next_url="/r/8"), "/r/8": (500, {}, ""), "/r/9": make_page("Nine")}
    )
    assert run_crawl(site, start_path).texts == expected_texts


def test_crawl_fetches_start_url_linked_from_another_site(start_site, output_path):
    second = start_site({"/": make_page("Two")})
    first = start_site({"/": make_page("One", next_url=f"{second.url}/")})
    stats = crawl_reviews(
        [first.url, second.url], output_path, selectors={}, limits=CrawlLimits(), on_warning=print
    )
    assert stats.written_review_count == 2


def test_crawl_stops_at_max_pages(start_site, run_crawl):
    result = run_crawl(
        start_site({f"/{number}": make_page(f"R{number}", next_url=f"/{number + 1}") for number in range(9)}),
        "/0",
        max_pages=3,
    )
    assert result.texts == ["R0", "R1", "R2"]
    assert "--max-pages 3" in result.warning_text


def test_crawl_writes_reviews_before_next_request(start_site, run_crawl, output_path):
    file_snapshots = []
    run_crawl(
        start_site(
            {
                "/": make_page("One", next_url="/2"),
                "/2": lambda handler: file_snapshots.append(output_path.read_text()),
            }
        )
    )
    assert '"One"' in file_snapshots[0]


def test_crawl_preserves_equal_texts_and_reused_ids(start_site, run_crawl):
    first = make_page(
        {"reviewBody": "Great!", "author": "Ann"}, {"reviewBody": "A", "identifier": 1}, next_url="/2"
    )
    second = make_page({"reviewBody": "Great!", "author": "Bo"}, {"reviewBody": "B", "identifier": 1})
    result = run_crawl(start_site({"/": first, "/2": second}))
    assert result.texts == ["Great!", "A", "Great!", "B"]
    assert len({row["review_id"] for row in result.rows}) == 4
    assert "Ann" not in str(result.rows)


def test_crawl_uses_css_selectors(start_site, run_crawl):
    site = start_site(
        {
            "/": """<h1>Inn</h1><div class="r" data-id="007"><p>Good  bed</p><p>Bad view</p>
                <time datetime="2024-03-05">March</time><i title="4 out of 5"></i></div>
                <div class="r"></div><button data-to="/2"></button>""",
            "/2": '<h1>Inn</h1><div class="r"><p>Two</p></div>',
        }
    )
    selectors = {"review": ".r", "review_id": "@data-id", "entity": "h1", "text": "p", "date": "time"}
    result = run_crawl(site, selectors=selectors | {"rating": "i@title", "next": "button@data-to"})
    assert result.texts == ["Good bed\nBad view", "Two"]
    assert result.rows[0] == {
        "review_id": "007",
        "entity": "Inn",
        "text": "Good bed\nBad view",
        "date": "2024-03-05",
        "rating": "4 out of 5",
        "url": f"{site.url}/",
    }


def test_crawl_only_appends_to_existing_file(start_site, run_crawl, output_path):
    site = start_site({"/": [make_page("One"), make_page("New", "One")]})
    run_crawl(site)
    with pytest.raises(InputError, match="--append"):
        run_crawl(site)
    assert run_crawl(site, append=True).texts == ["One", "New"]
    output_path.write_text("my notes")
    with pytest.raises(InputError, match="Line 1"):
        run_crawl(site, append=True)
    assert output_path.read_text() == "my notes"
