"""`bindlens layout`."""

from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from bindlens.cli import host_pairs, layout_json, layout_text, mistakes, selection
from bindlens.cli.checker import findings_of
from bindlens.cli.findings_text import excerpts
from bindlens.cli.free_fixes import Reviewer
from bindlens.cli.places import Places
from bindlens.cli.terminal import Failure, Record, complain, relative, show, some, to_json, write
from bindlens.findings import Finding, Severity
from bindlens.invocation import Invocation, Target
from bindlens.workspace import Choice, Report, View, Workspace
from bindlens.workspace.configuration.compile_commands import Row
from bindlens.workspace.inference.names import FileKind, kind_of


def run(options: Namespace) -> int:
    workspace = selection.setup(options).workspace()
    places, rows = Places(workspace.files), selection.runs(options)
    if rows is None and options.format == "json":
        _print_json(_programs_of_files(options, workspace, places))
    elif rows is None:
        _print_files(options, workspace, places)
    elif options.format == "json":
        _print_json(_programs_of_runs(rows, options, workspace, places))
    else:
        _print_runs(rows, options, workspace, places)
    return 2 if mistakes.tell(workspace) else 0


def _reports(options: Namespace, workspace: Workspace) -> Iterator[Report]:
    """A report for each named file, and for each shader (but no header) in a named folder."""
    includer = options.includer and selection.absolute(options.includer)
    target = Target(options.targets[0]) if options.targets else None
    named = set(map(selection.absolute, options.paths))
    if not (paths := selection.files(options, workspace)):
        raise Failure("no shader was found")
    for path in paths:
        if path not in named and kind_of(path) is FileKind.HEADER:
            continue
        workspace.choose(path, Choice(target=target, variant=options.variant, includer=includer))
        report = workspace.report(path, complete=options.format == "json")
        if not report.complete and any(one.layout.invocation.guessed for one in report.views[:1]):
            report = workspace.report(path, complete=True)  # which tries its switches
        variants = list(dict.fromkeys(command.variant for command in report.commands))
        if path in named and not report.views:
            reasons = [finding.message for finding in findings_of(report)]
            reason = reasons[0] if reasons else selection.NO_SHADER
            raise Failure(f"{relative(path)}: {reason}")
        if includer not in (None, path, report.includer):
            raise Failure(f"`{options.includer}` does not include `{relative(path)}`")
        if options.variant is None or options.variant in variants:
            yield report
        elif path in named:
            known = some([f'"{variant}"' for variant in variants if variant]) or "none"
            raise Failure(f"`{relative(path)}` has no such variant; it has {known}")


def _wanted(views: Sequence[View], options: Namespace) -> list[View]:
    return [
        view
        for view in views
        if not options.targets or view.command.invocation.target in options.targets
        if options.variant is None or view.command.variant in ("", options.variant)
    ]


def _print_files(options: Namespace, workspace: Workspace, places: Places) -> None:
    reviewer = Reviewer(workspace)
    for report in _reports(options, workspace):
        views = _wanted(workspace.views(report.path, report), options) if report.views else ()
        _print_tables(report, views, options, workspace, places)
        show(excerpts(reviewer.of_report(report, _shown_findings(report, options)), places))


def _print_runs(
    rows: Iterable[Row], options: Namespace, workspace: Workspace, places: Places
) -> None:
    for row in rows:
        if isinstance(row.result, Invocation):
            report = workspace.report_on(row.result)
            _print_tables(report, report.views, options, workspace, places)
            show(excerpts(_shown_findings(report, options), places))
        _tell_mistake(row, options)


def _print_tables(
    report: Report, views: Sequence[View], options: Namespace, workspace: Workspace, places: Places
) -> None:
    show(layout_text.describe(report, views, places, everything=options.all))
    show(host_pairs.describe(workspace.host_pairs(v for v in views if v.command.checked), places))


def _shown_findings(report: Report, options: Namespace) -> list[Finding]:
    """The tables have already said what is in doubt."""
    return [
        one
        for one in findings_of(report)
        if options.all or (one.rule != "unknown-layout" and one.severity is not Severity.HINT)
    ]


def _programs_of_files(
    options: Namespace, workspace: Workspace, places: Places
) -> Iterator[Record]:
    for report in _reports(options, workspace):
        for view in _wanted(report.views, options):
            alone = workspace.report_on(view.command)
            yield layout_json.program(alone, places) | layout_json.provenance(view.command)


def _programs_of_runs(
    rows: Iterable[Row], options: Namespace, workspace: Workspace, places: Places
) -> Iterator[Record]:
    for row in rows:
        _tell_mistake(row, options)
        if isinstance(row.result, Invocation):
            yield layout_json.program(workspace.report_on(row.result), places)
        else:
            yield layout_json.unread(str(row.result))


def _tell_mistake(row: Row, options: Namespace) -> None:
    if row.for_shader and not isinstance(row.result, Invocation):
        complain(f"{options.compile_commands}:{row.result.line + 1}: {row.result}")


def _print_json(programs: Iterable[Record]) -> None:
    """Print one program to a line. If making one of them fails, nothing is printed."""
    lines = ",\n".join(map(to_json, programs))
    write(f'{{"version": 1, "programs": [\n{lines}\n]}}\n')
