import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from opinionflow.errors import InputError
from opinionflow.runners.flink.rest_client import FlinkRestClient


class NewerFlinkHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"flink-version": "2.0.1"}).encode())


def test_get_slot_counts_rejects_unsupported_flink_version():
    with HTTPServer(("127.0.0.1", 0), NewerFlinkHandler) as server:
        threading.Thread(target=server.handle_request).start()
        with pytest.raises(InputError, match=r"runs Flink 2\.0\.1, but the job requires Flink 1\.20"):
            FlinkRestClient(f"127.0.0.1:{server.server_port}").get_slot_counts()
