"""Completion inside `register(`, `@binding(` and their like: the next free slots."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.checks.free_slots import FreeSlots
from bindlens.expressions.parser import parse
from bindlens.findings import Edit, Location
from bindlens.ide import sections
from bindlens.ide.branches import compiling, is_compiled
from bindlens.invocation import Target
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import UNITS, Binding, Kind, Layout, Role, Why
from bindlens.layout.reflect import declared
from bindlens.syntax.cursor import Cursor
from bindlens.syntax.half_typed import HalfTyped, annotation_at, in_one_statement, probed_space
from bindlens.workspace import View, Workspace
from bindlens.workspace.index import Taken

_OFFERS = 3
_USUAL_UNITS = (Kind.TEXTURE_UNIT, Kind.UNIFORM_BLOCK, Kind.STORAGE_BLOCK, Kind.IMAGE_UNIT)


class Completion(NamedTuple):
    text: str
    detail: str
    replaces: Location


class Gap(NamedTuple):
    """A slot that is being typed, with the file laid out as if its annotation were not there."""

    wanted: HalfTyped
    analysis: Analysis
    word: Location
    space: int | None  # None if it is written as something that has no known value
    # That of the analysis, then the other checked ones that take a register's number for a binding.
    targets: Sequence[Target]

    @property
    def variable(self) -> Declaration | None:
        return _declaration(self.analysis, self.wanted)

    @property
    def ranges(self) -> set[tuple[str, int]]:
        """The kinds of slot, each with a space, in which a number may be offered."""
        held = _held(self.analysis.layout, self.variable)
        kinds = {Kind.BINDING, *UNITS, *(binding.kind for binding in held)}
        spaces = {self.space or 0, *(binding.space for binding in held)}
        return set(product(kinds, spaces))


def gap_at(workspace: Workspace, cursor: Cursor) -> Gap | None:
    if (wanted := annotation_at(cursor)) is None:
        return None
    every = workspace.try_edits(cursor.text.path, [wanted.removal])
    views = sections.views_at(every, Cursor(cursor.text, wanted.at.start))
    apis = [(view, APIS[view.layout.invocation.target]) for view in views]
    if wanted.is_register:
        fitting = [view for view, api in apis if api.has_registers] or views
    else:
        fitting = [view for view, api in apis if api.has_sets or api.has_units]
    if not fitting:
        return None
    analysis = _with_edit(workspace, fitting[0], wanted.removal)
    variable = _declaration(analysis, wanted)
    decides = wanted.is_register and variable and not variable.annotations.attribute("vk::binding")
    checked = (view.layout for view in views if view.command.checked and decides)
    layouts = analysis.layout, *filter(_translates_registers, checked)
    targets = list(dict.fromkeys(layout.invocation.target for layout in layouts))
    space = _space(workspace, fitting[0], wanted)
    return Gap(wanted, analysis, cursor.word, space, targets)


def completions(gap: Gap, taken: Taken) -> list[Completion]:
    """`taken` is for the gap's targets, and for the file without the annotation."""
    offer = _registers if gap.wanted.is_register else _bindings
    return [Completion(*item, gap.word) for item in offer(gap, taken)]


def _with_edit(workspace: Workspace, like: View, edit: Edit) -> Analysis:
    """With the switches set that the edited line needs. `like` has had the edit already."""
    place = edit.location
    if any(is_compiled(view.analysis, place) for view in workspace.views(place.path)):
        return like.analysis
    with workspace.trial([edit]):
        found = compiling(workspace, place.path, place, like.layout.invocation.target)
    return found or like.analysis


def _space(workspace: Workspace, like: View, wanted: HalfTyped) -> int | None:
    if (number := wanted.space_number) is not None:
        return number
    for view in workspace.try_edits(wanted.at.path, [wanted.probe]):
        if view.command.key == like.command.key:
            expanded = probed_space(_with_edit(workspace, view, wanted.probe).program.expansions)
            expression = parse(expanded) if expanded else None
            return like.analysis.program.names.constant(expression) if expression else None
    return None


def _translates_registers(layout: Layout) -> bool:
    """A layout with shifts keeps the classes of registers apart, as Direct3D does."""
    reasons = [binding.reason for binding in layout.bindings if binding.kind is Kind.BINDING]
    return any(one.why is Why.TRANSLATED for one in reasons) and not any(
        one.shift for one in reasons
    )


