"""What an edit of host code has broken between two versions of a shader."""

from collections.abc import Callable, Iterator

from bindlens.findings import SERIOUS, Finding
from bindlens.layout.compare import Aspect
from bindlens.layout.declaration import Site
from bindlens.workspace.changes import Cause, Change, Kind
from bindlens.workspace.hosts.reports import RULE
from bindlens.workspace.model import Report


def broken_pairs(old: Report, new: Report, is_edited: Callable[[str], bool]) -> Iterator[Change]:
    """A host struct may move as it likes, as long as it comes to match its buffer."""
    known = {finding.about for finding in _mismatches(old)}
    for finding in _mismatches(new):
        path, start, _ = finding.location
        if finding.about not in known and is_edited(path):
            line, column = new.texts[path].position(start)
            (struct, buffer), site = finding.about, Site(path, line + 1, column + 1)
            yield Change(
                Kind.CHANGED,
                Aspect.OFFSET,
                struct,
                struct,
                site,
                "host",
                None,
                f"no longer fills {buffer}",
                (Cause(finding.message),),
            )


def _mismatches(report: Report) -> Iterator[Finding]:
    for findings in report.findings.values():
        for finding in findings:
            if finding.rule == RULE and finding.severity in SERIOUS:
                yield finding
