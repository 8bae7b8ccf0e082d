"""What the user wants to hear: the configured severities, and `// bindlens: ignore[rule]`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from bindlens.findings import Finding, Location, Severity
from bindlens.source.text import Text

_IGNORE = re.compile(r"(?://|/\*)\s*bindlens:\s*ignore\[([\w ,-]*)\]")
_COMMENT_LINE = re.compile(r"\s*(?://|/\*.*\*/\s*$)")


def wanted(
    findings: Iterable[Finding],
    severities_in: Callable[[str], Mapping[str, Severity | None]],
    texts: Mapping[str, Text],
) -> Iterator[Finding]:
    """The findings that are neither turned off nor ignored, with their configured severities."""
    severities = cache(severities_in)
    ignored_in = cache(lambda path: _ignored_rules(texts[path]) if path in texts else {})

    def is_silenced(rule: str, location: Location) -> bool:
        if not (ignored := ignored_in(location.path)):
            return False
        first, last = (texts[location.path].position(at)[0] for at in location[1:])
        return any(rule in ignored.get(line, ()) for line in range(first, last + 1))

    for finding in findings:
        severity = severities(finding.location.path).get(finding.rule, finding.severity)
        places = filter(None, (finding.location, finding.declaration))
        if severity and not any(is_silenced(finding.rule, place) for place in places):
            yield finding if severity is finding.severity else replace(finding, severity=severity)


def _ignored_rules(text: Text) -> dict[int, set[str]]:
    """The rules ignored on each line. A comment on its own line covers the next line of code."""
    ignored: dict[int, set[str]] = {}
    if "bindlens:" in text.content:
        code_line = 0
        for comment in _IGNORE.finditer(text.content):
            code_line = max(code_line, text.position(comment.start())[0])
            while _COMMENT_LINE.match(text.line(code_line)):
                code_line += 1
            ignored.setdefault(code_line, set()).update(re.split(r"[\s,]+", comment[1]))
    return ignored
