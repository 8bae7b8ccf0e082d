"""The structs that a program reaches through pointers. Each is a buffer that has no binding."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Buffer
from bindlens.layout.reflect import declared
from bindlens.program.model import Program
from bindlens.program.types import (
    Array,
    Block,
    Intrinsic,
    Pointer,
    Resource,
    Struct,
    Type,
    Variable,
    all_fields,
    pointed_to,
)

# A generic struct can point to ever new instances of itself.
_MOST_STRUCTS = 2_000

# Gives the unnamed bytes of a struct, from the layout argument of the pointer to it.
PackPointee = Callable[[Struct, str | None], Buffer]


def pointees(program: Program, pack: PackPointee) -> list[Buffer]:
    """One for each struct and packing, named as in `Seed*`, or `Seed* (std430)` if it was asked."""
    found: dict[object, Buffer] = {}
    names: set[str] = set()
    for variable, pointer, struct in _pointers(program):
        if struct is None or not (packed := pack(struct, pointer.packing)).members:
            continue
        key = struct.span, struct.name, packed.packing
        if key not in found:
            name = "::".join((*all_fields(struct)[0].namespace, f"{struct.name}*"))
            if packed.packing != pack(struct, None).packing:
                name += f" ({packed.packing})"
            while name in names:  # Structs that are nested in others may be namesakes.
                name += "'"
            names.add(name)
            found[key] = replace(packed, name=name, pointers=())
        found[key].pointers = (*(found[key].pointers or ()), declared(variable))
    return list(found.values())


def pointers_by_target(program: Program) -> dict[str, tuple[Declaration, ...]]:
    """For GLSL, where a pointer's type is the name of a `buffer_reference` block."""
    found: dict[str, tuple[Declaration, ...]] = {}
    for variable, pointer, _ in _pointers(program):
        found[pointer.target] = (*found.get(pointer.target, ()), declared(variable))
    return found


def _pointers(program: Program) -> Iterator[tuple[Variable, Pointer, Struct | None]]:
    """Each pointer that a global or a parameter leads to, and the struct that it points to."""
    if not program.has_pointers:
        return
    variables = [*program.globals, *(one for e in program.entry_points for one in e.parameters)]
    seen: set[Struct] = set()
    for variable in variables:  # The list grows as structs are found.
        for pointer, struct in _ends(variable.type, None):
            if pointer:
                yield variable, pointer, struct
            if struct and struct not in seen and len(seen) < _MOST_STRUCTS:
                seen.add(struct)
                variables += all_fields(struct)


def _ends(
    type_: Type | int | None, pointer: Pointer | None
) -> Iterator[tuple[Pointer | None, Struct | None]]:
    """The structs that a type holds or points to, each with the last pointer on the way."""
    match type_:
        case Struct():
            yield pointer, type_
        case Array(element):
            yield from _ends(element, pointer)
        case Block(element=held) | Resource(element=held):
            yield from _ends(held, None)
        case Intrinsic(_, arguments):
            for argument in arguments:
                yield from _ends(argument, None)
        case Pointer(pointee=None):
            yield type_, None
        case Pointer():
            yield from _ends(pointed_to(type_), type_)
