"""`bindlens check`."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bindlens.cli import coverage, parallel, selection, unmodelled
from bindlens.cli.check_output import Result, print_result, shown_levels
from bindlens.cli.checker import Checked, Checker, Task, merged
from bindlens.cli.places import Places, repository_top
from bindlens.cli.terminal import Failure, complain, relative
from bindlens.findings import SERIOUS, Finding, Severity
from bindlens.invocation import Invocation
from bindlens.workspace import Report
from bindlens.workspace.tree import is_within

if TYPE_CHECKING:
    from bindlens.cli.baseline import Baseline


class _Run(NamedTuple):
    checker: Checker
    results: dict[Task, Checked]
    selected: set[str]
    passed_over: dict[str, str]  # the files and folders that a search did not take, and why
    failures: list[str]  # what was asked for and could not be done


def run(options: Namespace) -> int:
    top = repository_top(next(iter(options.paths), os.curdir))
    baseline = _baseline(options, top)
    checker, rows = Checker(selection.setup(options)), selection.runs(options)
    done = _check_files(options, checker) if rows is None else _check_runs(rows, options, checker)
    for failure in done.failures:
        complain(failure)
    if options.fix or options.diff:
        from bindlens.cli import fixing

        _require_complete(done, "nothing was fixed")
        fixer = fixing.Fixer(checker, done.results, selection.named(options, rows))
        drafts = fixer.run()
        for path, reason in sorted(fixer.left_alone.items()):
            complain(f"`{relative(path)}` keeps a mistake that has a fix: {reason}")
        if options.diff:
            fixing.print_patch(drafts)
            return 1 if drafts else 0
        fixing.save(drafts)
        done = done._replace(checker=fixer.checker, results=fixer.results)
    result = _result(done, options, baseline, top)
    if rows is None and options.format in ("text", "json"):
        result = _with_free_slots(result, done, shown_levels(options))
    files = done.checker.workspace.files
    print_result(result, options, Places(files), Places(files, top))
    if done.failures or any(map(_stopped_the_check, result.findings)):
        return 2
    return 1 if _fails(result, options.fail_on) else 0


def _check_files(options: Namespace, checker: Checker) -> _Run:
    workspace = checker.workspace
    paths = selection.files(options, workspace)
    unlisted = dict.fromkeys(selection.unlisted_folders(workspace), selection.UNLISTED)
    results: dict[Task, Checked] = {}
    results.update(parallel.run_on_files("Checking", checker, paths, workspace).items())
    if options.targets:
        from bindlens.cli.ignored_targets import notes

        shaders = [path for path in paths if not results[path].skipped]
        for note in notes(checker.setup.settings.targets, shaders, workspace):
            complain(note)
    read = {path for result in results.values() for path in result.read}
    strays = {
        path: results[path].skipped
        for path in map(selection.absolute, options.paths)
        if path in results and path not in read and not results[path].findings
    }
    failures = [f"{relative(path)}: {reason}" for path, reason in (unlisted | strays).items()]
    foreign = {
        path: reason
        for folder in filter(os.path.isdir, selection.named(options, None))
        for path in workspace.files_in(folder)
        if (reason := unmodelled.by_name(path))
        if path not in results and path not in read and not workspace.is_excluded(path)
    }
    return _Run(checker, results, set(paths), unlisted | foreign, failures)


def _check_runs(rows: Sequence[selection.Row], options: Namespace, checker: Checker) -> _Run:
    failures = [
        f"{relative(options.compile_commands)}:{row.result.line + 1}: {row.result}"
        for row in rows
        if row.for_shader and not isinstance(row.result, Invocation)
    ]
    invocations = [row.result for row in rows if isinstance(row.result, Invocation)]
    results: dict[Task, Checked] = {}
    results.update(parallel.run("Checking", checker, invocations).items())
    return _Run(checker, results, {file for one in invocations for file in one.files}, {}, failures)


def _baseline(options: Namespace, top: str) -> "Baseline | None":
    if options.update_baseline and (options.baseline is None or options.diff):
        raise Failure("--update-baseline needs --baseline FILE, and does not go with --diff")
    if options.baseline is None:
        return None
    from bindlens.cli.baseline import Baseline

    return Baseline(options.baseline, top, may_be_new=options.update_baseline)


def _result(done: _Run, options: Namespace, baseline: "Baseline | None", top: str) -> Result:
    """Apply the baseline, after updating it if that was asked for."""
    findings = merged(done.results)
    extent = coverage.measure(done.results, done.selected, done.passed_over)
    if baseline is None and options.format not in ("json", "sarif"):
        return Result(findings, {}, extent)
    from bindlens.cli.fingerprints import fingerprints

    places = Places(done.checker.workspace.files, baseline.root if baseline else top)
    found = fingerprints(findings, places)
    if baseline is None:
        return Result(findings, found, extent)
    covers = _selection_test(done, options)
    if options.update_baseline:
        _require_complete(done, "the baseline was not updated")
        complain(baseline.update(found, covers, places))
    new = [finding for finding in findings if not baseline.hides(finding, found[finding])]
    outdated = baseline.outdated(found, covers)
    return Result(new, found, extent, len(findings) - len(new), len(outdated))


def _with_free_slots(result: Result, done: _Run, levels: Sequence[Severity]) -> Result:
    """Only the fixes that will be shown are worth a review."""
    shown = [one for one in result.findings if one.severity in levels]
    if not any(fix.takes for finding in shown for fix in finding.fixes):
        return result
    from bindlens.cli.free_fixes import Reviewer

    def reports_for(path: str) -> Iterator[Report]:
        for task, checked in done.results.items():
            if any(finding.location.path == path for finding in checked.findings):
                yield done.checker.report(task)

    reviewed = Reviewer(done.checker.workspace).reviewed(shown, reports_for)
    better = dict(zip(shown, reviewed, strict=True))
    return result._replace(
        findings=[better.get(one, one) for one in result.findings],
        fingerprints={better.get(one, one): it for one, it in result.fingerprints.items()},
    )


def _selection_test(done: _Run, options: Namespace) -> Callable[[str], bool]:
    """Tells whether this check would find all the findings of a file.

    That does not hold for a header that was only included, since it may have other includers.
    """
    files, folders = set(done.selected), []
    if options.compile_commands:
        files.update(*(result.own for result in done.results.values()))
    elif options.command_line is None:
        folders = list(map(os.path.realpath, filter(os.path.isdir, selection.named(options, None))))
    real_files = set(map(os.path.realpath, files))

    def covers(path: str) -> bool:
        real = os.path.realpath(path)
        return real in real_files or any(is_within(real, folder) for folder in folders)

    return covers


def _require_complete(done: _Run, consequence: str) -> None:
    """Refuse to write anything unless all shaders were checked, with their true command lines."""
    for finding in filter(_stopped_the_check, merged(done.results)):
        place = Places(done.checker.workspace.files).region(finding.location)
        raise Failure(f"{place}: {finding.message}; {consequence}")
    if not all(result.has_every_command for result in done.results.values()):
        raise Failure(f"a command line in bindlens.toml cannot be read; {consequence}")
    if done.failures:
        raise Failure(consequence)


def _stopped_the_check(finding: Finding) -> bool:
    is_broken = finding.rule == "invalid-configuration" and finding.severity is Severity.ERROR
    return is_broken or finding.rule == "internal-error"


def _fails(result: Result, level: str) -> bool:
    failing = (Severity.ERROR,) if level == "error" else SERIOUS
    has_gaps = bool(result.coverage.unsure or result.coverage.skipped)
    return any(one.severity in failing for one in result.findings) or (
        level == "unsure" and has_gaps
    )
