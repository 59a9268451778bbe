"""A proxy for the GCS emulator. Its arguments are its own port and the emulator's address.

It needs its own process, because Arrow holds the GIL during some requests.
"""

import sys
from contextlib import closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class TranscodingProxy(BaseHTTPRequestHandler):
    """Adds the header that GCS sends with a decompressed object, and that the emulator omits."""

    def do_GET(self):
        with closing(HTTPConnection(sys.argv[2])) as connection:
            connection.request("GET", self.path, headers=self.headers)
            response = connection.getresponse()
            self.send_response_only(response.status)
            for name, value in response.getheaders():
                if name != "Transfer-Encoding":
                    self.send_header(name, value)
            if response.getheader("X-Goog-Stored-Content-Encoding") == "gzip":
                self.send_header("X-GUploader-Response-Body-Transformations", "gunzipped")
            self.end_headers()
            self.wfile.write(response.read())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), TranscodingProxy).serve_forever()
