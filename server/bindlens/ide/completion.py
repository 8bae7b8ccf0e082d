"""Completion inside `register(`, `@binding(` and their like: the next free slots."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.checks.edits import BindingEditor
from bindlens.expressions.parser import parse
from bindlens.findings import Location
from bindlens.ide import sections
from bindlens.invocation import Target
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import UNITS, Binding, Kind, Layout, Role
from bindlens.layout.reflect import declared
from bindlens.syntax.cursor import Cursor
from bindlens.syntax.half_typed import HalfTyped, annotation_at, in_one_statement
from bindlens.workspace import Workspace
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

    @property
    def target(self) -> Target:
        return self.analysis.layout.invocation.target

    @property
    def ranges(self) -> set[tuple[str, int]]:
        """The kinds of slot, each with a space, in which a number may be offered."""
        wanted = self.wanted
        variable = _declaration(self.analysis, wanted.at, before=wanted.is_register)
        held = _held(self.analysis.layout, variable)
        kinds = {Kind.BINDING, *UNITS, *(binding.kind for binding in held)}
        spaces = {wanted.space or 0, *(binding.space for binding in held)}
        return set(product(kinds, spaces))


def gap_at(workspace: Workspace, cursor: Cursor) -> Gap | None:
    if (wanted := annotation_at(cursor)) is None:
        return None
    every = workspace.try_edits(cursor.text.path, [wanted.removal])
    views = sections.views_at(every, Cursor(cursor.text, wanted.at.start))
    apis = [(view, APIS[view.layout.invocation.target]) for view in views]
    if wanted.is_register:
        views = [view for view, api in apis if api.has_registers] or views
    else:
        views = [view for view, api in apis if api.has_sets or api.has_units]
    return Gap(wanted, views[0].analysis, cursor.word) if views else None


def completions(gap: Gap, taken: Taken) -> list[Completion]:
    """`taken` is for the gap's target, and for the file without the annotation."""
    offer = _registers if gap.wanted.is_register else _bindings
    return [Completion(*item, gap.word) for item in offer(gap.analysis, gap.wanted, taken)]


_Offers = Iterator[tuple[str, str]]


def _registers(analysis: Analysis, wanted: HalfTyped, taken: Taken) -> _Offers:
    layout, space = analysis.layout, wanted.space or 0
    variable = _declaration(analysis, wanted.at, before=True)
    held = _held(layout, variable)
    if variable and (wanted.is_space or variable.is_parameter_block):
        yield from ((f"space{n}", detail) for n, detail in _spaces(layout, variable, taken))
        return
    classes = {traits.resource_class: b for b in reversed(held) if (traits := b.traits)}
    for letter, first in reversed(classes.items()):
        kinds = [b.kind for b in held if b.name == first.name]
        kind = Kind(letter) if Kind(letter) in kinds else first.kind
        shift = _shift(layout, letter, space)
        for index, detail in _free(analysis, held, kind, space, shift, taken):
            yield f"{letter}{index - shift}", detail


def _bindings(analysis: Analysis, wanted: HalfTyped, taken: Taken) -> _Offers:
    layout = analysis.layout
    variable = _declaration(analysis, wanted.at, before=False) if wanted.has_owner else None
    if variable and variable.annotations.attribute("vk::binding", "group"):
        variable = None  # That one has its binding, so this is the start of a new declaration.
    if APIS[layout.invocation.target].has_units:
        yield from _units(analysis, _held(layout, variable), taken)
        return
    held = [binding for binding in _held(layout, variable) if binding.kind is Kind.BINDING]
    if wanted.is_space:
        yield from ((str(number), detail) for number, detail in _spaces(layout, variable, taken))
        return
    qualified = variable and variable.annotations.qualifier("binding") and held
    space = held[0].space if qualified else wanted.space or 0
    if wanted.space_expression:
        expression = parse(wanted.space_expression.strip())
        if expression is None or (value := analysis.program.names.constant(expression)) is None:
            return  # In a group that is not known, no binding is known to be free.
        space = value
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
        index, detail = next(_free(analysis, (), kind, 0, 0, taken))
        yield str(index), detail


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
    analysis: Analysis, held: Sequence[Binding], kind: Kind, space: int, lowest: int, taken: Taken
) -> Iterator[tuple[int, str]]:
    counts = [binding.count for binding in held if binding.kind is kind]
    count = None if None in counts else sum(filter(None, counts)) or 1
    without, target = held[0].root if held else None, analysis.layout.invocation.target
    free = BindingEditor(analysis, taken.claims).free_slots(kind, space, count, without)
    for index in islice((index for index in free if index >= lowest), _OFFERS):
        yield index, f"{_freedom(taken)}: {describe.slot_at(kind, space, index, count, target)}"


def _spaces(
    layout: Layout, variable: Declaration | None, taken: Taken
) -> Iterator[tuple[int, str]]:
    """Those in use, unless it needs one to itself; then the first that is free."""
    used = {
        b.space for b in layout.bindings if b.root is not variable or b.role is not Role.DECLARED
    }
    used |= {one.space for one in taken.claims if not variable or one.owner != variable.path}
    if not (variable and variable.is_parameter_block):
        yield from ((space, "in use") for space in sorted(used)[:8])
    yield next(space for space in range(len(used) + 1) if space not in used), _freedom(taken)


def _freedom(taken: Taken) -> str:
    return "free" if taken.is_whole else "probably free"
