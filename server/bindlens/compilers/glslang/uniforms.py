"""The locations of OpenGL's loose uniforms: one for each member and for each element."""

from collections.abc import Callable, Iterator, Sequence

from bindlens.compilers.glslang.declarations import (
    Global,
    implicit_length,
    written_elements,
)
from bindlens.compilers.glslang.options import Client, Options
from bindlens.compilers.glslang.places import Place, Size, total, written_place
from bindlens.findings import Doubt
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.facts import LocationOverlap, MissingLocation, Verdict
from bindlens.layout.model import FIRST_FREE, UNBOUND, Direction, Fact, Reason, Varying, Why
from bindlens.layout.packing import unpacked
from bindlens.layout.ranges import overlapping_varyings
from bindlens.layout.reflect import declared
from bindlens.program.types import (
    Length,
    Resource,
    Struct,
    Type,
    Unknown,
    Variable,
    innermost,
)


class UniformLocator:
    """Places the loose uniforms of one stage, samplers and images among them."""

    def __init__(
        self, options: Options, entry: EntryPoint, elements: Callable[[Variable], Length]
    ) -> None:
        """`elements` counts those of a variable in all its dimensions, written or not."""
        self.varyings: list[Varying] = []
        self.facts: list[Fact] = []
        self._options, self._entry, self._elements = options, entry, elements
        self._next = Place(options.uniform_base, FIRST_FREE)
        # For each leaf: its variable, and the locations that glslang checks for overlaps.
        self._checked: dict[Varying, tuple[Variable, range]] = {}

    def locate(self, uniforms: Sequence[Global], hidden: Doubt | None) -> None:
        """`hidden` is a declaration that could not be read, and may take a location."""
        self._next = self._next._replace(doubt=hidden)
        # glslang maps those first that have a binding, and among equals those that have a set.
        ordered = sorted(uniforms, key=lambda one: (one.binding is None, one.set is None))
        starts = {uniform.variable: self._start(uniform.variable) for uniform in ordered}
        for uniform in uniforms:
            variable = uniform.variable
            start = starts[variable]
            if start.reason.why is Why.HOST and isinstance(innermost(variable.type), Resource):
                continue  # Its binding says all that there is to say.
            leaves = list(self._leaves(variable.name, variable, start, self._elements(variable)))
            self.varyings += leaves
            self._checked |= dict.fromkeys(leaves, (variable, self._checked_run(variable, start)))
        self.facts += self._overlaps()

    def _start(self, variable: Variable) -> Place:
        options = self._options
        if written := written_place(variable):
            return written
        if not options.map_locations:
            if options.client is Client.OPENGL and _holds_data(variable.type):
                self.facts.append(MissingLocation(declared(variable), Verdict.REFUSES))
                return Place(None, UNBOUND)
            return Place(None, Reason(Why.HOST))
        for name, location, flag in reversed(options.uniform_locations):
            if name == variable.name:
                return Place(location, Reason(Why.FLAG, flag=flag))
        # The count does not step around written locations.
        start = self._next
        following = start.after(_size(variable, self._elements(variable)))
        self._next = following._replace(reason=Reason(Why.FIRST_FREE, after=variable.name))
        return start

    def _leaves(
        self, name: str, variable: Variable, start: Place, elements: Length
    ) -> Iterator[Varying]:
        if isinstance(variable.type, Struct):
            start = start.inherited()
            for field in variable.type.fields:
                count = _field_elements(field)
                yield from self._leaves(f"{name}.{field.name}", field, start, count)
                start = start.after(_size(field, count))
            return
        size = _size(variable, elements)
        yield Varying(
            name,
            None,
            Direction.UNIFORM,
            start.location,
            size.locations,
            unpacked(variable.type, "glsl"),
            declared(variable),
            self._entry,
            start.reason,
            doubt=start.doubt or (None if start.location is None else size.doubt),
        )

    def _checked_run(self, variable: Variable, start: Place) -> range:
        """glslang checks written locations alone, and takes a struct for a single one."""
        elements = written_elements(variable.type)
        if start.reason.why is not Why.EXPLICIT or start.location is None:
            return range(0)
        return range(start.location, start.location + (elements if type(elements) is int else 1))

    def _overlaps(self) -> Iterator[LocationOverlap]:
        """One for each pair of variables, however many of their members meet."""
        seen: set[tuple[Variable, Variable]] = set()
        for first, second in overlapping_varyings(self.varyings, partners=16):
            (one, run), (other, other_run) = self._checked[first], self._checked[second]
            if (one, other) not in seen:
                seen.add((one, other))
                is_noticed = max(run.start, other_run.start) < min(run.stop, other_run.stop)
                verdict = Verdict.REFUSES if is_noticed else Verdict.SILENT
                yield LocationOverlap(first, second, verdict)


def _size(variable: Variable, elements: Length) -> Size:
    match innermost(variable.type):
        case Struct() as struct:
            one = total([_size(field, _field_elements(field)) for field in struct.fields])
        case Unknown(doubt):
            one = Size(1, doubt)
        case _:
            one = Size(1)  # also a matrix
    if isinstance(elements, int):
        return Size(one.locations * elements, one.doubt)
    return Size(one.locations, elements or one.doubt)  # An unbounded array counts as one element.


def _field_elements(field: Variable) -> Length:
    return written_elements(field.type) or implicit_length(field)


def _holds_data(type_: Type) -> bool:
    inner = innermost(type_)
    if isinstance(inner, Struct):
        return any(_holds_data(field.type) for field in inner.fields)
    return not isinstance(inner, Resource | Unknown)
