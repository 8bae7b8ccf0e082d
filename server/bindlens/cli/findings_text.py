"""Findings for people: with excerpts, or one to a line."""

from collections.abc import Iterable, Iterator

from bindlens.cli.places import Places
from bindlens.cli.terminal import Cell, Line, Styled, code, some, width
from bindlens.findings import Finding, Location, Severity

_STYLES = {
    Severity.ERROR: "bold red",
    Severity.WARNING: "bold yellow",
    Severity.INFO: "bold blue",
    Severity.HINT: "bold",
}
_MARGIN = "blue"
_CONTEXT = 70  # characters on each side of a mark, beyond which a line is cut


def excerpts(findings: Iterable[Finding], places: Places) -> Iterator[Line]:
    for finding in findings:
        style = _STYLES[finding.severity]
        yield [Styled(f"{finding.severity}[{finding.rule}]", style), ": ", *code(finding.message)]
        yield from _marked_lines(finding, places)
        yield []


def concise(findings: Iterable[Finding], places: Places) -> Iterator[Line]:
    """In the form that editors and build logs recognise."""
    for finding in findings:
        yield [
            Styled(str(places.region(finding.location)), "bold"),
            ": ",
            Styled(finding.severity, _STYLES[finding.severity]),
            ": ",
            *code(sentence(finding)),
            Styled(f" [{finding.rule}]", "dim"),
        ]


def sentence(finding: Finding) -> str:
    """The message, and where it holds."""
    return finding.message + (f" (for {_holders(finding)})" if finding.holds_for else "")


def _holders(finding: Finding) -> str:
    return some(finding.holds_for, separator="; ")


def _marked_lines(finding: Finding, places: Places) -> Iterator[Line]:
    marks = [(finding.location, "^", _STYLES[finding.severity], "")]
    marks += [(location, "-", _MARGIN, message) for location, message in finding.related]
    gutter = " " * max(len(str(places.region(mark[0]).line)) for mark in marks)
    path = shown = None
    for location, mark, style, message in marks:
        region = places.region(location)
        if location.path != path:
            yield [Styled(f"{gutter}--> ", _MARGIN), str(region)]
        before, marked, after = _split_line(location, places)
        if marked or before or after:
            if shown != (location.path, region.line, before + marked + after):
                yield [Styled(f"{region.line:>{len(gutter)}} | ", _MARGIN), before, marked, after]
            underline: list[Cell] = [Styled(mark * max(1, width(marked)), style), " "]
            yield [Styled(f"{gutter} | ", _MARGIN), " " * width(before), *underline, *code(message)]
        path, shown = location.path, (location.path, region.line, before + marked + after)
    notes = [("only for", _holders(finding))] if finding.holds_for else []
    for fix in finding.fixes:
        notes.append(("fix", f"{fix.title} (--fix applies it)" if fix.safe else fix.title))
    for kind, note in notes:
        yield [Styled(f"{gutter} = ", _MARGIN), Styled(f"{kind}: ", "bold"), *code(note)]


def _split_line(location: Location, places: Places) -> tuple[str, str, str]:
    """The location's first line: before it, within it and after it."""
    text = places.text(location.path)
    number, start = text.position(location.start)
    line, end = text.line(number), start + min(location.end - location.start, 2 * _CONTEXT)
    before = ("..." if start > _CONTEXT else "") + line[max(0, start - _CONTEXT) : start]
    after = line[end : end + _CONTEXT] + ("..." if len(line) > end + _CONTEXT else "")
    before, marked, after = (
        part.replace("\t", "    ") for part in (before, line[start:end], after)
    )
    return before, marked, after
