"""Writes automatic slots down. Each edit is proved by laying out its result."""

from collections.abc import Hashable, Iterable, Sequence

from bindlens.analysis import Analysis
from bindlens.checks.edits import BindingEditor
from bindlens.findings import Edit, Fix, Location
from bindlens.layout.compare import moves_nothing
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Layout
from bindlens.syntax.cursor import Cursor
from bindlens.workspace import View, Workspace

_MANY = 200  # declarations
_MANY_INCLUDERS = 32
_ALL = "all automatic bindings"


def pins(workspace: Workspace, selection: Location, *, asked: bool) -> list[Fix]:
    """For the selected declaration, and for the whole file.

    Editors also want them whenever the cursor rests, and proofs cost time. So unless the user has
    `asked`, there are none away from an automatic declaration, none for all of a huge file, and
    no search for the other shaders that include this one.
    """
    views = workspace.views(selection.path)
    roots = [_automatic_roots(view.layout) for view in views]
    whole = not views or len(roots[0]) <= _MANY
    if not asked and views:
        near = Cursor(workspace.files.read(selection.path), selection.start).statement
        if not any(root.name in near for root in roots[0]):
            return []
        if not whole:
            roots = [[root for root in own if root.name in near] for own in roots]
    automatic = [
        _by_extent(own, view.analysis, selection.path)
        for view, own in zip(views, roots, strict=True)
    ]
    everything = {at: variable for own in automatic for at, variable in own.items()}
    selected = [at for at in everything if at.start <= selection.end and selection.start <= at.end]
    wishes = [(f"`{everything[at].name}`", {at}) for at in selected[:1]]
    if len(everything) > len(wishes) and (asked or (selected and whole)):
        wishes.append((_ALL, set(everything)))
    others = _other_includers(workspace, selection.path, asked=asked) if wishes else []
    fixes = []
    for what, chosen in wishes:
        edits = [
            (
                view,
                _edits(view.analysis, [variable for at, variable in own.items() if at in chosen]),
            )
            for view, own in zip(views, automatic, strict=True)
        ]
        if fix := _proved(workspace, selection.path, what, edits, others):
            fixes.append(fix)
    return fixes


def _automatic_roots(layout: Layout) -> list[Declaration]:
    """The declarations that others can move."""
    moving = (b.root for b in layout.bindings if b.reason.automatic and not b.dropped)
    return [root for root in dict.fromkeys(moving) if root]


def _by_extent(
    roots: Sequence[Declaration], analysis: Analysis, path: str
) -> dict[Location, Declaration]:
    located = {analysis.locate(root.extent): root for root in roots}
    return {at: root for at, root in located.items() if at.path == path}


def _edits(analysis: Analysis, variables: Sequence[Declaration]) -> list[Edit]:
    editor = BindingEditor(analysis)
    return [edit for variable in variables for edit in editor.pin(variable)]


def _other_includers(workspace: Workspace, path: str, *, asked: bool) -> list[str] | None:
    """None if there may be some that the proof will not cover."""
    active = workspace.report(path).includer
    if not asked:
        return None if active or workspace.looks_included(path) else []
    others = [shader for shader in workspace.includers(path) if shader != active]
    return others if len(others) <= _MANY_INCLUDERS else None


def _proved(
    workspace: Workspace,
    path: str,
    what: str,
    edits: Sequence[tuple[View, Sequence[Edit]]],
    others: Sequence[str] | None,
) -> Fix | None:
    """The smallest edit that moves nothing anywhere, else one that spares the targets built.

    One target's annotation can move a slot on another: Vulkan and Metal also read `register`.
    """
    report = workspace.report(path, complete=True)
    unproved = " (not checked against other shaders that use this file)" if others is None else ""
    built = {view.command.key for view in report.views}
    before, elsewhere = _every_view(workspace, path), _layouts_of(workspace, others or ())
    for_built = _merged(own for view, own in edits if view.command.key in built)
    partial = None
    for attempt in dict.fromkeys((for_built, _merged(own for _, own in edits))):
        if not for_built or any(edit.location.path != path for edit in attempt):
            continue
        with workspace.trial(attempt):
            after = _every_view(workspace, path)
            if not all(map(moves_nothing, elsewhere, _layouts_of(workspace, others or ()))):
                continue
        moved = {
            key: view
            for key, view in before.items()
            if (not moves_nothing(view.layout, after[key].layout) if key in after else key in built)
        }
        if not moved:
            where = "where they are" if what == _ALL else "where it is"
            return Fix(f"Pin {what} {where}{unproved}", attempt, safe=not unproved)
        if partial is None and built.isdisjoint(moved):
            kept, lost = _targets(report.views), _targets(moved.values())
            title = f"Pin {what} for {kept}, and move slots on {lost}{unproved}"
            partial = Fix(title, attempt, safe=False)
    return partial


def _every_view(workspace: Workspace, path: str) -> dict[Hashable, View]:
    views = (*workspace.report(path, complete=True).views, *workspace.views(path))
    return {view.command.key: view for view in views}


def _layouts_of(workspace: Workspace, shaders: Iterable[str]) -> list[Layout]:
    return [view.layout for shader in shaders for view in workspace.own_report(shader).views]


def _targets(views: Iterable[View]) -> str:
    return " and ".join({view.layout.invocation.target.label: None for view in views})


def _merged(edits: Iterable[Sequence[Edit]]) -> tuple[Edit, ...]:
    """Where targets want different text at one place, the first has its way."""
    merged: dict[Location, Edit] = {}
    for own in edits:
        for edit in own:
            merged.setdefault(edit.location, edit)
    return tuple(merged.values())
