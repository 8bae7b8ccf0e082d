"""Keeps the client's diagnostics current, also in files that an open one only includes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from lsprotocol import types

from bindlens.findings import Finding, Severity
from bindlens.lsp import convert
from bindlens.lsp.positions import Document, Places
from bindlens.workspace import Report

_MAX_PER_FILE = 1000  # editors show no more


class _Said(NamedTuple):
    """What one report says about one file."""

    version: int | None  # of that file, if it is open
    diagnostics: Mapping[Finding, types.Diagnostic]


class Publisher:
    def __init__(self, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._send = send
        self._said: dict[str, dict[str, _Said]] = {}  # by whose report, then by file

    def publish(self, report: Report, places: Places) -> None:
        """An open file's own diagnostics are always sent: that tells of a new analysis."""
        before = self._said.get(report.path, {})
        now = self._said[report.path] = {}
        for path, findings in report.findings.items():
            if path != report.path:  # remarks about other files wait until those are opened
                findings = tuple(
                    f for f in findings if f.severity in (Severity.ERROR, Severity.WARNING)
                )
            if findings:
                worst = sorted(findings, key=lambda f: f.severity != Severity.ERROR)[:_MAX_PER_FILE]
                diagnostics = {finding: convert.diagnostic(finding, places) for finding in worst}
                now[path] = _Said(_version(path, places), diagnostics)
        if report.path in places.documents:
            self._update(report.path, places)
        for path in before.keys() | now.keys():
            own = path == report.path and path in places.documents
            if not own and before.get(path) != now.get(path):
                self._update(path, places)

    def withdraw(self, closed: Document, places: Places) -> None:
        self._send(types.PublishDiagnosticsParams(closed.uri, []))
        for path in self._said.pop(closed.text.path, {}).keys() - {closed.text.path}:
            self._update(path, places)

    def findings(self, path: str, places: Places) -> Mapping[Finding, types.Diagnostic]:
        """Each once, however many open shaders include the file."""
        merged: dict[object, tuple[Finding, types.Diagnostic]] = {}
        for owner in sorted(self._said, key=lambda owner: owner != path):
            said = self._said[owner].get(path)
            if said and said.version == _version(path, places):
                for finding, diagnostic in said.diagnostics.items():
                    key = (finding.rule, finding.location, finding.message)
                    merged.setdefault(key, (finding, diagnostic))
        return dict(merged.values())

    def _update(self, path: str, places: Places) -> None:
        diagnostics = list(self.findings(path, places).values())
        self._send(
            types.PublishDiagnosticsParams(places.uri(path), diagnostics, _version(path, places))
        )


def _version(path: str, places: Places) -> int | None:
    document = places.documents.get(path)
    return document.version if document else None
