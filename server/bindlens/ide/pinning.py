"""Writes automatic slots down. Each edit is proved by laying out its result."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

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
_NAMED = 3  # declarations in a title


class _Name(NamedTuple):
    """Finds a declaration again after a pin, which adds no line. Parameters can be namesakes."""

    qualified: str
    place: tuple[str, int]  # the file and the line


class _Proof(NamedTuple):
    """What edits do, given that they move nothing on a checked target."""

    loose: Mapping[str, set[_Name]]  # the declarations that stay automatic, by checked target
    moves_shown: bool  # Vulkan and Metal also read `register`, so pinning Direct3D can move them.


def pins(workspace: Workspace, selection: Location, *, asked: bool) -> list[Fix]:
    """For the selected declaration, and for the whole file, on the targets that are checked.

    Editors also want them whenever the cursor rests, and proofs cost time. So unless the user has
    `asked`, there are none away from an automatic declaration, none for all of a huge file, and
    no search for the other shaders that include this one.
    """
    views = [view for view in workspace.views(selection.path) if view.command.checked]
    roots = [_automatic_roots(view.layout) for view in views]
    whole = not views or len(roots[0]) <= _MANY
    if not asked and views:
        near = Cursor(workspace.files.read(selection.path), selection.start).statement
        if not any(root.name in near for root in roots[0]):
            return []
        if not whole:
            roots = [[root for root in own if root.name in near] for own in roots]
    automatic = [
        {_name(root, view.analysis): root for root in own}
        for view, own in zip(views, roots, strict=True)
    ]
    everything = {
        name: at
        for view, own in zip(views, automatic, strict=True)
        for name, root in own.items()
        if (at := view.analysis.locate(root.extent)).path == selection.path
    }
    _, start, end = selection
    selected = [name for name, at in everything.items() if at.start <= end and start <= at.end]
    wishes = [selected[:1]] if selected else []
    if len(everything) > len(wishes) and (asked or (selected and whole)):
        wishes.append(list(everything))
    others = _other_includers(workspace, selection.path, asked=asked) if wishes else []
    fixes: list[Fix] = []
    for names in wishes:
        edits = _merged(
            _edits(view.analysis, [own[name] for name in names if name in own])
            for view, own in zip(views, automatic, strict=True)
        )
        if proof := _prove(workspace, selection.path, edits, others or ()):
            fixes += _fix(names, edits, proof, is_complete=others is not None)
    return fixes


def _automatic_roots(layout: Layout) -> list[Declaration]:
    """The declarations that others can move."""
    moving = (b.root for b in layout.bindings if b.reason.automatic and not b.dropped)
    return [root for root in dict.fromkeys(moving) if root]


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


def _prove(
    workspace: Workspace, path: str, edits: Sequence[Edit], others: Sequence[str]
) -> _Proof | None:
    """None if the edits move anything that is checked, here or in the other shaders."""
    if not edits or any(edit.location.path != path for edit in edits):
        return None
    before, elsewhere = _every_view(workspace, path), _layouts_of(workspace, others)
    checked = {key for key, view in before.items() if view.command.checked}
    with workspace.trial(edits):
        after = _every_view(workspace, path)
        if not all(map(moves_nothing, elsewhere, _layouts_of(workspace, others))):
            return None
    moved = {
        key
        for key, view in before.items()
        if (not moves_nothing(view.layout, after[key].layout) if key in after else key in checked)
    }
    if moved & checked:
        return None
    loose: dict[str, set[_Name]] = {}
    for key in filter(checked.__contains__, before):
        view = after[key]
        names = loose.setdefault(view.layout.invocation.target.label, set())
        names.update(_name(root, view.analysis) for root in _automatic_roots(view.layout))
    return _Proof(loose, moves_shown=bool(moved))


def _fix(
    names: Sequence[_Name], edits: tuple[Edit, ...], proof: _Proof, *, is_complete: bool
) -> Iterator[Fix]:
    """Its title says what is pinned, for which targets, and what is not."""
    gaining = [target for target, loose in proof.loose.items() if not loose.issuperset(names)]
    if not gaining:
        return
    left = [name.qualified for name in names if any(name in proof.loose[one] for one in gaining)]
    if len(names) == 1:
        title = f"Pin `{names[0].qualified}` where it is"
    else:
        share = f"{len(names) - len(left)} of {len(names)}" if left else "all"
        title = f"Pin {share} automatic bindings where they are"
    if len(proof.loose) > 1 or proof.moves_shown:
        title += f" for {' and '.join(gaining)}"
    notes = [f"cannot be pinned for {target}" for target in proof.loose if target not in gaining]
    if left:
        more = f" and {len(left) - _NAMED} more" if len(left) > _NAMED else ""
        notes.append(f"`{'`, `'.join(left[:_NAMED])}`{more} cannot be pinned")
    if proof.moves_shown:
        notes.append("slots move on targets that are not checked")
    if not is_complete:
        notes.append("not checked against other shaders that use this file")
    title += f" ({'; '.join(notes)})" if notes else ""
    yield Fix(title, edits, safe=is_complete and not proof.moves_shown)


def _name(declaration: Declaration, analysis: Analysis) -> _Name:
    return _Name(declaration.path, analysis.site(declaration)[:2])


def _every_view(workspace: Workspace, path: str) -> dict[Hashable, View]:
    views = (*workspace.report(path, complete=True).views, *workspace.views(path))
    return {view.command.key: view for view in views}


def _layouts_of(workspace: Workspace, shaders: Iterable[str]) -> list[Layout]:
    return [view.layout for shader in shaders for view in workspace.own_report(shader).views]


def _merged(edits: Iterable[Sequence[Edit]]) -> tuple[Edit, ...]:
    """Where targets want different text at one place, the first has its way."""
    merged: dict[Location, Edit] = {}
    for own in edits:
        for edit in own:
            merged.setdefault(edit.location, edit)
    return tuple(merged.values())
