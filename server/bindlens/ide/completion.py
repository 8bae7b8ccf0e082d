"""Completion inside `register(`, `vk::binding(` and `layout(binding =`: the next free slots."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.checks.edits import BindingEditor
from bindlens.findings import Location
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Binding, Kind, Layout, Role
from bindlens.layout.reflect import declared
from bindlens.syntax.cursor import Cursor
from bindlens.syntax.half_typed import HalfTyped, annotation_at, in_one_statement
from bindlens.workspace import View, Workspace

_OFFERS = 3


class Completion(NamedTuple):
    text: str
    detail: str
    replaces: Location


def completions(workspace: Workspace, cursor: Cursor) -> list[Completion]:
    """The half-typed annotation is taken out, and the declaration laid out without it."""
    if (wanted := annotation_at(cursor)) is None:
        return []
    views = workspace.try_edits(cursor.text.path, [wanted.removal])
    offer = _registers if wanted.is_register else _bindings
    return [Completion(*item, cursor.word) for item in offer(views, wanted)]


_Offers = Iterator[tuple[str, str]]


def _registers(views: Sequence[View], wanted: HalfTyped) -> _Offers:
    direct3d = [v for v in views if APIS[v.layout.invocation.target].has_registers]
    for view in (direct3d or views)[:1]:
        layout = view.layout
        variable = _declaration(view.analysis, wanted.at, before=True)
        held = _held(layout, variable)
        if variable and (wanted.is_space or variable.is_parameter_block):
            yield from ((f"space{n}", detail) for n, detail in _spaces(layout, variable))
            return
        classes = {traits.resource_class: b for b in reversed(held) if (traits := b.traits)}
        for letter, first in reversed(classes.items()):
            kinds = [b.kind for b in held if b.name == first.name]
            kind = Kind(letter) if Kind(letter) in kinds else first.kind
            shift = _shift(layout, letter, wanted.space or 0)
            for index, detail in _free(view.analysis, held, kind, wanted.space or 0, shift):
                yield f"{letter}{index - shift}", detail


def _bindings(views: Sequence[View], wanted: HalfTyped) -> _Offers:
    for view in [view for view in views if APIS[view.layout.invocation.target].has_sets][:1]:
        layout = view.layout
        variable = _declaration(view.analysis, wanted.at, before=False)
        held = [binding for binding in _held(layout, variable) if binding.kind is Kind.BINDING]
        if wanted.is_space:
            yield from ((str(number), detail) for number, detail in _spaces(layout, variable))
            return
        qualified = variable and variable.annotations.qualifier("binding") and held
        space = held[0].space if qualified else wanted.space or 0
        yield from (
            (str(n), detail) for n, detail in _free(view.analysis, held, Kind.BINDING, space, 0)
        )


def _declaration(analysis: Analysis, at: Location, *, before: bool) -> Declaration | None:
    """The global whose name is nearest on that side, with no other statement between."""
    program = analysis.program
    text = program.texts.get(at.path)
    located = [(program.locate(v.span), declared(v)) for v in program.globals]
    sides = [
        (min(name.start, at.start), max(name.start, at.start), variable)
        for name, variable in located
        if name.path == at.path and (name.start < at.start) == before
    ]
    if not sides or not text:
        return None
    start, end, variable = min(sides, key=lambda side: side[1] - side[0])
    return variable if in_one_statement(text, start, end) else None


def _held(layout: Layout, variable: Declaration | None) -> list[Binding]:
    return [binding for binding in layout.bindings if variable and binding.root is variable]


def _shift(layout: Layout, letter: str, space: int) -> int:
    """What a flag adds to registers of this class, as its other resources show."""
    for binding in layout.bindings:
        traits = binding.traits
        if (
            binding.reason.shift
            and binding.space == space
            and traits
            and traits.resource_class == letter
        ):
            return binding.reason.shift
    return 0


def _free(
    analysis: Analysis, held: Sequence[Binding], kind: Kind, space: int, lowest: int
) -> Iterator[tuple[int, str]]:
    counts = [binding.count for binding in held if binding.kind is kind]
    count = None if None in counts else sum(filter(None, counts)) or 1
    without, target = held[0].root if held else None, analysis.layout.invocation.target
    free = BindingEditor(analysis).free_slots(kind, space, count, without)
    for index in islice((index for index in free if index >= lowest), _OFFERS):
        yield (
            index,
            f"free: {describe.slot_at(kind, space, index, count, target)}",
        )


def _spaces(layout: Layout, variable: Declaration | None) -> Iterator[tuple[int, str]]:
    """Those in use, unless it needs one to itself; then the first that is free."""
    used = {
        b.space for b in layout.bindings if b.root is not variable or b.role is not Role.DECLARED
    }
    if not (variable and variable.is_parameter_block):
        yield from ((space, "in use") for space in sorted(used)[:8])
    yield next(space for space in range(len(used) + 1) if space not in used), "free"
