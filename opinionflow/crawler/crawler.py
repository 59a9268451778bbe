"""Crawl paginated review listings into a JSON Lines file."""

import asyncio
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from httpx2 import URL, InvalidURL

from opinionflow.crawler.client import (
    CrawlAbortedError,
    CrawlLimits,
    FetchedPage,
    FetchError,
    SiteClient,
    TransientError,
    create_http_client,
    is_same_site,
)
from opinionflow.crawler.css_selectors import TEXT_ROLES, select_reviews, validate_selectors
from opinionflow.crawler.pagination import find_pagination_links, infer_next_page_url, resolve_link
from opinionflow.crawler.writer import ReviewWriter
from opinionflow.errors import InputError
from opinionflow.sources.schema_org.extract import extract_page_reviews
from opinionflow.sources.schema_org.microdata import parse_html


@dataclass
class CrawlStats:
    """The counters of a crawl, updated after each page."""

    page_count: int = 0
    failed_page_count: int = 0  # available, but not fetched or only partly parsed
    extracted_review_count: int = 0  # including duplicates
    written_review_count: int = 0
    # Start URLs whose first page failed or whose crawl was aborted.
    aborted_urls: list[str] = field(default_factory=list)
    reached_page_limit: bool = False


def crawl_reviews(
    urls: Sequence[str],
    output_path: Path,
    *,
    selectors: Mapping[str, str],
    limits: CrawlLimits,
    append: bool = False,
    on_warning: Callable[[str], None],
    on_progress: Callable[[CrawlStats], None] = lambda stats: None,
) -> CrawlStats:
    """Crawl the listing that starts at each of `urls`, and write its reviews to `output_path`.

    Args:
        urls: The first page of each listing.
        output_path: The JSON Lines file, which is appended to after each page.
        selectors: CSS selectors by role. Without the role `review`, schema.org markup is used.
        limits: The rate, retry, size and time limits.
        append: Whether `output_path` may already contain reviews.
        on_warning: Called with a message for each failed page or skipped link.
        on_progress: Called with the counters after each page.

    Returns:
        The final counters.

    Raises:
        InputError: A URL or selector is invalid, or `output_path` cannot be used.
        OpinionflowError: A write to `output_path` failed.
    """
    start_urls = [_parse_start_url(url) for url in urls]
    validate_selectors(selectors)
    crawler = _Crawler(ReviewWriter(output_path, append), selectors, limits, on_warning, on_progress)
    asyncio.run(crawler.crawl_listings(start_urls))
    return crawler.stats


def _parse_start_url(text: str) -> URL:
    try:
        url = URL(text.strip())
    except InvalidURL, UnicodeError:
        url = URL()
    if url.userinfo:  # Credentials would leak into messages and into every row's `url`.
        raise InputError(
            f"The URL for {url.host} contains a user name or password. Only public pages are crawled."
        )
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise InputError(f"{text!r} is not an HTTP or HTTPS URL, such as https://example.com/reviews.")
    return url.copy_with(fragment=None, raw_path=url.raw_path)


@dataclass
class _Crawler:
    writer: ReviewWriter
    selectors: Mapping[str, str]
    limits: CrawlLimits
    on_warning: Callable[[str], None]
    on_progress: Callable[[CrawlStats], None]
    stats: CrawlStats = field(default_factory=CrawlStats)

    async def crawl_listings(self, start_urls: list[URL]) -> None:
        async with create_http_client() as http_client:
            site_clients: dict[tuple[str, bytes], SiteClient] = {}
            for start_url in dict.fromkeys(start_urls):
                site_client = site_clients.setdefault(
                    (start_url.scheme, start_url.netloc), SiteClient(http_client, self.limits)
                )
                try:
                    await self._crawl_listing(site_client, start_url)
                except (FetchError, CrawlAbortedError) as error:
                    self.on_warning(f"{start_url}: {error}")
                    self.stats.aborted_urls.append(str(start_url))

    async def _crawl_listing(self, site_client: SiteClient, start_url: URL) -> None:
        seen_urls = {start_url}
        queue = deque([start_url])
        inferred_url = None
        for _ in range(self.limits.max_pages):
            url = queue.popleft()
            links = []
            try:
                page = await site_client.fetch_page(url)
                seen_urls.add(page.url)
                links = self._process_page(page)
            except (FetchError, InputError) as error:
                if url == start_url:
                    raise FetchError(str(error)) from None
                is_transient, is_inferred = isinstance(error, TransientError), url == inferred_url
                # A permanent error on an inferred URL only indicates the end of the listing.
                if isinstance(error, FetchError) and error.is_page_unavailable and not is_inferred:
                    self.on_warning(f"{url}: {error}")
                elif is_transient or not is_inferred:
                    self._record_failed_page(url, str(error))
                # The failed page may contain the only link to the rest of the listing.
                if is_transient and not is_inferred and (inferred_url := infer_next_page_url(url, seen_urls)):
                    links = [inferred_url]
            for link in dict.fromkeys(links):
                if link not in seen_urls:
                    seen_urls.add(link)
                    if is_same_site(link, url):
                        queue.append(link)
                    else:
                        redacted_link = link.copy_with(userinfo=b"")
                        self.on_warning(f"{url}: a link to another site was not followed: {redacted_link}")
            if not queue:
                return
        self.stats.reached_page_limit = True
        self.on_warning(
            f"{start_url}: stopped at --max-pages {self.limits.max_pages}. The next page is {queue[0]}"
        )

    def _process_page(self, page: FetchedPage) -> list[URL]:
        """Write the reviews on `page`, and return its pagination links."""
        document = parse_html(page.text)
        if "review" in self.selectors:
            reviews = list(select_reviews(document, self.selectors))
        else:
            reviews = extract_page_reviews(document, lambda cause: self._record_failed_page(page.url, cause))
        reviews = [review for review in reviews if not review.fields.keys().isdisjoint(TEXT_ROLES)]
        for review in reviews:
            review.fields.setdefault("url", str(page.url))
            if "://" not in review.fields["url"]:
                review.fields["url"] = str(resolve_link(page.url, review.fields["url"]) or page.url)
        self.stats.page_count += 1
        self.stats.extracted_review_count += len(reviews)
        self.stats.written_review_count += self.writer.write_new_reviews(reviews)
        self.on_progress(self.stats)
        links = find_pagination_links(document, page.url, self.selectors.get("next"))
        return links or list(filter(None, [resolve_link(page.url, page.next_link)]))

    def _record_failed_page(self, url: URL, cause: str) -> None:
        self.stats.failed_page_count += 1
        self.on_warning(f"{url}: {cause}")
