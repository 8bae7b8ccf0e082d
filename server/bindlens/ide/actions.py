"""The findings whose fixes belong to a selection."""

from collections.abc import Iterable

from bindlens.findings import Finding, Location
from bindlens.source.text import Text


def on_lines(findings: Iterable[Finding], text: Text, selection: Location) -> list[Finding]:
    start = text.offset(text.position(selection.start)[0], 0)
    end = text.offset(text.position(selection.end)[0], len(text.content))
    return [one for one in findings if one.location.start <= end and start <= one.location.end]
