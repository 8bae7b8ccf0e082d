"""The inputs and outputs of entry points, and their locations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count as count_from
from itertools import product

from bindlens.compilers.slangc import annotations, core_module
from bindlens.compilers.slangc.entry_points import RAY_STAGES, Scope, directions
from bindlens.compilers.slangc.platforms import Locations
from bindlens.compilers.slangc.rules import Rules
from bindlens.compilers.stage_parameters import PATCHES, PRIMITIVE_SHAPES, STREAMS
from bindlens.findings import Doubt, Span
from bindlens.invocation import Stage
from bindlens.layout import declaration
from bindlens.layout.facts import (
    Ignore,
    Ignored,
    IndexWithoutLocation,
    LocationOverlap,
    MixedLocations,
    Verdict,
)
from bindlens.layout.model import FIRST_FREE, UNBOUND, Direction, Fact, Rate, Reason, Varying, Why
from bindlens.layout.packing import unpacked
from bindlens.layout.ranges import Ranges, overlapping_varyings
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.annotations import Attribute
from bindlens.program.model import EntryPoint
from bindlens.program.types import (
    VOID,
    Array,
    Intrinsic,
    Matrix,
    Order,
    Pointer,
    Scalar,
    Struct,
    Type,
    Unknown,
    Variable,
    Vector,
    element_count,
    innermost,
)


@dataclass(slots=True)
class _Semantic:
    """The outermost semantic names everything within it, with rising indices."""

    name: str
    index: int


@dataclass(slots=True)
class _Run:
    """The varyings of one variable, with locations counted from its own."""

    varyings: list[Varying] = field(default_factory=list)
    count: int = 0
    doubt: Doubt | None = None  # of the count

    def move(self, start: int, doubt: Doubt | None) -> None:
        for varying in self.varyings:
            if varying.index is not None:
                varying.index += start
                varying.doubt = varying.doubt or doubt


class _Side:
    """All inputs, or all outputs, of one entry point."""

    def __init__(
        self,
        rules: Rules,
        entry: EntryPoint | None,
        direction: Direction,
        facts: list[Fact],
        *,
        of_globals: bool,
    ) -> None:
        self._of_globals = of_globals  # among which even a system value takes a location
        self._rules = rules
        self._locations = rules.platform.locations
        self._entry = entry_point(entry) if entry else declaration.EntryPoint("")
        self._stage = entry.stage if entry else None
        self._direction = direction
        self._facts = facts

    def lay_out(self, variables: list[Variable]) -> list[Varying]:
        """Written locations first, then the others by first fit; the result comes last."""
        runs = {variable: self._variable(variable, variable.name, None) for variable in variables}
        for variable, run in runs.items():
            if (rate := self._rate(variable)) is not Rate.VERTEX:
                for varying in run.varyings:
                    varying.rate = rate
        taken = Ranges()
        written = {variable: self._written(variable) for variable in variables}
        for variable, run in runs.items():
            if run.count and (attribute := written[variable]):
                taken.claim(start := _pin(run, variable, attribute), run.count, variable.name)
                taken.doubt = taken.doubt or run.doubt
                run.move(start, None)
        for variable, run in runs.items():
            if not (run.count and written[variable]):
                last = variable.name == "$Result"
                start = taken.top if last else taken.first_fit(run.count) or 0
                run.move(start, taken.doubt)
                taken.claim(start, run.count, variable.name)
                taken.doubt = taken.doubt or run.doubt
        return self._finish([varying for run in runs.values() for varying in run.varyings])

    def _rate(self, variable: Variable) -> Rate:
        name = variable.type.name if isinstance(variable.type, Intrinsic) else ""
        if "primitives" in (*variable.modifiers, core_module.MESH_OUTPUTS.get(name)):
            return Rate.PRIMITIVE
        if (self._stage, self._direction) == (Stage.DOMAIN, Direction.INPUT):
            is_per_vertex = name in PATCHES or self._of_globals
            return Rate.VERTEX if is_per_vertex else Rate.PATCH
        return Rate.VERTEX

    def _finish(self, varyings: list[Varying]) -> list[Varying]:
        if self._locations is Locations.BY_SEMANTIC_INDEX:
            _renumber_by_semantic(varyings)
        elif self._locations is not Locations.IN_ORDER:
            for varying in varyings:
                varying.index, varying.reason, varying.doubt = None, UNBOUND, None
        placed = [v for v in varyings if v.index is not None and not v.doubt]
        self._facts += (fact for varying in placed for fact in _moved(varying))
        self._facts += _overlaps(placed)
        return varyings

    def _written(self, variable: Variable) -> Attribute | None:
        if self._locations is Locations.NONE:
            return None
        location = annotations.numbered(variable.annotations, "location")
        if not location and (index := annotations.numbered(variable.annotations, "index")):
            self._facts.append(IndexWithoutLocation(declared(variable), index.span, Verdict.WARNS))
        return location

    def _variable(self, variable: Variable, name: str, semantic: _Semantic | None) -> _Run:
        if semantic is None and (own := variable.annotations.semantic):
            semantic = _Semantic(own.name, own.index)
        type_, copies = self._per_vertex(variable)
        run = self._type(variable, type_, name, semantic)
        run.count *= copies
        index = annotations.numbered(variable.annotations, "index")
        if index and self._locations is Locations.IN_ORDER:
            _blend(run, variable, index)
        return run

    def _per_vertex(self, variable: Variable) -> tuple[Type, int]:
        """One vertex's type, and how many times slangc counts it."""
        type_, modifiers = variable.type, variable.modifiers
        if isinstance(type_, Intrinsic) and type_.name in _PER_VERTEX and type_.arguments:
            element, is_indices = type_.arguments[0], type_.name == "OutputIndices"
            return VOID if is_indices or isinstance(element, int) else element, 1
        if isinstance(type_, Array) and modifiers & _MESH_MODIFIERS:
            return VOID if "indices" in modifiers else type_.element, 1
        if isinstance(type_, Array) and modifiers & PRIMITIVE_SHAPES:
            return type_.element, type_.length if isinstance(type_.length, int) else 1
        return type_, 1

    def _type(self, variable: Variable, type_: Type, name: str, semantic: _Semantic | None) -> _Run:
        element, length = innermost(type_), element_count(type_)
        first_index = semantic.index if semantic else 0
        if isinstance(element, Intrinsic) and (lowered := core_module.as_varying(element)):
            element = lowered
        if isinstance(element, Struct):
            run = self._struct(element, variable, name, semantic)
        elif isinstance(element, Scalar | Vector | Matrix | Pointer | Unknown):
            run = self._leaf(variable, type_, name, semantic)
        else:
            return _Run()
        times = 1 if isinstance(length, Doubt) else length or 0
        if semantic:
            semantic.index += (semantic.index - first_index) * max(times - 1, 0)
        if run.count and isinstance(length, Doubt):
            run.doubt = run.doubt or length
        run.count *= times
        if not isinstance(element, Struct):
            run.varyings[0].count *= times
            run.varyings[0].doubt = run.doubt
        return run

    def _struct(
        self, struct: Struct, owner: Variable, name: str, semantic: _Semantic | None
    ) -> _Run:
        """A written location counts from the struct's own. Inherited fields get none."""
        whole = _Run()
        firsts: dict[bool, Variable] = {}
        for member in struct.fields:
            if member.name:
                run = self._variable(member, f"{name}.{member.name}", semantic)
            else:
                run = self._type(owner, member.type, name, semantic)
            attribute = self._written(member)
            if run.count:
                firsts.setdefault(attribute is not None, member)
            start = _pin(run, member, attribute) if attribute else whole.count
            run.move(start, None if attribute else whole.doubt)
            whole.varyings += run.varyings
            whole.count = max(whole.count, start + run.count) if run.count else whole.count
            whole.doubt = whole.doubt or run.doubt
        if len(firsts) > 1:
            self._facts.append(
                MixedLocations(declared(firsts[True]), declared(firsts[False]), Verdict.REFUSES)
            )
        return whole

    def _leaf(self, variable: Variable, type_: Type, name: str, semantic: _Semantic | None) -> _Run:
        element, label, count = innermost(type_), None, 1
        if isinstance(element, Matrix):  # the flag alone decides, whatever the type says
            by_rows = self._rules.options.order is Order.ROW_MAJOR
            count = element.rows if by_rows else element.columns
        if semantic:
            label = f"{semantic.name}{semantic.index}"
            semantic.index += not isinstance(element, Matrix)
        located = not semantic or self._has_location(semantic.name)
        varying = Varying(
            name,
            label,
            self._direction,
            0 if located else None,
            count,
            unpacked(type_),
            declared(variable),
            self._entry,
            FIRST_FREE if located else UNBOUND,
        )
        doubt = element.doubt if located and isinstance(element, Unknown) else None
        return _Run([varying], count if located else 0, doubt)

    def _has_location(self, semantic: str) -> bool:
        if self._of_globals or not semantic.startswith(("SV_", "NV_")):
            return True
        side = self._stage, self._direction
        if semantic == "SV_TARGET":
            return side in ((Stage.FRAGMENT, Direction.OUTPUT), (None, Direction.OUTPUT))
        # SPIR-V has no built-in to hand the instance on to the fragment stage.
        is_spirv = self._locations is Locations.IN_ORDER and not self._rules.options.glsl_output
        handed_on = (Stage.VERTEX, Direction.OUTPUT), (Stage.FRAGMENT, Direction.INPUT)
        return semantic == "SV_INSTANCEID" and is_spirv and side in handed_on


