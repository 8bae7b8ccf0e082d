"""The locations of inputs and outputs: as written, or counted by `--auto-map-locations`."""

from collections.abc import Iterator

from bindlens.compilers.glslang.declarations import UNLINKED, counted, implicit_length, number
from bindlens.compilers.glslang.options import Client, Options
from bindlens.compilers.glslang.places import Place, Size, total, written_place
from bindlens.findings import Doubt, Span
from bindlens.invocation import Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.facts import LocationOverlap, MissingLocation, Verdict
from bindlens.layout.model import FIRST_FREE, UNBOUND, Direction, Fact, Rate, Reason, Varying, Why
from bindlens.layout.packing import unpacked
from bindlens.layout.ranges import overlapping_varyings
from bindlens.layout.reflect import declared
from bindlens.layout.types import ScalarShape, VectorShape
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.builtins import FLOAT
from bindlens.program.types import (
    Array,
    Matrix,
    Struct,
    Type,
    Unknown,
    Variable,
    Vector,
    fields_within,
    innermost,
)

_IN, _OUT = Direction.INPUT, Direction.OUTPUT
# These have an element for each vertex, which takes no further locations.
_ARRAYED = {
    (Stage.HULL, _IN),
    (Stage.HULL, _OUT),
    (Stage.DOMAIN, _IN),
    (Stage.GEOMETRY, _IN),
    (Stage.MESH, _OUT),
}
_PER_VERTEX = frozenset({"pervertexEXT", "pervertexNV"})
_NOT_PER_VERTEX = frozenset({"patch", "taskNV"})
_RATES = {"patch": Rate.PATCH, "perprimitiveEXT": Rate.PRIMITIVE, "perprimitiveNV": Rate.PRIMITIVE}
_VEC4 = Vector(FLOAT, 4)


