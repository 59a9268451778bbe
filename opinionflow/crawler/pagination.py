"""Find the URLs of the subsequent pages of a review listing."""

import re
from collections.abc import Container
from contextlib import suppress

from httpx2 import URL, InvalidURL
from selectolax.lexbor import LexborHTMLParser

from opinionflow.crawler.css_selectors import split_selector

# Matches "?page=2", "&reviews_page=2", "?pageNumber=2", "/page/2" and "-page-2.html", not "?per_page=20".
_PAGE_NUMBER = re.compile(
    r"(?i)(?:[?&](?:(?!\w*per_?page)\w{0,20}page(?:_?(?:number|num|no))?|pg?)=|[/_-]page[/_-]?)(\d{1,6})(?!\d)"
)
_LAST_NUMBER = re.compile(r"[/=_-](\d{1,6})\D*\Z")
_NEXT_LINK_LABEL = re.compile(r"(?i)\W*(?:next(?: page)?|(?:next|older|more) reviews|older)\W*|[›»>→]")
_NEXT_LINK_SELECTOR = 'link[rel~="next" i], a[rel~="next" i], a.next, li.next > a'


def find_pagination_links(document: LexborHTMLParser, url: URL, selector: str | None) -> list[URL]:
    """Return the links from `document`, fetched from `url`, to subsequent pages on any site.

    If `selector` is given, only the links that it matches are returned.
    """
    base_element = document.css_first("base[href]")
    base_url = (base_element and resolve_link(url, base_element.attributes["href"])) or url
    if selector:
        css, attribute = split_selector(selector)
        hrefs = (node.attributes.get(attribute or "href") for node in document.css(css))
        return list(filter(None, (resolve_link(base_url, href) for href in hrefs)))
    links = [
        resolve_link(base_url, node.attributes.get("href")) for node in document.css(_NEXT_LINK_SELECTOR)
    ]
    listing_key, page_number = _split_page_number(url)
    for anchor in document.css("a[href]"):
        href = anchor.attributes["href"] or ""
        if _NEXT_LINK_LABEL.fullmatch(anchor.attributes.get("aria-label") or anchor.text().strip()[:40]):
            links.append(resolve_link(base_url, href))
        elif _PAGE_NUMBER.search(f"/{href}") and (link := resolve_link(base_url, href)):
            link_listing_key, link_page_number = _split_page_number(link)
            if link_listing_key == listing_key and link_page_number > page_number:
                links.append(link)
    return list(filter(None, links))


def _split_page_number(url: URL) -> tuple[list[str], int]:
    """Return the components of `url` that are common to all pages of its listing, and its page number."""
    path = url.raw_path.decode()
    match = _PAGE_NUMBER.search(path)
    listing_path = f"{path[: match.start()]}/{path[match.end() :]}" if match else path
    return sorted(re.findall(r"[^/?&.]+", listing_path)), int(match[1]) if match else 1


def infer_next_page_url(url: URL, seen_urls: Container[URL]) -> URL | None:
    """Return `url` with its page number incremented, or None if it has no page number."""
    path = url.raw_path.decode()
    labelled_match = _PAGE_NUMBER.search(path)
    match = labelled_match or _LAST_NUMBER.search(path)
    if match is None:
        return None
    previous_url, next_url = (
        url.copy_with(
            raw_path=f"{path[: match.start(1)]}{int(match[1]) + delta}{path[match.end(1) :]}".encode()
        )
        for delta in (-1, 1)
    )
    # An unlabelled number is a page number only if the URL with the preceding number is in `seen_urls`.
    return next_url if labelled_match or previous_url in seen_urls else None


def resolve_link(base_url: URL, link: str | None) -> URL | None:
    """Resolve `link` against `base_url` and drop its fragment. Return None unless it is an HTTP(S) URL."""
    with suppress(InvalidURL, ValueError):
        if link and (url := base_url.join(link.strip())).scheme in ("http", "https"):
            return url.copy_with(fragment=None)
    return None
