"""Fixtures that serve sites on loopback and crawl them with a fake clock."""

import json
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from opinionflow.crawler import client
from opinionflow.crawler.client import CrawlLimits
from opinionflow.crawler.crawler import crawl_reviews


class SiteHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requested_paths.append(self.path)
        site.user_agents.add(self.headers["User-Agent"])
        response = site.pages.get(self.path, (404, {}, ""))
        if isinstance(response, list):  # one response per request; the last one repeats
            response = response.pop(0) if len(response) > 1 else response[0]
        with suppress(ConnectionError):
            if callable(response):
                response(self)
                return
            status, headers, body = (200, {}, response) if isinstance(response, str | bytes) else response
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def start_site(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    servers = []

    def start_site(pages):
        server = ThreadingHTTPServer(("127.0.0.1", 0), SiteHandler)
        server.pages, server.requested_paths, server.user_agents = pages, [], set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        servers.append(server)
        return server

    yield start_site
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(autouse=True)
def request_delays(monkeypatch):
    """Record the delay before each request, using a fake clock that only `sleep` advances."""
    delays = []

    async def sleep(seconds):
        delays.append(max(0, seconds))

    monkeypatch.setattr(client, "sleep", sleep)
    monkeypatch.setattr(client, "monotonic", lambda: sum(delays))
    return delays


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "reviews.jsonl"


@pytest.fixture
def run_crawl(output_path):
    def run_crawl(site, path="/", selectors=None, append=False, **limits):
        warnings = []
        stats = crawl_reviews(
            [site.url + path],
            output_path,
            selectors=selectors or {},
            limits=replace(CrawlLimits(), **limits),
            append=append,
            on_warning=warnings.append,
        )
        rows = [json.loads(line) for line in output_path.read_bytes().splitlines()]
        texts = [row.get("text") for row in rows]
        return SimpleNamespace(
            rows=rows, texts=texts, warning_text="\n".join(warnings), aborted_urls=stats.aborted_urls
        )

    return run_crawl
