"""Lays out and checks invocations, and remembers the latest until something they read changes."""

from collections import OrderedDict
from dataclasses import dataclass

from bindlens import checks, compilers
from bindlens.findings import Finding, Location, Severity
from bindlens.invocation import Invocation
from bindlens.layout.model import Layout
from bindlens.program.front_end import FrontEnd
from bindlens.source.expansion import TroubleKind
from bindlens.source.files import Files

_REMEMBERED = 32
_KEPT_IN_PASSING = 2  # the next file may be another stage of the same pipeline
_UNREAD = (TroubleKind.UNREADABLE, TroubleKind.TOO_LARGE)


@dataclass(slots=True)
class _Analysis:
    layout: Layout
    version: int  # of the files
    search_version: int
    findings: tuple[checks.Device, list[Finding]] | None = None


class Analyser:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._front_end = FrontEnd(files)
        self._latest: OrderedDict[Invocation, _Analysis] = OrderedDict()

    def layout(self, invocation: Invocation) -> Layout:
        return self._analysis(invocation).layout

    def findings(self, invocation: Invocation, device: checks.Device) -> list[Finding]:
        analysis = self._analysis(invocation)
        if analysis.findings is None or analysis.findings[0] != device:
            analysis.findings = device, checks.check(analysis.layout, device)
        return analysis.findings[1]

    def trim(self) -> None:
        """Make room after a file that will not be asked about again."""
        while len(self._latest) > _KEPT_IN_PASSING:
            self._latest.popitem(last=False)
        self._front_end.trim(_KEPT_IN_PASSING)

    def _analysis(self, invocation: Invocation) -> _Analysis:
        files, analysis = self._files, self._latest.pop(invocation, None)
        if analysis is None or not self._holds(analysis):
            layout = compilers.lay_out(invocation, self._front_end)
            analysis = _Analysis(layout, files.version, files.search_version)
        self._latest[invocation] = analysis
        if len(self._latest) > _REMEMBERED:
            self._latest.popitem(last=False)
        files.consulted.update(analysis.layout.program.texts, invocation.files)
        return analysis

    def _holds(self, analysis: _Analysis) -> bool:
        if analysis.version == self._files.version:
            return True
        return analysis.search_version == self._files.search_version and not rests_on(
            analysis.layout, self._files.changed_since(analysis.version)
        )


def rests_on(layout: Layout, paths: set[str]) -> bool:
    """Whether a change to these files could change the layout."""
    program = layout.program
    return (
        any(path in program.texts or path in layout.invocation.files for path in paths)
        # A file that could not be read is not among the texts.
        or (bool(paths) and any(trouble.kind in _UNREAD for trouble in program.troubles))
    )


def internal_error(path: str, error: Exception) -> Finding:
    """Log an exception that no input should cause, and tell the user what it cost."""
    import logging

    logging.getLogger("bindlens").error("internal error in %r", path, exc_info=error)
    message = f"bindlens failed on this file ({type(error).__name__}); its log has the details"
    return Finding("internal-error", Severity.WARNING, Location(path, 0, 0), message)
