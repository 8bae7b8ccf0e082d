"""What the user wants to hear: the configured severities, and `// bindlens: ignore[rule]`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from bindlens.findings import Finding, Severity
from bindlens.source.text import Text

_IGNORE = re.compile(r"(?://|/\*)\s*bindlens:\s*ignore\[([^\]]*)\]")
_COMMENT = re.compile(r"//.*|/\*.*?\*/")
_REACH = 20  # lines of one declaration's attributes and comments


def wanted(
    findings: Iterable[Finding],
    severities: Mapping[str, Severity | None],
    texts: Mapping[str, Text],
) -> Iterator[Finding]:
    commented = {}
    for finding in findings:
        severity = severities.get(finding.rule, finding.severity)
        text = texts.get(finding.location.path)
        if text and text not in commented:
            commented[text] = "bindlens:" in text.content
        if severity and not (text and commented[text] and _is_silenced(finding, text)):
            yield finding if severity is finding.severity else replace(finding, severity=severity)


def _is_silenced(finding: Finding, text: Text) -> bool:
    starts = [finding.location.start]
    if finding.declaration and finding.declaration.path == text.path:
        starts.append(finding.declaration.start)
    return any(
        finding.rule in re.split(r"[\s,]+", rules)
        for start in starts
        for number in _declaration_lines(text, text.position(start)[0])
        for rules in _IGNORE.findall(text.line(number))
    )


def _declaration_lines(text: Text, line: int) -> range:
    """The lines around this one, up to the `;` or `{`, with the comments directly above."""
    first = last = line
    while first > max(0, line - _REACH) and _runs_on(text.line(first - 1)):
        first -= 1
    while last < line + _REACH and _runs_on(text.line(last)) and _code(text.line(last + 1)):
        last += 1
    return range(first, last + 1)


def _runs_on(line: str) -> bool:
    """Whether the next line belongs to the same declaration."""
    code = _code(line)
    return bool(line.strip()) and not code.startswith("#") and not code.endswith((";", "{", "}"))


def _code(line: str) -> str:
    return _COMMENT.sub("", line).strip()
