"""Fetch pages from one site, subject to its robots.txt, a rate limit, and size and time limits."""

from asyncio import sleep, timeout
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from time import monotonic

import httpx2
from httpx2 import URL
from protego import Protego
from w3lib.encoding import html_to_unicode

from opinionflow.crawler.robots import USER_AGENT, may_follow_robots_redirect, parse_robots
from opinionflow.errors import OpinionflowError

_MAX_REDIRECTS = 10
_TRANSIENT_STATUS_CODES = frozenset({408, 425, 429, 500, 502, 503, 504, *range(520, 525)})


@dataclass(frozen=True)
class CrawlLimits:
    """The rate, retry, size and time limits of a crawl."""

    max_pages: int = 100  # per start URL
    delay_seconds: float = 1.0  # between requests, unless robots.txt sets a longer Crawl-delay
    backoff_seconds: float = 1.0  # before the first retry, doubled for each later one
    max_attempts: int = 4
    response_timeout_seconds: float = 30.0  # for the headers and the complete body
    max_response_bytes: int = 10_000_000  # after decompression
    max_delay_seconds: float = 300.0  # a longer Retry-After or Crawl-delay aborts the site's crawl


@dataclass(frozen=True)
class FetchedPage:
    """A successful response with its decoded body."""

    url: URL  # after redirects
    text: str
    next_link: str | None  # from the Link header


class FetchError(OpinionflowError):
    """One page could not be fetched."""

    def __init__(self, cause: str, status_code: int | None = None) -> None:
        super().__init__(cause)
        self.status_code = status_code

    @property
    def is_page_unavailable(self) -> bool:
        """Whether the site has no such page for a crawler, so that no review was missed."""
        return isinstance(self, DisallowedError) or self.status_code in (404, 410)


class TransientError(FetchError):
    """A request failed, and a retry may succeed."""


class DisallowedError(FetchError):
    """robots.txt does not allow the page."""


class CrawlAbortedError(OpinionflowError):
    """No further request may be sent to the site."""


def create_http_client() -> httpx2.AsyncClient:
    """Create an HTTP client that identifies the crawler and does not follow redirects."""
    # Asynchronous only because `asyncio.timeout` bounds a complete response; socket timeouts do not.
    user_agent = f"{USER_AGENT}/{version('opinionflow')} (review crawler)"
    headers = {"User-Agent": user_agent, "Accept": "text/html, */*"}
    return httpx2.AsyncClient(headers=headers, follow_redirects=False, timeout=None)


def is_same_site(url: URL, origin: URL) -> bool:
    """Return whether `url` has the host, port and scheme of `origin`, or is its upgrade to https."""
    is_upgrade = (origin.scheme, url.scheme, origin.port) == ("http", "https", None)
    is_same_server = (url.raw_host, url.port) == (origin.raw_host, origin.port)
    return is_same_server and not url.userinfo and (url.scheme == origin.scheme or is_upgrade)


