"""A Godot file has a section for each stage, so no single view of it covers all its text."""

from collections.abc import Collection, Sequence

from bindlens.findings import Location
from bindlens.ide.branches import is_compiled
from bindlens.ide.hints import Hint, HintKind, hints
from bindlens.ide.symbols import Symbol, symbols
from bindlens.syntax.cursor import Cursor
from bindlens.workspace import Report, View


def views_at(views: Sequence[View], cursor: Cursor) -> Sequence[View]:
    """Without those of other sections than the cursor's."""
    here = [one for one in views if one.command.section and is_compiled(one.analysis, cursor.word)]
    return here or views


def hints_of(report: Report, within: Location, kinds: Collection[HintKind]) -> list[Hint]:
    """Where two sections include one header, the first has its say."""
    found: dict[int, Hint] = {}
    for view in _active_views(report):
        for hint in hints(view.analysis, within, kinds):
            found.setdefault(hint.offset, hint)
    return sorted(found.values())


def symbols_of(report: Report) -> list[Symbol]:
    views = _active_views(report)[: 1 if report.includer else None]
    return [symbol for view in views for symbol in symbols(view.analysis, report.path)]


def _active_views(report: Report) -> list[View]:
    """The active view, and those of the other sections for the same target and variant."""
    if not report.views or not (active := report.views[0].command).section:
        return list(report.views[:1])
    wanted = active.invocation.target, active.variant
    return [
        view
        for view in report.views
        if (view.command.invocation.target, view.command.variant) == wanted
    ]
