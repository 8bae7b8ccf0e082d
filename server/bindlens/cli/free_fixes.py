"""Reviews the fixes that pick a free slot, before `check` prints them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from bindlens.cli.checker import Checked, Checker, Task
from bindlens.findings import Finding
from bindlens.workspace.index import Index, TooManyShaders, finish, fixes

# To be sure of a slot in a header, all its includers must be laid out. Past this many, a hint at a
# fix is not worth the wait, and is left out. An editor still offers it.
_MOST_INCLUDERS = 32


def reviewed(
    findings: Sequence[Finding], results: Mapping[Task, Checked], checker: Checker
) -> list[Finding]:
    by_file = defaultdict(list)
    for finding in findings:
        if any(fix.takes for fix in finding.fixes):
            by_file[finding.location.path].append(finding)
    sources: dict[str, list[Task]] = defaultdict(list)
    for task, result in results.items():
        for path in by_file.keys() & {finding.location.path for finding in result.findings}:
            sources[path].append(task)
    index, better = Index(checker.workspace), dict[Finding, Finding]()
    for path, own in by_file.items():
        better |= zip(own, _in_file(path, own, sources[path], index, checker), strict=True)
    return [better.get(finding, finding) for finding in findings]


def _in_file(
    path: str, findings: Sequence[Finding], tasks: Sequence[Task], index: Index, checker: Checker
) -> list[Finding]:
    with suppress(TooManyShaders):
        if len(index.readers(path)) <= _MOST_INCLUDERS:
            claims = finish(index.claims(path, fixes.picks(findings)))
            return fixes.avoiding(claims, findings, lambda: map(checker.report, tasks))
    return [replace(one, fixes=tuple(f for f in one.fixes if not f.takes)) for one in findings]