_Offers = Iterator[tuple[str, str]]


def _registers(gap: Gap, taken: Taken) -> _Offers:
    layout, space, variable = gap.analysis.layout, gap.space, gap.variable
    held = _held(layout, variable)
    if variable and (gap.wanted.is_space or variable.is_parameter_block):
        yield from ((f"space{n}", detail) for n, detail in _spaces(layout, variable, taken))
        return
    if space is None:
        return
    classes = {traits.resource_class: b for b in reversed(held) if (traits := b.traits)}
    for letter, first in reversed(classes.items()):
        kinds = [b.kind for b in held if b.name == first.name]
        kind = Kind(letter) if Kind(letter) in kinds else first.kind
        shift = _shift(layout, letter, space)
        for index, detail in _free(gap.analysis, held, kind, space, shift, taken):
            yield f"{letter}{index - shift}", detail


def _bindings(gap: Gap, taken: Taken) -> _Offers:
    analysis, layout, variable = gap.analysis, gap.analysis.layout, gap.variable
    if variable and variable.annotations.attribute("vk::binding", "group"):
        variable = None  # That one has its binding, so this is the start of a new declaration.
    if APIS[layout.invocation.target].has_units:
        yield from _units(analysis, _held(layout, variable), taken)
        return
    held = [binding for binding in _held(layout, variable) if binding.kind is Kind.BINDING]
    if gap.wanted.is_space:
        yield from ((str(number), detail) for number, detail in _spaces(layout, variable, taken))
        return
    qualified = variable and variable.annotations.qualifier("binding") and held
    space = held[0].space if qualified and not gap.wanted.space else gap.space
    if space is not None:  # In a set that is not known, no binding is known to be free.
        for index, detail in _free(analysis, held, Kind.BINDING, space, 0, taken):
            yield str(index), detail


def _units(analysis: Analysis, held: Sequence[Binding], taken: Taken) -> _Offers:
    """Until the declaration says which kind it needs, the first that is free of each kind."""
    if held and held[0].kind in UNITS:
        yield from (
            (str(n), words) for n, words in _free(analysis, held, held[0].kind, 0, 0, taken)
        )
        return
    for kind in _USUAL_UNITS:
        for index, detail in islice(_free(analysis, (), kind, 0, 0, taken), 1):
            yield str(index), detail


def _declaration(analysis: Analysis, wanted: HalfTyped) -> Declaration | None:
    """The global whose name is nearest on the annotation's side, with no statement between."""
    program, at, before = analysis.program, wanted.at, wanted.is_register
    text = program.texts.get(at.path)
    located = [(program.locate(v.span), declared(v)) for v in program.globals]
    sides = [
        (min(name.start, at.start), max(name.start, at.start), variable)
        for name, variable in located
        if name.path == at.path and (name.start < at.start) == before
    ]
    if not (wanted.has_owner and sides and text):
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
    analysis: Analysis, held: Sequence[Binding], kind: Kind, space: int, lowest: int, taken: Taken
) -> Iterator[tuple[int, str]]:
    counts = [binding.count for binding in held if binding.kind is kind]
    count = None if None in counts else sum(filter(None, counts)) or 1
    without, target = held[0].root if held else None, analysis.layout.invocation.target
    free = FreeSlots(analysis.layout, taken.claims).fitting(kind, space, count, without)
    for index in islice((index for index in free if index >= lowest), _OFFERS):
        yield index, f"{_freedom(taken)}: {describe.slot_at(kind, space, index, count, target)}"


def _spaces(
    layout: Layout, variable: Declaration | None, taken: Taken
) -> Iterator[tuple[int, str]]:
    """Those in use, unless it needs one to itself; then the first that is free."""
    api = APIS[layout.invocation.target]
    if api.has_registers and not api.has_register_spaces:
        return
    used = {
        b.space for b in layout.bindings if b.root is not variable or b.role is not Role.DECLARED
    }
    used |= {one.space for one in taken.claims if not variable or one.owner != variable.path}
    if not (variable and variable.is_parameter_block):
        yield from ((space, "in use") for space in sorted(used)[:8])
    yield next(space for space in range(len(used) + 1) if space not in used), _freedom(taken)


def _freedom(taken: Taken) -> str:
    return "free" if taken.is_whole else "probably free"
