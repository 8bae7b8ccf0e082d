"""Lays out and checks invocations, and remembers the latest until something they read changes."""

from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from bindlens import checks, compilers
from bindlens.analysis import Analysis
from bindlens.findings import Finding, Location, Severity
from bindlens.invocation import Invocation
from bindlens.program.digest import Digest
from bindlens.program.front_end import FrontEnd
from bindlens.program.modules import Readings
from bindlens.source.expansion import TroubleKind
from bindlens.source.files import Files
from bindlens.workspace import uncertain_flags

_REMEMBERED = 32
_KEPT_IN_PASSING = 2  # the next file may be another stage of the same pipeline
_UNREAD = (TroubleKind.UNREADABLE, TroubleKind.TOO_LARGE)


@dataclass(slots=True)
class _Kept:
    analysis: Analysis
    examples: list[Analysis]  # with the flags that the build may pass
    version: int  # of the files
    search_version: int
    findings: tuple[checks.Device, list[Finding]] | None = None


class Analyser:
    def __init__(self, files: Files, readings: Readings, *, for_permutations: bool = False) -> None:
        self._files = files
        self._new_front_end = partial(FrontEnd, files, for_permutations=for_permutations)
        self._front_end = self._new_front_end(readings)
        self._latest: LRUCache[Invocation, _Kept] = LRUCache(_REMEMBERED)

    def analysis(self, invocation: Invocation) -> Analysis:
        return self._kept(invocation).analysis

    def findings(self, invocation: Invocation, device: checks.Device) -> list[Finding]:
        kept = self._kept(invocation)
        if kept.findings is None or kept.findings[0] != device:
            found = uncertain_flags.findings(kept.analysis, kept.examples, device, self._analyse)
            kept.findings = device, found
        return kept.findings[1]

    def fresh(self, invocation: Invocation) -> Analysis:
        """An analysis that is not kept, so the caller may add doubts to it."""
        analysis = self._analyse(invocation)
        uncertain_flags.try_examples(analysis, self._analyse)
        return analysis

    def digest(self, invocation: Invocation, like: Digest | None = None) -> Digest:
        digest = compilers.digest(invocation, self._front_end, like)
        self._files.consulted.update(text.path for text in digest.texts)
        return digest

    def trim(self) -> None:
        """Make room after a file that will not be asked about again."""
        while len(self._latest) > _KEPT_IN_PASSING:
            self._latest.popitem()
        self._front_end.trim(_KEPT_IN_PASSING)

    def start_over(self, readings: Readings) -> None:
        self._latest.clear()
        self._front_end = self._new_front_end(readings)

    def _kept(self, invocation: Invocation) -> _Kept:
        files, kept = self._files, self._latest.pop(invocation, None)
        if kept is None or not self._holds(kept):
            analysis = self._analyse(invocation)
            examples = uncertain_flags.try_examples(analysis, self._analyse)
            kept = _Kept(analysis, examples, files.version, files.search_version)
        self._latest[invocation] = kept
        files.consulted.update(kept.analysis.texts, invocation.files)
        return kept

    def _analyse(self, invocation: Invocation) -> Analysis:
        return compilers.analyse(invocation, self._front_end)

    def _holds(self, kept: _Kept) -> bool:
        if kept.version == self._files.version:
            return True
        return kept.search_version == self._files.search_version and not rests_on(
            kept.analysis, self._files.changed_since(kept.version)
        )


def rests_on(analysis: Analysis, paths: set[str]) -> bool:
    """Whether a change to these files could change the layout."""
    program, layout = analysis.program, analysis.layout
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
