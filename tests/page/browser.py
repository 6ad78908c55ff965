"""Headless Chromium, driven through ChromeDriver's WebDriver protocol on loopback."""
import base64
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import urllib.error
import urllib.request

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
ENTER, SHIFT, ESCAPE, DOWN = "\ue007", "\ue008", "\ue00c", "\ue015"
TIMEOUT_S = 180
# The last one keeps the browser's own services, and anything that a page asked for, off the network.
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--host-resolver-rules=MAP * ~NOTFOUND"]


def find(program):
    path = shutil.which(program)
    if not path:
        raise AssertionError(f"{program} is not installed; Debian's packages are chromium and chromium-driver")
    return path


class Browser(contextlib.ExitStack):
    def __init__(self, width=1440, height=1400):
        super().__init__()
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.ExitStack() as stack:
            profile = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            self._url = f"http://127.0.0.1:{self._start_driver(stack)}/session"
            # Chromium refuses to run as root with its sandbox.
            flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
            session = self._call("", capabilities={"alwaysMatch": {
                "goog:chromeOptions": {"binary": find("chromium"), "args": flags},
                "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
                "timeouts": {"script": TIMEOUT_S * 1000}}})
            self._url += f"/{session['sessionId']}"
            self.resize(width, height)
            self.push(stack.pop_all())

    @staticmethod
    def _start_driver(stack):
        driver = stack.enter_context(subprocess.Popen([find("chromedriver"), "--port=0"], stdout=subprocess.PIPE,
                                                      stderr=subprocess.DEVNULL, text=True, start_new_session=True))
        stack.callback(os.killpg, driver.pid, signal.SIGKILL)
        for line in driver.stdout:
            if started := re.search(r"successfully on port (\d+)", line):
                return started[1]
        raise AssertionError("chromedriver did not start")

    def _call(self, path, /, **body):
        request = urllib.request.Request(self._url + path, json.dumps(body).encode(),
                                         {"Content-Type": "application/json"})
        try:
            with self._opener.open(request, timeout=TIMEOUT_S) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def _devtools(self, command, **parameters):
        return self._call("/goog/cdp/execute", cmd=command, params=parameters)

    def _element(self, selector):
        return self._call("/element", using="css selector", value=selector)[ELEMENT]

    def _act(self, *sources):
        self._call("/actions", actions=list(sources))
        self.settle()

    def resize(self, width, height, scale=1):
        self._devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale,
                       mobile=False)

    def prefer(self, scheme):
        self._devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def open(self, path):
        self._call("/url", url="about:blank")
        self.errors()
        self.requests()
        self._call("/url", url=path.resolve().as_uri())
        self.settle()

    def settle(self):
        """Waits until what has changed is painted."""
        self._call("/execute/async", script="requestAnimationFrame(() => requestAnimationFrame(arguments[0]))", args=[])

    def evaluate(self, expression, *arguments):
        return self._call("/execute/sync", script=f"return {expression}", args=arguments)

    def texts(self, selector):
        """Of the elements that are shown."""
        return self.evaluate("[...document.querySelectorAll(arguments[0])].filter(found => found.checkVisibility())"
                             ".map(found => found.textContent)", selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def click(self, selector):
        self._call(f"/element/{self._element(selector)}/click")
        self.settle()

    def type(self, selector, keys):
        self._call(f"/element/{self._element(selector)}/value", text=keys)
        self.settle()

    def press(self, keys):
        """In whatever has the focus."""
        self._act({"type": "key", "id": "keys",
                   "actions": [{"type": step, "value": key} for key in keys for step in ("keyDown", "keyUp")]})

    def point(self, *places, button=None):
        """Moves the mouse through places in the window, holding a button from the first to the last."""
        steps = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in places]
        if button is not None:
            steps = [steps[0], {"type": "pointerDown", "button": button}, *steps[1:],
                     {"type": "pointerUp", "button": button}]
        self._act({"type": "pointer", "id": "mouse", "actions": steps})

    def wheel(self, place, delta):
        self._act({"type": "wheel", "id": "wheel", "actions": [
            {"type": "scroll", "x": round(place[0]), "y": round(place[1]), "deltaX": 0, "deltaY": delta}]})

    def errors(self):
        """What the console got since the last call: exceptions, and whatever the page's policy refused."""
        return [entry["message"] for entry in self._call("/se/log", type="browser")
                if entry["level"] == "SEVERE"]

    def requests(self):
        """The addresses asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self._call("/se/log", type="performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self._devtools("Page.captureScreenshot")["data"]))