def lay_out(
    globals_: list[Variable], scopes: list[Scope], rules: Rules, facts: list[Fact]
) -> list[Varying]:
    """GLSL's `in` and `out` variables belong to every entry point. A payload has no location."""
    groups: list[tuple[EntryPoint | None, list[Variable]]] = [] if scopes else [(None, globals_)]
    for scope in scopes:
        if scope.entry.stage not in RAY_STAGES:
            groups += (scope.entry, globals_), (scope.entry, [*scope.varyings, scope.entry.result])
    varyings: list[Varying] = []
    noticed: list[Fact] = []
    for (entry, variables), direction in product(groups, Direction):
        if chosen := [variable for variable in variables if direction in directions(variable)]:
            side = _Side(rules, entry, direction, noticed, of_globals=variables is globals_)
            varyings += side.lay_out(chosen)
    facts += dict.fromkeys(noticed)
    return varyings


def _pin(run: _Run, variable: Variable, attribute: Attribute) -> int:
    """Note that a written location places this run, and give the number."""
    start = attribute.number()
    for varying in run.varyings:
        if varying.reason is FIRST_FREE:
            why = Why.EXPLICIT if varying.declaration is declared(variable) else Why.INHERITED
            varying.reason = Reason(why, attribute.span)
    if isinstance(start, Doubt):
        run.doubt = start
        run.move(0, start)
        return 0
    return max(start, 0)


