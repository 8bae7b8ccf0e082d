"""Keeps the client's diagnostics current, also in files that an open one only includes."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from lsprotocol import types

from bindlens.findings import SERIOUS, Finding, Severity
from bindlens.lsp import convert
from bindlens.lsp.capabilities import Capabilities
from bindlens.lsp.positions import Locator
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.workspace import Report, hosts

_MAX_PER_FILE = 1000  # editors show no more
_HELD = "\0hosts"  # ends the key of what a report that is not complete has taken over


class _Findings(NamedTuple):
    """The part of a `Report` that is published. Keeping the whole would keep its layouts alive."""

    by_file: Mapping[str, tuple[Finding, ...]]
    texts: Mapping[str, Text]


def _about_hosts(by_file: Mapping[str, tuple[Finding, ...]]) -> dict[str, tuple[Finding, ...]]:
    own = {path: tuple(filter(hosts.is_about_hosts, found)) for path, found in by_file.items()}
    return {path: found for path, found in own.items() if found}


class Publisher:
    """A file's diagnostics are what the latest reports of all open files together find in it."""

    def __init__(
        self,
        files: Files,
        locator: Callable[[Mapping[str, Text]], Locator],
        send: Callable[[types.PublishDiagnosticsParams], None],
    ) -> None:
        self.client = Capabilities()
        self._files, self._locator, self._send = files, locator, send
        self._found: dict[str, _Findings] = {}  # by the path of the report
        self._shown: dict[str, types.PublishDiagnosticsParams] = {}  # by path; none is empty

    def publish(self, report: Report) -> None:
        """An open file's own diagnostics are sent even if unchanged, to signal a new analysis."""
        before = self._found.get(report.path)
        self._found[report.path] = _Findings(report.findings, report.texts)
        # Only a complete report looks at host code. Until the next, the last one's warnings stay.
        held = self._found.pop(report.path + _HELD, None) if report.complete else None
        if before and not report.complete and (warnings := _about_hosts(before.by_file)):
            self._found[report.path + _HELD] = _Findings(warnings, before.texts)
        if report.path in self._locator({}).documents:
            self._update(report.path, always=True)
        # A file that was just opened may have a new URI, to which any diagnostic can refer.
        paths = {*(before.by_file if before else self._shown), *report.findings}
        paths.update(held.by_file if held else ())
        self._update_all(paths - {report.path})

    def withdraw(self, path: str, uri: str) -> None:
        """Forget the report of a file that was closed. What others find in it stays."""
        self._found.pop(path, None)
        self._found.pop(path + _HELD, None)
        self._shown.pop(path, None)
        self._send(types.PublishDiagnosticsParams(uri, []))
        self._update_all({path, *self._shown})

    def findings(self, path: str) -> dict[Finding, str]:
        """Each finding once, however many open shaders include the file, and whose it is."""
        merged: dict[object, tuple[Finding, str]] = {}
        for owner in sorted(self._found, key=lambda owner: (owner != path, owner)):
            by_file, texts = self._found[owner]
            if path in by_file and self._is_current(texts.get(path)):
                for finding in by_file[path]:
                    # Infos and hints wait until their own file is opened.
                    if owner == path or finding.severity in SERIOUS:
                        key = (finding.rule, finding.location, finding.message)
                        merged.setdefault(key, (finding, owner))
        errors_first = sorted(merged.values(), key=lambda one: one[0].severity != Severity.ERROR)
        return dict(errors_first[:_MAX_PER_FILE])

    def _is_current(self, text: Text | None) -> bool:
        """False if the file has changed since, so that offsets into this text would mislead."""
        try:
            return text is None or self._files.read(text.path).content == text.content
        except Unreadable:
            return True  # the finding can only be about that

    def _update_all(self, paths: Iterable[str]) -> None:
        for path in sorted(paths):
            self._update(path, always=False)

    def _update(self, path: str, *, always: bool) -> None:
        diagnostics = [
            convert.diagnostic(finding, self._locator(self._found[owner].texts), self.client)
            for finding, owner in self.findings(path).items()
        ]
        locator = self._locator({})
        document = locator.documents.get(path)
        version = document.version if document else None
        message = types.PublishDiagnosticsParams(locator.uri(path), diagnostics, version)
        before = self._shown.pop(path, None)
        if before and before.uri != message.uri:
            self._send(types.PublishDiagnosticsParams(before.uri, []))
        if diagnostics:
            self._shown[path] = message
        if always or self._shown.get(path) != before:
            self._send(message)
