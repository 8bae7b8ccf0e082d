"""An entry point's inputs and outputs, taken apart down to one semantic each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bindlens.analysis.usage import patch_constant_function
from bindlens.compilers import signatures
from bindlens.compilers.dxc.attributes import vk_attribute
from bindlens.compilers.stage_parameters import PATCHES, PRIMITIVE_SHAPES, STREAMS
from bindlens.findings import Doubt
from bindlens.invocation import Stage
from bindlens.layout import declaration
from bindlens.layout.model import UNBOUND, Direction, Rate, Varying
from bindlens.layout.packing import unpacked
from bindlens.layout.reflect import declared, entry_point
from bindlens.program.annotations import Attribute
from bindlens.program.model import EntryPoint, Program
from bindlens.program.types import (
    VOID,
    Array,
    Intrinsic,
    Matrix,
    Struct,
    Type,
    Unknown,
    Variable,
    Vector,
    all_fields,
)

_WRAPPERS = PATCHES | STREAMS
_PER_VERTEX = PRIMITIVE_SHAPES | {"vertices", "primitives"}


class Port(NamedTuple):
    """One input or output, with what decides its location."""

    varying: Varying
    spelling: str  # of the semantic; dxc sorts by it
    name: str  # of the semantic, in upper case and without its index
    number: int  # the semantic's index
    enclosing: Attribute | None  # a `vk::location` on the struct around it


@dataclass(slots=True)
class _Inherited:
    """A struct's semantic is numbered on through its fields."""

    spelling: str
    stem: str
    index: int


def interface(program: Program, entry: EntryPoint) -> list[Port]:
    if entry.stage not in signatures.STAGES:
        return []
    ports = [*_ports(entry, entry.parameters, entry.result, patch_function=False)]
    if entry.stage is Stage.HULL and (function := patch_constant_function(program, entry.function)):
        signature = function.signature()
        ports += _ports(entry, signature.parameters, signature.result, patch_function=True)
    return ports


def _ports(
    entry: EntryPoint, parameters: tuple[Variable, ...], result: Variable, *, patch_function: bool
) -> Iterator[Port]:
    inputs, outputs = [], [] if result.type == VOID else [result]
    for parameter in parameters:
        modifiers = parameter.modifiers
        if not modifiers.isdisjoint(("payload", "indices")):
            continue
        if not modifiers.isdisjoint(("out", "inout")):
            outputs.append(parameter)
        is_input = "out" not in modifiers or "in" in modifiers
        if is_input and not patch_function and not _is(parameter.type, STREAMS):
            inputs.append(parameter)
    for direction, variables in ((Direction.INPUT, inputs), (Direction.OUTPUT, outputs)):
        for variable in variables:
            per_patch = patch_function or (
                entry.stage is Stage.DOMAIN
                and direction is Direction.INPUT
                and not _is(variable.type, PATCHES)
            )
            rate = Rate.PRIMITIVE if "primitives" in variable.modifiers else Rate.VERTEX
            walk = _Walk(entry_point(entry), direction, Rate.PATCH if per_patch else rate)
            yield from walk.ports(variable, _one_vertex(variable), variable.name, None, None)


def _is(type_: Type, names: frozenset[str]) -> bool:
    return isinstance(type_, Intrinsic) and type_.name in names


def _one_vertex(variable: Variable) -> Type:
    type_ = variable.type
    if isinstance(type_, Intrinsic) and type_.name in _WRAPPERS and type_.arguments:
        return type_ if isinstance(type_.arguments[0], int) else type_.arguments[0]
    if isinstance(type_, Array) and not variable.modifiers.isdisjoint(_PER_VERTEX):
        return type_.element
    return type_


class _Walk(NamedTuple):
    entry: declaration.EntryPoint
    direction: Direction
    rate: Rate

    def ports(
        self,
        variable: Variable,
        type_: Type,
        path: str,
        semantic: _Inherited | None,
        enclosing: Attribute | None,
    ) -> Iterator[Port]:
        if semantic is None and (own := variable.annotations.semantic):
            semantic = _Inherited(own.text, own.text[: len(own.name)], own.index)
        if isinstance(type_, Struct):
            enclosing = enclosing or vk_attribute(variable.annotations, "vk::location")
            for field in all_fields(type_):
                yield from self.ports(
                    field, field.type, f"{path}.{field.name}", semantic, enclosing
                )
                enclosing = None
            return
        semantic = semantic or _Inherited("", "", 0)
        name = semantic.stem.upper()
        count, doubt = _locations(type_)
        text = f"{name}{semantic.index}" if name else None
        varying = Varying(
            path,
            text,
            self.direction,
            None,
            count,
            unpacked(type_),
            declared(variable),
            self.entry,
            UNBOUND,
            doubt=doubt,
            rate=self.rate,
        )
        yield Port(varying, semantic.spelling, name, semantic.index, enclosing)
        semantic.index += 1
        semantic.spelling = f"{semantic.stem}{semantic.index}"


def _locations(type_: Type) -> tuple[int, Doubt | None]:
    match type_:
        case Vector(element, length):
            return (2 if element.size == 8 and length > 2 else 1), None
        case Matrix(element, rows, columns):
            if 1 in (rows, columns):
                return _locations(Vector(element, rows * columns))
            return rows * _locations(Vector(element, columns))[0], None
        case Array(element, length):
            count, doubt = _locations(element)
            return (count * length, doubt) if isinstance(length, int) else (count, doubt or length)
        case Unknown(doubt):
            return 1, doubt
    return 1, None