def _blend(run: _Run, variable: Variable, attribute: Attribute) -> None:
    """A blend index counts only beside a location."""
    index = attribute.number()
    for varying in run.varyings if annotations.numbered(variable.annotations, "location") else ():
        if isinstance(index, Doubt):
            varying.doubt = varying.doubt or index
        else:
            varying.blend_index = index


def _renumber_by_semantic(varyings: list[Varying]) -> None:
    """WGSL takes a semantic's index for the location; a repeated one moves to the next gap."""
    located = [varying for varying in varyings if varying.index is not None]
    located.sort(key=lambda varying: "." in varying.name)  # loose parameters are packed first
    taken: set[int] = set()
    repeated = []
    for varying in located:
        if varying.semantic:
            varying.index = int(varying.semantic[len(varying.semantic.rstrip("0123456789")) :])
            varying.reason = Reason(Why.TRANSLATED, _semantic_span(varying))
        if varying.index in taken:
            repeated.append(varying)
        taken.add(varying.index or 0)
    free = (index for index in count_from(1) if index not in taken)
    for varying, index in zip(repeated, free, strict=False):
        varying.index, varying.reason = index, FIRST_FREE


def _semantic_span(varying: Varying) -> Span | None:
    semantic = varying.declaration.annotations.semantic
    return semantic.span if semantic else None


def _moved(varying: Varying) -> Iterator[Fact]:
    written = varying.declaration.annotations
    location, target = annotations.numbered(written, "location"), written.semantic
    if location:
        asked, span = location.number(), location.span
    elif target and target.name == "SV_TARGET":
        asked, span = target.index, target.span
    else:
        return
    if asked != varying.index:
        yield Ignored(varying.declaration, span, Ignore.LOCATION_MOVED)


def _overlaps(varyings: Iterable[Varying]) -> Iterator[Fact]:
    """The two sources of dual-source blending share a location on purpose."""
    by_index: dict[int, list[Varying]] = {}
    for varying in varyings:
        if not annotations.numbered(varying.declaration.annotations, "component"):
            by_index.setdefault(varying.blend_index, []).append(varying)
    for rivals in by_index.values():
        yield from (LocationOverlap(*pair, Verdict.SILENT) for pair in overlapping_varyings(rivals))


_PER_VERTEX = PATCHES | STREAMS | core_module.MESH_OUTPUTS.keys()
_MESH_MODIFIERS = frozenset(core_module.MESH_OUTPUTS.values())
