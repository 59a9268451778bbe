"""Drive Debian's Firefox through WebDriver BiDi. Playwright needs commands that Firefox ESR lacks."""

import itertools
import json
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from benchmarks.browser import find_executable

_TIMEOUT_SECONDS = 60
# Without these, Firefox contacts its vendor's hosts at startup.
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
}
_EVENTS = ["log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"]
_KEY_CODES = {"Tab": "\ue004", "Enter": "\ue006", "ArrowDown": "\ue015"}


@contextmanager
def open_firefox_page(profile_directory):
    """Start a headless Firefox that listens on loopback, and yield a `FirefoxPage`."""
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in _PREFERENCES.items())
    (profile_directory / "user.js").write_text("".join(lines))
    command = [find_executable("firefox-esr"), "--headless", "--remote-debugging-port=0"]
    with subprocess.Popen(
        [*command, "--profile", profile_directory], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            port = _wait_for_port(profile_directory / "WebDriverBiDiServer.json")
            with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as connection:
                yield FirefoxPage(connection)
        finally:
            process.terminate()


def _wait_for_port(path):
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not (path.exists() and (text := path.read_text())):
        assert time.monotonic() < deadline, f"Firefox did not write {path} within {_TIMEOUT_SECONDS} s."
        time.sleep(0.1)
    return json.loads(text)["ws_port"]


class FirefoxPage:
    """A tab, with the methods of `ChromiumPage` in conftest.py."""

    def __init__(self, connection):
        self.events = []
        self._connection, self._command_ids = connection, itertools.count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]
        self._send("session.subscribe", events=_EVENTS, contexts=[self._context])

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def set_viewport_size(self, viewport):
        self._send("browsingContext.setViewport", context=self._context, viewport=viewport)

    def evaluate(self, expression, argument=None):
        """Return the awaited value of `expression`, which is called with `argument` if it is a function."""
        script = f"""(async (value) => JSON.stringify(
          await (typeof value === "function" ? value({json.dumps(argument)}) : value) ?? null
        ))({expression})"""
        response = self._send(
            "script.evaluate", expression=script, target={"context": self._context}, awaitPromise=True
        )
        assert response["type"] == "success", response["exceptionDetails"]["text"]
        return json.loads(response["result"]["value"])

    def click_at(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        self._perform_actions(
            "pointer", move, *({"type": f"pointer{end}", "button": 0} for end in ("Down", "Up"))
        )

    def press_key(self, key):
        value = _KEY_CODES.get(key, key)
        self._perform_actions("key", *({"type": f"key{end}", "value": value} for end in ("Down", "Up")))

    def _perform_actions(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def _send(self, method, **parameters):
        command_id = next(self._command_ids)
        self._connection.send(json.dumps({"id": command_id, "method": method, "params": parameters}))
        while (message := json.loads(self._connection.recv(_TIMEOUT_SECONDS))).get("id") != command_id:
            event = message["params"]
            self.events.append(event["request"]["url"] if "request" in event else str(event))
        assert message["type"] == "success", message
        return message["result"]
