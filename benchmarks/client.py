"""Just enough of an editor to type into `bindlens serve` and watch its memory. Linux only."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any


def _megabytes(process: int, field: str) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 1024


class Client:
    def __init__(self, root: Path) -> None:
        command = [sys.executable, "-m", "bindlens", "serve"]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._requests = 0
        self._versions: dict[str, int] = {}
        self._published: dict[str, int] = {}
        self._ask("initialize", processId=None, capabilities={}, rootUri=root.as_uri())
        self._send(method="initialized", params={})

    def open(self, file: Path, text: str) -> None:
        uri = file.as_uri()
        self._versions[uri] = 0
        document = {"uri": uri, "languageId": "hlsl", "version": 0, "text": text}
        self._send(method="textDocument/didOpen", params={"textDocument": document})
        self.await_diagnostics(file)

    def overtype(self, file: Path, line: int, column: int, text: str) -> None:
        uri = file.as_uri()
        self._versions[uri] += 1
        start, end = ({"line": line, "character": at} for at in (column, column + len(text)))
        params = {
            "textDocument": {"uri": uri, "version": self._versions[uri]},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": text}],
        }
        self._send(method="textDocument/didChange", params=params)

    def hover(self, file: Path, line: int, column: int) -> str:
        at = {"line": line, "character": column}
        return json.dumps(
            self._ask("textDocument/hover", textDocument={"uri": file.as_uri()}, position=at)
        )

    def symbols(self, query: str) -> list[object]:
        return self._ask("workspace/symbol", query=query) or []

    def completions(self, file: Path, line: int, column: int) -> list[object]:
        place = {"position": {"line": line, "character": column}}
        document = {"uri": file.as_uri()}
        return self._ask("textDocument/completion", textDocument=document, **place) or []

    def await_diagnostics(self, file: Path) -> None:
        while self._published.get(file.as_uri()) != self._versions[file.as_uri()]:
            self._read()

    def await_exact_answer(self, file: Path) -> None:
        """The server puts nothing off for a list of symbols."""
        self._ask("textDocument/documentSymbol", textDocument={"uri": file.as_uri()})

    def megabytes(self, field: str = "VmRSS") -> float:
        return _megabytes(self._server.pid, field)

    def index_megabytes(self, field: str = "VmRSS") -> float:
        tasks = Path(f"/proc/{self._server.pid}/task").iterdir()
        children = (child for task in tasks for child in (task / "children").read_text().split())
        return sum(_megabytes(int(child), field) for child in children)

    def close(self) -> None:
        self._server.kill()
        self._server.wait()

    def _send(self, **message: object) -> None:
        assert self._server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _read(self) -> Any:
        output = self._server.stdout
        assert output
        length, *_ = iter(lambda: output.readline().strip(), b"")
        message = json.loads(output.read(int(length.split()[1])))
        if message.get("method") == "textDocument/publishDiagnostics":
            self._published[message["params"]["uri"]] = message["params"].get("version")
        return message

    def _ask(self, method: str, **params: object) -> Any:
        self._requests += 1
        self._send(id=self._requests, method=method, params=params)
        while "method" in (message := self._read()) or message["id"] != self._requests:
            pass
        return message.get("result")
