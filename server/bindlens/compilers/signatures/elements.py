"""Takes an entry point's parameters apart, down to the elements of its signatures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bindlens.compilers.signatures import semantics
from bindlens.compilers.signatures.registers import REGISTERS
from bindlens.compilers.signatures.semantics import Point
from bindlens.compilers.stage_parameters import PATCHES, PRIMITIVE_SHAPES, STREAMS
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Stage
from bindlens.layout.model import Direction, Rate, SemanticKind, SignatureElement
from bindlens.program.types import (
    Array,
    Interface,
    Intrinsic,
    Matrix,
    Open,
    Order,
    Scalar,
    Struct,
    Type,
    Unknown,
    Variable,
    Vector,
    all_fields,
    element_count,
    innermost,
)

# A mesh shader marks its outputs with a modifier or, in Slang, with a type.
_MESH_RATES = {
    "vertices": Rate.VERTEX,
    "OutputVertices": Rate.VERTEX,
    "primitives": Rate.PRIMITIVE,
    "OutputPrimitives": Rate.PRIMITIVE,
}
_OUTSIDE_SIGNATURES = frozenset({"payload", "indices", "OutputIndices"})
_HULL_INPUT = Point(Stage.HULL, Direction.INPUT)
_FLAT = frozenset({"flat", "pervertex"})  # Slang emits these as `nointerpolation`.
_MOST_ROWS = 2**31 - 1  # `len` refuses a much longer range.
_NORMALISED = frozenset({"snorm", "unorm"})
# What a component's type is stored as: without 16-bit types, and with them.
_STORED = {
    "bool": ("uint", "uint"),
    "half": ("float", "float16_t"),
    "min16float": ("min16float", "float16_t"),
    "min10float": ("min16float", "float16_t"),
    "min16int": ("min16int", "int16_t"),
    "min12int": ("min16int", "int16_t"),
    "min16uint": ("min16uint", "uint16_t"),
}


class Rules(NamedTuple):
    """What a compiler and its flags decide about signatures."""

    order: Order  # of a matrix that names none
    sixteen_bit: bool
    optimized: bool = False  # Otherwise packing is prefix-stable.
    direct3d_9: bool = False  # `POSITION`, `VPOS`, `COLOR` and `DEPTH` are system values
    dxbc: bool = False  # fxc packs it, and not dxc
    lower: Callable[[Intrinsic], Type | None] = lambda _: None  # to what the compiler emits for it


class Leaf(NamedTuple):
    path: str
    variable: Variable  # the innermost field or parameter
    type: Type
    element: SignatureElement | None  # None without a semantic, which the compiler refuses
    doubt: Doubt | None = None  # of its size


def points(
    stage: Stage, variables: Sequence[Variable], *, patch_function: bool = False
) -> Iterator[tuple[Point, Variable, Type]]:
    """The signatures that each variable is part of, with its type for one vertex or primitive."""
    streams = 0
    for variable in variables:
        type_, modifiers = variable.type, variable.modifiers
        wrapper = type_.name if isinstance(type_, Intrinsic) else ""
        marks = modifiers | {wrapper}
        if marks & _OUTSIDE_SIGNATURES:
            continue
        if wrapper in STREAMS:
            yield Point(stage, Direction.OUTPUT, stream=streams), variable, _one_of(type_)
            streams += 1
        elif rates := [rate for mark, rate in _MESH_RATES.items() if mark in marks]:
            yield Point(stage, Direction.OUTPUT, rates[0]), variable, _one_of(type_)
        elif wrapper in PATCHES or modifiers & PRIMITIVE_SHAPES:
            if not patch_function:  # whose inputs are those of the hull shader, or its outputs
                yield Point(stage, Direction.INPUT), variable, _one_of(type_)
        else:
            is_output = variable.name == "$Result" or not modifiers.isdisjoint(("out", "inout"))
            if not patch_function and not (is_output and modifiers.isdisjoint(("in", "inout"))):
                rate = Rate.PATCH if stage is Stage.DOMAIN else Rate.VERTEX
                yield Point(stage, Direction.INPUT, rate), variable, type_
            if is_output:
                rate = Rate.PATCH if patch_function else Rate.VERTEX
                yield Point(stage, Direction.OUTPUT, rate), variable, type_


def _one_of(many: Type) -> Type:
    match many:
        case Array(element):
            return element
        case Intrinsic(_, (first, *_)) if not isinstance(first, int):
            return first
    return many


@dataclass(slots=True)
class _Numbering:
    """The outermost semantic names all that is within it, with an index for each register."""

    name: str
    next: int


class Flattener(NamedTuple):
    rules: Rules
    point: Point

    def leaves(
        self,
        variable: Variable,
        type_: Type,
        path: str,
        numbering: _Numbering | None = None,
        words: frozenset[str] = frozenset(),
    ) -> list[Leaf]:
        """The innermost interpolation modifiers hold, and replace those around them."""
        if numbering is None and (own := variable.annotations.semantic):
            numbering = _Numbering(own.name, own.index)
        flat = {"nointerpolation"} if variable.modifiers & _FLAT else ()
        words = (variable.modifiers & semantics.INTERPOLATION_WORDS).union(flat) or words
        first = numbering.next if numbering else 0
        single = innermost(type_)
        if isinstance(single, Intrinsic):
            single = self.rules.lower(single) or single
        leaves: list[Leaf] = []
        if isinstance(single, Struct):
            for field in all_fields(single):
                # A part that the compiler made up has no name, and goes by its owner.
                owner, name = (field, f"{path}.{field.name}") if field.name else (variable, path)
                leaves += self.leaves(owner, field.type, name, numbering, words)
            if self.rules.dxbc and numbering and _is_ragged(leaves, type_, self.point):
                ragged = Doubt(DoubtKind.NOT_MODELLED, f"{path} : {numbering.name}", variable.span)
                leaves = [leaf._replace(doubt=leaf.doubt or ragged) for leaf in leaves]
        elif isinstance(single, Scalar | Vector | Matrix | Unknown | Open | Interface):
            leaves.append(self._leaf(variable, type_, single, path, numbering, words))
        length = element_count(type_)
        if isinstance(length, Doubt):
            return [leaf._replace(doubt=leaf.doubt or length) for leaf in leaves]
        if length is None or length <= 1:
            return leaves
        stride = numbering.next - first if numbering else None
        if numbering and stride:
            numbering.next = first + stride * length
        return [_repeated(leaf, length, stride) for leaf in leaves]

    def _leaf(
        self,
        variable: Variable,
        type_: Type,
        single: Type,
        path: str,
        numbering: _Numbering | None,
        words: frozenset[str],
    ) -> Leaf:
        """For the first element, `single`, of a type that may be an array."""
        element = self._element(variable, single, numbering, words) if numbering else None
        doubt = _doubt(variable, single)
        if element and self.rules.dxbc:
            if element.kind is SemanticKind.CLIP_CULL and self.point == _HULL_INPUT:
                # fxc may pack it twice: once for each of the hull shader's functions.
                doubt = Doubt(DoubtKind.NOT_MODELLED, element.name, variable.span)
            struct = path.rpartition(".")[0]
            element = element._replace(struct=struct, is_array=isinstance(type_, Array))
        return Leaf(path, variable, type_, element, doubt)

    def _element(
        self, variable: Variable, type_: Type, numbering: _Numbering, words: frozenset[str]
    ) -> SignatureElement:
        scalar, rows, width = "float", 1, 1  # the least that a type in doubt can take
        match type_:
            case Scalar(name):
                scalar = name
            case Vector(component, length):
                scalar, width = component.name, length
            case Matrix(component, height, columns, order):
                by_rows = (order or self.rules.order) is Order.ROW_MAJOR
                scalar = component.name
                rows, width = (height, columns) if by_rows else (columns, height)
        scalar = _STORED[scalar][self.rules.sixteen_bit] if scalar in _STORED else scalar
        if not self.rules.dxbc:
            scalar = " ".join([*sorted(variable.modifiers & _NORMALISED), scalar])
        name, point = numbering.name, self.point
        if self.rules.direct3d_9 and self.rules.dxbc:
            name = semantics.modern_name_in_dxbc(name, numbering.next, point)
            scalar = "float" if numbering.name == "VFACE" else scalar  # It was a sign there.
        elif self.rules.direct3d_9:
            name = semantics.modern_name(name, point)
        indices = range(numbering.next, numbering.next + rows)
        numbering.next += rows
        mode = semantics.interpolation(words, name, scalar, point)
        kind = (semantics.kind_in_dxbc if self.rules.dxbc else semantics.kind_of)(name, point)
        return SignatureElement(name, indices, width, scalar, kind, mode)


def _is_ragged(fields: Sequence[Leaf], struct: Type, point: Point) -> bool:
    """fxc merges the fields of a struct that has a semantic, if they come to share a register."""
    narrowest = sorted(one.element.width for one in fields if one.element)[:2]
    is_packed = sum(narrowest) <= 4 and not point.is_assembled
    return len(fields) > 1 and (isinstance(struct, Array) or is_packed)


def _doubt(variable: Variable, type_: Type) -> Doubt | None:
    match type_:
        case Unknown(doubt):
            return doubt
        case Open(name) | Interface(name):
            return Doubt(DoubtKind.UNKNOWN_SIZE, name, variable.span)
    return None


def _repeated(leaf: Leaf, length: int, stride: int | None) -> Leaf:
    """Each field of an array of structs becomes an array, whose indices skip the other fields'."""
    if leaf.element is None:
        return leaf
    once = leaf.element.indices
    rows = min(len(once) * length, _MOST_ROWS)
    indices: Sequence[int] = range(once[0], once[0] + rows)
    if stride and stride != len(once) and rows <= REGISTERS:
        indices = tuple(index + stride * copy for copy in range(length) for index in once)
    return leaf._replace(element=leaf.element._replace(indices=indices))
