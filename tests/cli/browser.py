"""Drives headless Chromium through a pipe, on local files only."""

import fcntl
import json
import os
import select
import shutil
import subprocess

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    # Nothing is to leave the machine: no service runs, and no name or address resolves.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Containers lack what these need.
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    # One renderer serves every page, which is much quicker.
    "--disable-site-isolation-trials",
    "--disable-features=BackForwardCache,ProactivelySwapBrowsingInstance,RenderDocument,SpareRendererForSitePerProcess",
    "--disable-software-rasterizer",
]
SECONDS = 120


class Browser:
    def __init__(self, profile, width=1500, height=1000):
        program = shutil.which("chromium-headless-shell")
        assert program, "no chromium-headless-shell; run scripts/setup.sh test"
        (commands, self.commands), (self.replies, replies) = os.pipe(), os.pipe()
        # Chromium reads descriptor 3 and writes 4, so its ends must be neither until the shell moves them there.
        theirs = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (commands, replies)]
        script = f'exec "$@" 3<&{theirs[0]} 4>&{theirs[1]}'
        self.process = subprocess.Popen(
            ["bash", "-c", script, "bash", program, *FLAGS, f"--user-data-dir={profile}", "about:blank"],
            pass_fds=theirs,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for end in (commands, replies, *theirs):
            os.close(end)
        self.pending, self.number, self.session, self.events = b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def close(self):
        os.close(self.commands)  # It ends when its pipe does.
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            os.close(self.replies)

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.replies], [], [], SECONDS)[0], "Chromium does not answer"
            data = os.read(self.replies, 1 << 20)
            assert data, "Chromium has ended"
            self.pending += data
        text, self.pending = self.pending.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.number += 1
        command = {"id": self.number, "method": method, "params": params} | self.session
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.number:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()
        assert [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")] == [path.as_uri()]

    def __call__(self, expression):
        """Its value in the page, which must have had no error so far."""
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, result
        assert self.seen("Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening") == []
        return result["result"].get("value")

    def settle(self):
        self("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def texts(self, selector):
        return self(f"[...document.querySelectorAll({json.dumps(selector)})].map(each => each.textContent)")

    def rows(self, section, which="[data-row]"):
        selector = json.dumps(f"{section} tbody tr{which}")
        return self(f"[...document.querySelectorAll({selector})].map(row => [...row.cells].map(c => c.textContent))")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def drag(self, start, end):
        self.mouse("Pressed", *start, button="left", clickCount=1)
        self.mouse("Moved", *end, button="left")
        self.mouse("Released", *end, button="left", clickCount=1)
        self.settle()

    def click(self, selector):
        middle = self(f"""(() => {{
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView({{block: "nearest"}});
            const box = element.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }})()""")
        self.settle()  # A table that has scrolled draws its rows anew.
        self.drag(middle, middle)

    def choose(self, selector, value):
        self(f"""Object.assign(document.querySelector({json.dumps(selector)}), {{value: {json.dumps(value)}}})
                   .dispatchEvent(new Event("change"))""")
        self.settle()

    def press(self, key, code=None):
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, code=code or key)
        self.settle()
