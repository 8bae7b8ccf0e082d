"""How much of the selection `check` has looked at: the files checked, unsure and skipped."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from bindlens.cli.checker import Checked, Task
from bindlens.cli.terminal import Line, Styled, code, counted, relative, some

_COMMONEST = 3  # This many causes of doubt are listed.
_NAMES = 10  # This many files are named for one reason to skip them.


class Coverage(NamedTuple):
    checked: int
    unsure: Mapping[str, list[str]]  # checked shaders, and what their numbers depend on
    skipped: Mapping[str, str]  # files and folders, and why
    host_pairs: int = 0
    unread_hosts: Mapping[str, str] = MappingProxyType({})  # each completes "The file ..."


def measure(
    results: Mapping[Task, Checked], selected: Collection[str], passed_over: Mapping[str, str]
) -> Coverage:
    """A header is checked if a checked shader includes it, and else skipped with its includer."""
    checked, reasons = set[str](), dict[str, str]()
    doubts: dict[str, set[str]] = defaultdict(set)
    for task, result in results.items():
        files = [task] if isinstance(task, str) else task.files
        if result.skipped:
            reasons |= dict.fromkeys((*result.own, *files), result.skipped)
        else:
            checked |= result.own
            for file in files if result.doubts else ():
                doubts[file] |= result.doubts
    skipped = {path: reasons[path] for path in selected if path in reasons and path not in checked}
    return Coverage(
        len(checked.intersection(selected)),
        {path: sorted(causes) for path, causes in sorted(doubts.items())},
        dict(sorted((skipped | dict(passed_over)).items())),
        len({pair for result in results.values() for pair in result.pairs}),
        dict(sorted(one for result in results.values() for one in result.unread_hosts.items())),
    )


def details(coverage: Coverage, *, everything: bool) -> Iterator[Line]:
    """The commonest causes of doubt, or with `everything` all of them; then what was skipped."""
    by_cause, by_reason = defaultdict(list), defaultdict(list)
    for path, causes in coverage.unsure.items():
        for cause in causes:
            by_cause[cause].append(relative(path))
    for path, reason in coverage.skipped.items():
        by_reason[reason].append(relative(path))
    ranked = sorted(by_cause, key=lambda cause: (-len(by_cause[cause]), cause))
    listed = ranked if everything else ranked[:_COMMONEST]
    for cause in listed:
        names = by_cause[cause]
        files = some(names) if everything else counted(len(names), "file")
        yield [Styled("Unsure", "bold"), f" of {files}: depends on ", *code(cause)]
    if more := len(ranked) - len(listed):
        yield [Styled("Unsure", "bold"), f" for {counted(more, 'other cause')}; --all lists them"]
    for reason, names in by_reason.items():
        files = some(names, len(names) if everything else _NAMES)
        yield [Styled("Skipped", "bold"), f" {files}: ", *code(reason)]
    for path, reason in coverage.unread_hosts.items() if everything else ():
        yield [Styled("Not read", "bold"), f" as host code: {relative(path)} ", *code(reason)]