class SiteClient:
    """The single path for requests to one site, which enforces its robots.txt and the crawl limits."""

    def __init__(self, http_client: httpx2.AsyncClient, limits: CrawlLimits) -> None:
        self._http_client = http_client
        self._limits = limits
        self._robots_by_scheme: dict[str, Protego] = {}  # http and https each have their own robots.txt
        self._delay_seconds = limits.delay_seconds
        self._next_request_time = 0.0

    async def fetch_page(self, url: URL) -> FetchedPage:
        """Fetch `url`, following same-site redirects and retrying transient errors.

        Raises:
            FetchError: The page is disallowed, unavailable or over a limit.
            CrawlAbortedError: robots.txt is unavailable, or the site requires too long a delay.
        """
        return await self._follow_redirects(url, is_robots_file=False)

    async def _get_robots(self, url: URL) -> Protego:
        """Return the rules that apply to `url`, fetching them on first use."""
        if url.scheme in self._robots_by_scheme:
            return self._robots_by_scheme[url.scheme]
        # RFC 9309: a missing file allows every path, and an unreachable one disallows every path.
        try:
            text = (await self._follow_redirects(url.join("/robots.txt"), is_robots_file=True)).text
        except FetchError as error:
            if isinstance(error, TransientError) or not 400 <= (error.status_code or 0) < 500:
                raise CrawlAbortedError(
                    f"robots.txt cannot be fetched, so every page is disallowed: {error}"
                ) from None
            text = ""
        robots = self._robots_by_scheme[url.scheme] = parse_robots(text)
        self._delay_seconds = max(self._delay_seconds, robots.crawl_delay(USER_AGENT) or 0.0)
        self._delay_next_request(self._delay_seconds)
        return robots

    async def _follow_redirects(self, first_url: URL, is_robots_file: bool) -> FetchedPage:
        url = first_url
        for _ in range(_MAX_REDIRECTS + 1):
            if not is_robots_file and not (await self._get_robots(url)).can_fetch(str(url), USER_AGENT):
                raise DisallowedError(f"robots.txt does not allow {url.path}")
            result = await self._send_with_retries(url)
            if isinstance(result, FetchedPage):
                return result
            if not is_same_site(result, url):
                cause = f"it redirects to another site, {result.copy_with(userinfo=b'')}"
                if not is_robots_file:
                    raise FetchError(f"{cause}. To crawl that site, pass its URL as an argument")
                if not may_follow_robots_redirect(result, first_url):
                    raise FetchError(f"{cause}, which is not a public web address")
            url = result
        raise FetchError(f"it redirects more than {_MAX_REDIRECTS} times")

    async def _send_with_retries(self, url: URL) -> FetchedPage | URL:
        for attempt in range(self._limits.max_attempts - 1):
            try:
                return await self._send_request(url)
            except TransientError:
                self._delay_next_request(self._limits.backoff_seconds * 2**attempt)
        return await self._send_request(url)

    def _delay_next_request(self, seconds: float) -> None:
        self._next_request_time = max(self._next_request_time, monotonic() + seconds)

    async def _send_request(self, url: URL) -> FetchedPage | URL:
        """Send one GET request, and return the page or the redirect target."""
        wait_seconds = self._next_request_time - monotonic()
        if wait_seconds > max(self._limits.max_delay_seconds, self._limits.delay_seconds):
            raise CrawlAbortedError(
                f"the site requires a delay of {wait_seconds:,.0f} seconds, so the crawl was aborted"
            )
        await sleep(wait_seconds)
        timeout_seconds = self._limits.response_timeout_seconds
        try:
            async with timeout(timeout_seconds), self._http_client.stream("GET", url) as response:
                return await self._read_response(response)
        except TimeoutError:
            raise TransientError(f"the response timed out after {timeout_seconds:g} seconds") from None
        except httpx2.TransportError as error:
            raise TransientError(f"the connection failed ({str(error) or type(error).__name__})") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise FetchError(f"the response cannot be read ({error})") from None
        finally:
            self._delay_next_request(self._delay_seconds)

    async def _read_response(self, response: httpx2.Response) -> FetchedPage | URL:
        self._delay_next_request(_parse_retry_after(response.headers.get("Retry-After", "")))
        if response.next_request is not None:
            return response.next_request.url.copy_with(fragment=None)
        if not response.is_success:
            error_type = TransientError if response.status_code in _TRANSIENT_STATUS_CODES else FetchError
            raise error_type(f"HTTP {response.status_code} {response.reason_phrase}", response.status_code)
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > self._limits.max_response_bytes:
                raise FetchError(f"the response is larger than {self._limits.max_response_bytes:,} bytes")
        _, text = html_to_unicode(response.headers.get("Content-Type"), bytes(body), url=str(response.url))
        next_links = (
            link["url"] for link in response.links.values() if "next" in link.get("rel", "").lower().split()
        )
        return FetchedPage(response.url, text, next(next_links, None))


def _parse_retry_after(value: str) -> float:
    """Convert a Retry-After `value`, in seconds or as an HTTP date, to seconds from now; 0 if invalid."""
    try:
        if value.replace(".", "", 1).isdecimal():
            return float(value)
        retry_time = parsedate_to_datetime(value)
    except ValueError, OverflowError:
        return 0.0
    return (retry_time.replace(tzinfo=retry_time.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
