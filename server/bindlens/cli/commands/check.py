"""`bindlens check`."""

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import NamedTuple

from bindlens.cli import findings_text, parallel, selection
from bindlens.cli.checker import Checked, Checker, Task, merged
from bindlens.cli.places import Places, repository_top
from bindlens.cli.terminal import Failure, complain, relative, show, show_json, write
from bindlens.findings import Finding, Severity
from bindlens.invocation import Invocation
from bindlens.source.files import Files

_FAILING = (Severity.ERROR, Severity.WARNING)
_NO_FIXES = "nothing was fixed"


class _Run(NamedTuple):
    results: dict[Task, Checked]
    files: int  # how many of the selected files were read
    failures: list[str]  # what was asked for and could not be done


def run(options: Namespace) -> int:
    checker = Checker(selection.setup(options))
    rows = selection.runs(options)
    done = _check_files(options, checker) if rows is None else _check_runs(rows, options, checker)
    for failure in done.failures:
        complain(failure)
    findings, could_run = merged(done.results), not done.failures
    if options.fix or options.diff:
        from bindlens.cli import fixing

        _require_complete(findings, done, checker)
        fixer = fixing.Fixer(checker, done.results, selection.named(options, rows))
        drafts = fixer.run()
        for path, reason in sorted(fixer.left_alone.items()):
            complain(f"`{relative(path)}` keeps a mistake that has a fix: {reason}")
        if options.diff:
            fixing.print_patch(drafts)
            return 1 if drafts else 0
        fixing.save(drafts)
        checker, findings = fixer.checker, merged(fixer.results)
    _print(findings, done.files, options, checker.workspace.files)
    if not could_run or any(map(_stopped_the_check, findings)):
        return 2
    return 1 if any(finding.severity in _FAILING for finding in findings) else 0


def _check_files(options: Namespace, checker: Checker) -> _Run:
    paths = selection.files(options, checker.workspace)
    failures = [
        f"{relative(folder)}: {selection.UNLISTED}"
        for folder in selection.unlisted_folders(checker.workspace)
    ]
    results: dict[Task, Checked] = {}
    results.update(parallel.run_on_files("Checking", checker, paths, checker.workspace).items())
    read = {path for result in results.values() for path in result.read}
    failures += (
        f"{relative(path)}: {selection.NO_SHADER}"
        for path in map(os.path.abspath, options.paths)
        if path in results and path not in read and not results[path].findings
    )
    return _Run(results, len(read.intersection(paths)), failures)


def _check_runs(rows: Sequence[selection.Row], options: Namespace, checker: Checker) -> _Run:
    failures = [
        f"{relative(options.compile_commands)}:{row.result.line + 1}: {row.result}"
        for row in rows
        if row.for_shader and not isinstance(row.result, Invocation)
    ]
    invocations = [row.result for row in rows if isinstance(row.result, Invocation)]
    results: dict[Task, Checked] = {}
    results.update(parallel.run("Checking", checker, invocations).items())
    return _Run(results, len({file for one in invocations for file in one.files}), failures)


def _require_complete(findings: Sequence[Finding], done: _Run, checker: Checker) -> None:
    """No fix can be proved safe without all the shaders and their true command lines."""
    for finding in filter(_stopped_the_check, findings):
        place = Places(checker.workspace.files).region(finding.location)
        raise Failure(f"{place}: {finding.message}; {_NO_FIXES}")
    if done.failures:
        raise Failure(_NO_FIXES)


def _stopped_the_check(finding: Finding) -> bool:
    is_broken = finding.rule == "invalid-configuration" and finding.severity is Severity.ERROR
    return is_broken or finding.rule == "internal-error"


def _print(findings: Sequence[Finding], count: int, options: Namespace, files: Files) -> None:
    levels = _shown_levels(options)
    shown = [finding for finding in findings if finding.severity in levels]
    places = Places(files)
    if options.format in ("text", "concise"):
        style = findings_text.excerpts if options.format == "text" else findings_text.concise
        show(style(shown, places))
        show([[findings_text.summary(shown, len(findings) - len(shown), count)]])
        return
    from bindlens.cli import findings_data, sarif

    if options.format == "json":
        records = [findings_data.finding_record(finding, places) for finding in findings]
        show_json({"version": 1, "findings": records})
        return
    places = Places(files, repository_top(next(iter(options.paths), os.curdir)))
    if options.format == "github":
        write("".join(findings_data.github(shown, places)))
    else:
        show_json(sarif.log(shown, places))


def _shown_levels(options: Namespace) -> Sequence[Severity]:
    """Infos say why a number is in doubt. They help with one shader, but a folder has too many."""
    if options.all:
        return list(Severity)
    one_file = len(options.paths) == 1 and not os.path.isdir(options.paths[0])
    return (*_FAILING, Severity.INFO) if one_file or options.command_line else _FAILING
