"""The resources inside a struct or an array, one by one."""

from collections.abc import Iterator
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.program.types import (
    Array,
    Block,
    Resource,
    Struct,
    Type,
    Unknown,
    Variable,
    all_fields,
    innermost,
)
from bindlens.program.usage import Path
from bindlens.program.usage.sources import holds_resources


class Leaf(NamedTuple):
    name: str
    variable: Variable
    type: Type
    steps: Path  # from the variable that was taken apart


def leaves(variable: Variable, name: str, *, split_arrays: bool) -> tuple[list[Leaf], Doubt | None]:
    """Element by element, and the first reason why there may be others.

    Without `split_arrays`, an array of resources is one leaf.
    """
    found = list(_walk(variable, variable.type, name, (), split_arrays))
    doubts = [each for each in found if isinstance(each, Doubt)]
    return [each for each in found if isinstance(each, Leaf)], doubts[0] if doubts else None


def _walk(
    variable: Variable, type_: Type, name: str, steps: Path, split: bool
) -> Iterator[Leaf | Doubt]:
    if doubt := unknown_in(type_):
        yield doubt
    if not holds_resources(type_):
        return
    if isinstance(type_, Struct):
        for field in all_fields(type_):
            yield from _walk(field, field.type, f"{name}.{field.name}", (*steps, field.name), split)
    elif isinstance(type_, Array) and (split or not isinstance(innermost(type_), Resource | Block)):
        if not isinstance(type_.length, int):
            yield type_.length or Doubt(
                DoubtKind.NOT_EVALUATED, name, variable.span, "has no length"
            )
        for at in range(type_.length if isinstance(type_.length, int) else 1):
            yield from _walk(variable, type_.element, f"{name}[{at}]", (*steps, at), split)
    else:
        yield Leaf(name, variable, type_, steps)


def unknown_in(type_: Type) -> Doubt | None:
    """A type that was not resolved may be a resource."""
    element = innermost(type_)
    if isinstance(element, Unknown):
        return element.doubt
    return _unknown_in_struct(element) if isinstance(element, Struct) else None


@cached_on_owner
def _unknown_in_struct(struct: Struct) -> Doubt | None:
    return next(filter(None, (unknown_in(field.type) for field in all_fields(struct))), None)


@cached_on_owner
def holds_only_resources(struct: Struct) -> bool:
    """As dxc judges it: a base does not count, and an empty struct qualifies."""
    return all(
        isinstance(element, Resource | Block)
        or (isinstance(element, Struct) and holds_only_resources(element))
        for element in (innermost(field.type) for field in struct.fields)
    )
