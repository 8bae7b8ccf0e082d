"""`bindlens check`."""

import json
import os
from argparse import Namespace
from collections.abc import Sequence

from bindlens.cli import findings_text, parallel, selection
from bindlens.cli.checker import Checked, Checker, Task, merged
from bindlens.cli.places import Places
from bindlens.cli.terminal import Failure, complain, relative, show
from bindlens.findings import Finding, Severity
from bindlens.invocation import Invocation

_FAILING = (Severity.ERROR, Severity.WARNING)
_COULD_NOT_RUN = ("invalid-configuration", "internal-error")
_NO_FIXES = "nothing was fixed"


def run(options: Namespace) -> int:
    checker = Checker(selection.setup(options))
    results, files, all_read = _check(options, checker)
    findings, places = merged(results), Places(checker.workspace.files)
    if options.fix or options.diff:
        from bindlens.cli import fixing

        # Without the true command lines, no fix can be proved safe.
        for finding in filter(_stopped_the_check, findings):
            raise Failure(f"{places.region(finding.location)}: {finding.message}; {_NO_FIXES}")
        if not all_read:
            raise Failure(_NO_FIXES)
        originals = fixing.fix(checker, results)
        if options.diff:
            fixing.print_patch(originals, checker.workspace.files)
            return int(bool(originals))
        fixing.save(originals, checker.workspace.files)
        findings = merged(results)
    _print(findings, files, options, places)
    if not all_read or any(map(_stopped_the_check, findings)):
        return 2
    return int(any(finding.severity in _FAILING for finding in findings))


def _check(options: Namespace, checker: Checker) -> tuple[dict[Task, Checked], int, bool]:
    """The results, the number of files asked about, and whether all of them could be read."""
    results: dict[Task, Checked] = {}
    if (rows := selection.runs(options)) is None:
        paths = selection.files(options, checker.workspace)
        results.update(parallel.run_on_files("Checking", checker, paths, checker.workspace).items())
        read = {path for result in results.values() for path in result.read}
        named = map(os.path.abspath, options.paths)
        strays = [path for path in named if path in results and path not in read]
        strays = [path for path in strays if not results[path].findings]
        for path in strays:
            complain(f"{relative(path)}: {selection.NO_SHADER}")
        return results, len(read.intersection(paths)), not strays
    mistakes = [row.result for row in rows if row.for_shader and isinstance(row.result, Exception)]
    for mistake in mistakes:
        complain(f"{relative(options.compile_commands)}:{mistake.line + 1}: {mistake}")
    invocations = [row.result for row in rows if isinstance(row.result, Invocation)]
    results.update(parallel.run("Checking", checker, invocations).items())
    return results, len({file for one in invocations for file in one.files}), not mistakes


def _stopped_the_check(finding: Finding) -> bool:
    is_failure = finding.severity is Severity.ERROR or finding.rule == "internal-error"
    return finding.rule in _COULD_NOT_RUN and is_failure


def _print(findings: Sequence[Finding], files: int, options: Namespace, places: Places) -> None:
    shown = [finding for finding in findings if finding.severity in _shown_levels(options)]
    if options.format in ("text", "concise"):
        style = findings_text.excerpts if options.format == "text" else findings_text.concise
        show(style(shown, places))
        show([[findings_text.summary(shown, len(findings) - len(shown), files)]])
        return
    from bindlens.cli import findings_data

    if options.format == "github":
        show(findings_data.github(shown, places))
    elif options.format == "sarif":
        print(json.dumps(findings_data.sarif(shown, places), indent=2))
    else:
        records = [findings_data.finding_record(finding, places) for finding in findings]
        print(json.dumps({"version": 1, "findings": records}, indent=2))


def _shown_levels(options: Namespace) -> Sequence[Severity]:
    """Whoever names one shader wants to know why a number is in doubt; a folder has too many."""
    if options.all:
        return list(Severity)
    one_file = len(options.paths) == 1 and not os.path.isdir(options.paths[0])
    return (*_FAILING, Severity.INFO) if one_file or options.command_line else _FAILING
