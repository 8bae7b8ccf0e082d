"""Code actions: the fixes of findings, and pinning, which is proved by laying out the result."""

import os
from collections.abc import Iterable, Iterator, Sequence

from bindlens.checks.edits import BindingEditor
from bindlens.findings import Edit, Finding, Fix, Location
from bindlens.ide.cursor import Cursor
from bindlens.layout.model import Layout
from bindlens.program.types import Variable
from bindlens.source.text import Text
from bindlens.workspace import View, Workspace

_MANY = 200


def fixes(
    findings: Iterable[Finding], text: Text, selection: Location
) -> Iterator[tuple[Finding, Fix]]:
    """Of the findings on the selected lines."""
    start = text.offset(text.position(selection.start)[0], 0)
    end = text.offset(text.position(selection.end)[0], len(text.content))
    for finding in findings:
        if finding.location.start <= end and start <= finding.location.end:
            yield from ((finding, fix) for fix in finding.fixes)


def pins(workspace: Workspace, selection: Location, *, asked: bool) -> list[Fix]:
    """For the selected declaration, and for the whole file.

    Editors also want them whenever the cursor rests, and proofs cost time. So unless the user has
    `asked`, there are none away from an automatic declaration, and none for all of a huge file.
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
        _by_extent(own, view.layout, selection.path) for view, own in zip(views, roots, strict=True)
    ]
    everything = {at: variable for own in automatic for at, variable in own.items()}
    selected = [at for at in everything if at.start <= selection.end and selection.start <= at.end]
    wishes = [(f"`{everything[at].name}` where it is", {at}) for at in selected[:1]]
    if len(everything) > len(wishes) and (asked or (selected and whole)):
        wishes.append(("all automatic bindings where they are", set(everything)))
    fixes = []
    for what, chosen in wishes:
        edits = [
            (view, _edits(view.layout, [variable for at, variable in own.items() if at in chosen]))
            for view, own in zip(views, automatic, strict=True)
        ]
        if fix := _proved(workspace, selection.path, f"Pin {what}", edits):
            fixes.append(fix)
    return fixes


def _automatic_roots(layout: Layout) -> list[Variable]:
    """The declarations that others can move."""
    moving = (b.root for b in layout.bindings if b.reason.automatic and not b.dropped)
    return [root for root in dict.fromkeys(moving) if root]


def _by_extent(roots: Sequence[Variable], layout: Layout, path: str) -> dict[Location, Variable]:
    located = {layout.program.locate(root.declaration): root for root in roots}
    return {at: root for at, root in located.items() if at.path == path}


def _edits(layout: Layout, variables: Sequence[Variable]) -> list[Edit]:
    editor = BindingEditor(layout)
    return [edit for variable in variables for edit in editor.pin(variable)]


def _proved(
    workspace: Workspace, path: str, title: str, edits: Sequence[tuple[View, Sequence[Edit]]]
) -> Fix | None:
    """The smallest edit that moves nothing anywhere, else one that spares the targets built.

    One target's annotation can move a slot on another: Vulkan and Metal also read `register`.
    """
    report = workspace.report(path, complete=True)
    if report.includer:
        title += f", as {os.path.basename(report.includer)} includes this file"
    built = {_identity(view) for view in report.views}
    before = _every_view(workspace, path)
    for_built = _merged(own for view, own in edits if _identity(view) in built)
    partial = None
    for attempt in dict.fromkeys((for_built, _merged(own for _, own in edits))):
        if not for_built or any(edit.location.path != path for edit in attempt):
            continue
        with workspace.trial(attempt):
            after = _every_view(workspace, path)
        moved = {
            key: view.label
            for key, view in before.items()
            if (_places(view) != _places(after[key]) if key in after else key in built)
        }
        if not moved:
            return Fix(title, attempt, safe=True)
        if partial is None and built.isdisjoint(moved):
            unbuilt = ", ".join(moved.values())
            partial = Fix(f"{title} (would move slots on {unbuilt})", attempt, safe=False)
    return partial


def _every_view(workspace: Workspace, path: str) -> dict[tuple[object, ...], View]:
    views = (*workspace.report(path, complete=True).views, *workspace.views(path))
    return {_identity(view): view for view in views}


def _merged(edits: Iterable[Sequence[Edit]]) -> tuple[Edit, ...]:
    """Where targets want different text at one place, the first has its way."""
    merged: dict[Location, Edit] = {}
    for own in edits:
        for edit in own:
            merged.setdefault(edit.location, edit)
    return tuple(merged.values())


def _identity(view: View) -> tuple[object, ...]:
    invocation = view.layout.invocation
    return invocation.compiler, invocation.target, view.command.variant, view.command.entry


def _places(view: View) -> list[tuple[object, ...]]:
    """All that the host sees."""
    return [
        (b.name, b.kind, b.space, b.index, b.count) for b in view.layout.bindings if not b.dropped
    ]