class Locator:
    """Places the varyings of one stage."""

    def __init__(self, options: Options, entry: EntryPoint) -> None:
        self.varyings: list[Varying] = []
        self.facts: list[Fact] = []
        self._options = options
        self._entry, self._stage = entry, entry.stage
        self._next = dict.fromkeys(Direction, Place(0, FIRST_FREE))
        # What may not share a location: by direction and blend index, or by group of `UNLINKED`.
        self._rivals: dict[object, list[Varying]] = {}
        self._checked: dict[Varying, int] = {}  # of which glslang checks only so many locations

    def add(self, variable: Variable) -> None:
        direction = self._direction(variable)
        type_ = self._one_vertex(variable, direction)
        body = innermost(type_)
        fields = body.fields if isinstance(body, Struct) else ()
        if fields and fields[0].name.startswith("gl_"):
            return
        by_member = any(field.annotations.qualifier("location") for field in fields)
        place = written_place(variable)
        if self._options.map_locations and (by_member or place is None) and _is_ordinary(variable):
            mapped = self._map(variable, type_, direction)
            if by_member:  # glslang numbers such a block as well, though its members prevail
                self.varyings.append(
                    self._varying(variable.name, variable, type_, direction, mapped)
                )
            else:
                place = mapped
        elif place is None and not by_member and self._needs_location(variable):
            self.facts.append(MissingLocation(declared(variable), Verdict.REFUSES))
        place = place or Place(None, UNBOUND)
        leaves = list(self._leaves(variable.name, variable, type_, direction, place))
        self.varyings += leaves
        index = number(variable, "index") or 0
        for leaf in leaves:
            marks = variable.modifiers | leaf.declaration.modifiers
            leaf.rate = next((_RATES[mark] for mark in _RATES if mark in marks), Rate.VERTEX)
            if isinstance(index, int):
                leaf.blend_index = index
            else:
                leaf.doubt = leaf.doubt or index
        if by_member and type_ is not variable.type:
            # Checking for overlaps, glslang takes a member's own dimension for the vertices' too.
            by_declaration = {declared(field): field for field in fields_within([variable])}
            for leaf in leaves:
                field = by_declaration.get(leaf.declaration)
                if field and isinstance(field.type, Array):
                    self._checked[leaf] = self._size(field, field.type.element, direction).locations
        self._rivals.setdefault((direction, index), []).extend(leaves)

    def add_frag_color(self, span: Span) -> None:
        """`gl_FragColor` is the one built-in that SPIR-V gives a location."""
        variable = Variable("gl_FragColor", _VEC4, span, span, span, frozenset(), UNANNOTATED)
        place = Place(0, Reason(Why.TRANSLATED))
        self.varyings.append(self._varying(variable.name, variable, _VEC4, _OUT, place))

    def add_unlinked(self, variable: Variable) -> None:
        """Its location is a name for `traceRayEXT` and the like, and links no stages."""
        if place := written_place(variable):
            storage = next(name for name in variable.modifiers if name in UNLINKED)
            direction = _IN if "In" in storage else _OUT
            varying = self._varying(variable.name, variable, variable.type, direction, place)
            varying.count = 1
            self._rivals.setdefault(UNLINKED[storage], []).append(varying)

    def overlaps(self) -> Iterator[LocationOverlap]:
        for rivals in self._rivals.values():
            for first, second in overlapping_varyings(rivals, partners=16):
                if not _fit_together(first, second) and (verdict := self._verdict(first, second)):
                    yield LocationOverlap(first, second, verdict)

    def _verdict(self, first: Varying, second: Varying) -> Verdict | None:
        if first.reason.automatic or second.reason.automatic:
            return Verdict.SILENT
        for one, other in ((first, second), (second, first)):
            if (one.index or 0) + self._checked.get(one, one.count) <= (other.index or 0):
                return Verdict.SILENT
        attribute = (self._stage, second.direction) == (Stage.VERTEX, _IN)
        if attribute and self._options.client is not Client.VULKAN:
            return None  # OpenGL lets vertex attributes alias
        return Verdict.REFUSES

    def _direction(self, variable: Variable) -> Direction:
        if "varying" in variable.modifiers:
            return _IN if self._stage is Stage.FRAGMENT else _OUT
        return _OUT if "out" in variable.modifiers else _IN

    def _one_vertex(self, variable: Variable, direction: Direction) -> Type:
        type_, modifiers = variable.type, variable.modifiers
        if not isinstance(type_, Array) or modifiers & _NOT_PER_VERTEX:
            return type_
        arrayed = (self._stage, direction) in _ARRAYED or bool(modifiers & _PER_VERTEX)
        return type_.element if arrayed or (self._stage, type_.length) == (None, None) else type_

    def _needs_location(self, variable: Variable) -> bool:
        spirv = self._options.client is not Client.NONE
        return spirv and _is_ordinary(variable) and "taskNV" not in variable.modifiers

    def _map(self, variable: Variable, type_: Type, direction: Direction) -> Place:
        """The count starts at 0, and does not step around written locations."""
        place = self._next[direction]
        following = place.after(self._size(variable, type_, direction))
        self._next[direction] = following._replace(
            reason=Reason(Why.FIRST_FREE, after=variable.name)
        )
        return place

    def _leaves(
        self, name: str, variable: Variable, type_: Type, direction: Direction, place: Place
    ) -> Iterator[Varying]:
        if not isinstance(type_, Struct):
            yield self._varying(name, variable, type_, direction, place)
            return
        place = place.inherited()
        for field in type_.fields:
            own = written_place(field) or place
            yield from self._leaves(f"{name}.{field.name}", field, field.type, direction, own)
            place = own.inherited().after(self._size(field, field.type, direction))

    def _varying(
        self, name: str, variable: Variable, type_: Type, direction: Direction, place: Place
    ) -> Varying:
        size = self._size(variable, type_, direction)
        component = number(variable, "component") or 0
        doubt = place.doubt or size.doubt or (component if isinstance(component, Doubt) else None)
        return Varying(
            name,
            None,
            direction,
            place.location,
            size.locations,
            unpacked(type_, "glsl"),
            declared(variable),
            self._entry,
            place.reason,
            component if isinstance(component, int) else 0,
            doubt,
        )

    def _size(self, variable: Variable, type_: Type, direction: Direction) -> Size:
        # glslang gives a vertex attribute's vector one location, however wide it is.
        wide = (self._stage, direction) != (Stage.VERTEX, _IN)
        return _size(variable, _one_view(variable, type_), wide=wide)


def _size(variable: Variable, type_: Type, *, wide: bool) -> Size:
    match type_:
        case Array(element, written):
            one, length = _size(variable, element, wide=wide), counted(written)
            if isinstance(length, int):
                return Size(one.locations * length, one.doubt)
            return Size(one.locations, length or implicit_length(variable))
        case Struct():
            types = ((field, _one_view(field, field.type)) for field in type_.fields)
            return total([_size(field, held, wide=wide) for field, held in types])
        case Matrix(element, rows, columns):
            return Size(columns * _size(variable, Vector(element, rows), wide=wide).locations)
        case Vector(element, length) if wide and element.name == "double" and length > 2:
            return Size(2)
        case Unknown(doubt):
            return Size(1, doubt)
    return Size(1)


def _one_view(variable: Variable, type_: Type) -> Type:
    return (
        type_.element if isinstance(type_, Array) and "perviewNV" in variable.modifiers else type_
    )


def _is_ordinary(variable: Variable) -> bool:
    """Not a built-in that `GL_EXT_spirv_intrinsics` declares."""
    return variable.annotations.qualifier("spirv_decorate", "spirv_decorate_id") is None


def _fit_together(first: Varying, second: Varying) -> bool:
    """Whether they take different components of the locations that they share."""
    one, other = _components(first), _components(second)
    return one.stop <= other.start or other.stop <= one.start


def _components(varying: Varying) -> range:
    match varying.type.innermost.shape:
        case ScalarShape() as element:
            length = 1
        case VectorShape(element, length):
            pass
        case _:
            return range(4)
    if not UNLINKED.keys().isdisjoint(varying.declaration.modifiers):
        return range(4)
    width = length * (2 if element.name == "double" else 1)
    return range(varying.component, varying.component + width)
