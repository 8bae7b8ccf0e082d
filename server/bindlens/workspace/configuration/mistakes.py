"""A mistake in a configuration file, and the finding that reports it."""

from collections.abc import Collection

from bindlens.findings import Finding, Location, Severity
from bindlens.source.text import Text


class Mistake(Exception):
    """Something wrong in a configuration file. Lines count from 0."""

    def __init__(self, message: str, line: int = 0, severity: Severity = Severity.WARNING) -> None:
        super().__init__(message)
        self.line = line
        self.severity = severity  # of one that is noted; one that is raised spoils its whole file

    def finding(self, text: Text, severity: Severity = Severity.ERROR) -> Finding:
        line = text.line(self.line)
        start = text.offset(self.line, len(line) - len(line.lstrip()))
        location = Location(text.path, start, max(start, text.offset(self.line, len(line))))
        return Finding("invalid-configuration", severity, location, str(self))


class UnusedCommand(Mistake):
    """A command line that cannot be read. Its shaders are not analysed as they are built."""


def suggestion(word: str, known: Collection[str]) -> str:
    """The end of a message about a word that is not one of `known`."""
    from difflib import get_close_matches

    if close := get_close_matches(word, known, 1):
        return f"; did you mean `{close[0]}`?"
    return f"; use one of `{'`, `'.join(known)}`" if 0 < len(known) < 10 else ""
