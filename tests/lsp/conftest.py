import json
import queue
import subprocess
import sys
import threading

import pytest

PATIENCE = 60  # seconds; only a broken server takes them


class Wire:
    """The real server, and a client that can say anything to it."""

    def __init__(self, before=""):
        """`before` is Python that runs in the server first, to plant a fault or a probe."""
        script = f"{before}\nimport sys, bindlens.lsp\nsys.exit(bindlens.lsp.serve())"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([sys.executable, "-c", script], **pipes)
        self.seen = []
        self.results = {}  # by method, for the server's requests
        self._messages, self._requests = queue.Queue(), 0
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with self.process.stdout as output:
            while header := b"".join(iter(lambda: output.readline().strip(b"\r\n"), b"")):
                length = int(header.split(b" ")[1].split(b"Content")[0])
                self._messages.put(json.loads(output.read(length)))

    def raw(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def send(self, **message):
        self.raw(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def until(self, wanted):
        found = next(filter(wanted, self.seen), None)
        while found is None:
            self.seen.append(message := self._messages.get(timeout=PATIENCE))
            if "id" in message and "method" in message:
                self.send(id=message["id"], result=self.results.get(message["method"]))
            found = message if wanted(message) else None
        return found

    def request(self, method, params):
        self._requests += 1
        self.send(id=self._requests, method=method, params=params)
        return self._requests

    def reply(self, id_):
        return self.until(lambda message: message.get("id") == id_ and "method" not in message)

    def ask(self, method, params):
        return self.reply(self.request(method, params))

    def said(self, method):
        return [message["params"] for message in self.seen if message.get("method") == method]

    def initialize(self, **params):
        self.ask("initialize", {"processId": None, "capabilities": {}, **params})
        self.send(method="initialized", params={})
        return self

    def open(self, uri, text):
        item = {"uri": uri, "languageId": "slang", "version": 0, "text": text}
        self.send(method="textDocument/didOpen", params={"textDocument": item})

    def change(self, uri, version, text, line=None, start=0, end=0):
        change = {"text": text}
        if line is not None:
            ends = {"line": line, "character": start}, {"line": line, "character": end}
            change["range"] = dict(zip(("start", "end"), ends, strict=True))
        params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
        self.send(method="textDocument/didChange", params=params)

    def request_hover(self, uri, line=0, column=10):
        at = {"textDocument": {"uri": uri}, "position": {"line": line, "character": column}}
        return self.request("textDocument/hover", at)

    def hover(self, uri, line=0, column=10):
        answer = self.reply(self.request_hover(uri, line, column))["result"]
        return answer and answer["contents"]["value"]

    def exit_code(self):
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()


@pytest.fixture
def start():
    started = []

    def start(before=""):
        started.append(Wire(before))
        return started[-1]

    yield start
    for wire in started:
        wire.close()


@pytest.fixture(scope="module")
def wire():
    """One initialized server for a module."""
    offered = {"textDocument": {"publishDiagnostics": {"relatedInformation": True}}}
    wire = Wire().initialize(capabilities=offered)
    yield wire
    wire.close()
