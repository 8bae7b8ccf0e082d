"""The fixes that belong to a selection."""

from collections.abc import Iterable, Iterator

from bindlens.findings import Finding, Fix, Location
from bindlens.source.text import Text


def fixes(
    findings: Iterable[Finding], text: Text, selection: Location
) -> Iterator[tuple[Finding, Fix]]:
    """Of the findings on the selected lines."""
    start = text.offset(text.position(selection.start)[0], 0)
    end = text.offset(text.position(selection.end)[0], len(text.content))
    for finding in findings:
        if finding.location.start <= end and start <= finding.location.end:
            yield from ((finding, fix) for fix in finding.fixes)
