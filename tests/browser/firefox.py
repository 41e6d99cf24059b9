"""A stock Firefox, driven by WebDriver BiDi. Playwright needs commands that Debian's build lacks."""

import json
import re
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.processes import PATIENCE_SECONDS, eventually

PREFERENCES = {
    "network.dns.disabled": True,  # so that it reaches nothing but the test's server
    "network.captive-portal-service.enabled": False,
    "browser.download.folderList": 2,  # the folder that is named in browser.download.dir
}


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self.faults = []
        self._command("session.new", capabilities={})
        self._command("session.subscribe", events=["log.entryAdded"])
        self._context = self._command("browsingContext.create", type="tab")["context"]

    def _command(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE_SECONDS)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _element(self, selector, text=""):
        """Waits for a visible element that holds this text."""
        holds = f"each.checkVisibility() && each.textContent.includes({json.dumps(text)})"
        script = f"[...document.querySelectorAll({json.dumps(selector)})].find((each) => {holds})"
        options = {"expression": script, "target": {"context": self._context}, "awaitPromise": False}
        return {"sharedId": eventually(lambda: self._command("script.evaluate", **options)["result"].get("sharedId"))}

    def open(self, url):
        self._command("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def expect(self, selector, text=""):
        self._element(selector, text)

    def choose(self, selector, path):
        self._command("input.setFiles", context=self._context, element=self._element(selector), files=[str(path)])

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self._element(selector, text)}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._command("input.performActions", context=self._context, actions=[mouse])


@contextmanager
def firefox(program, folder):
    """A tab whose downloads go to `folder`."""
    (profile := folder / "profile").mkdir()
    preferences = PREFERENCES | {"browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    log = folder / "firefox.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            address = eventually(lambda: re.search(r"BiDi listening on (ws://\S+)", log.read_text()))[1]
            with connect(f"{address}/session", proxy=None, open_timeout=PATIENCE_SECONDS) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
