"""Parse robots.txt, and decide which of its redirects to follow."""

import re
import socket
from ipaddress import ip_address

from httpx2 import URL
from protego import Protego

USER_AGENT = "opinionflow"
# Site owners copy the full User-Agent header from their logs, although RFC 9309 allows only the token.
_VERSIONED_AGENT = re.compile(rf"(?i)(user-agent[ \t]*:[ \t]*{USER_AGENT})/[^\r\n]*")


def parse_robots(text: str) -> Protego:
    """Parse the content of a robots.txt file."""
    return Protego.parse(_VERSIONED_AGENT.sub(r"\1", text))


def may_follow_robots_redirect(target: URL, site_url: URL) -> bool:
    """Return whether the robots.txt of `site_url` may be fetched from `target`, on another site.

    RFC 9309 follows such redirects. A public site must not direct a request into a private network.
    """
    return (
        target.scheme in ("http", "https")
        and not target.userinfo
        and (not _is_private_host(target) or _is_private_host(site_url))
    )


def _is_private_host(url: URL) -> bool:
    try:
        return any(
            not ip_address(address[0]).is_global for *_, address in socket.getaddrinfo(url.raw_host, None)
        )
    except OSError:  # either the request fails too, or a proxy resolves the name
        return False
