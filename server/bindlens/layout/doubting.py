"""Puts a doubt on exactly those numbers of a layout that another likely layout has otherwise."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from bindlens.findings import Doubt
from bindlens.layout import describe
from bindlens.layout.model import Binding, Buffer, Layout, Varying
from bindlens.layout.types import ArrayShape, Member, StructShape, TypeLayout

_T = TypeVar("_T", Binding, Buffer, Varying, Member)

# Gives the doubt of a number that differs, from its doubt so far and from words for its other
# value. The words are None if the other layout does not have it.
DoubtFor = Callable[[Doubt | None, str | None], Doubt | None]


def doubt_differences(layout: Layout, other: Layout, doubt: Doubt) -> None:
    """Changes `layout`. Numbers that already have a doubt keep it."""
    differences: list[str | None] = []

    def doubt_for(before: Doubt | None, value: str | None) -> Doubt:
        differences.append(value)
        return before or doubt

    mark_differences(layout, other, doubt_for)
    if differences or len(layout.bindings) != len(other.bindings):
        layout.doubts.append(doubt)


def doubt_unknowns(layout: Layout, other: Layout, doubt: Doubt) -> None:
    """Like `doubt_differences`, but also for the slots that only the other is unsure of."""
    pairs = _pairs(layout.bindings, other.bindings)
    unknown = [binding for binding, twin in pairs if twin and twin.doubt and not binding.doubt]
    for binding in unknown:
        binding.doubt = doubt
    doubt_differences(layout, other, doubt)
    if unknown and doubt not in layout.doubts:
        layout.doubts.append(doubt)


def mark_differences(layout: Layout, other: Layout, doubt_for: DoubtFor) -> None:
    """Changes `layout`, but not its list of doubts."""
    for binding, twin in _pairs(layout.bindings, other.bindings):
        if twin is None or _slot(binding) != _slot(twin):
            is_held = twin is not None and not twin.dropped
            words = describe.slot(twin, other.invocation.target) if twin and is_held else None
            binding.doubt = doubt_for(binding.doubt, words)
    for varying, match in _pairs(layout.varyings, other.varyings):
        if match is None or _place(varying) != _place(match):
            varying.doubt = doubt_for(varying.doubt, describe.location(match) if match else None)
    for buffer, alike in _pairs(layout.buffers, other.buffers):
        if alike:
            size = None
            if buffer.stride != alike.stride:
                size = f"stride {alike.stride}"
            elif buffer.size != alike.size:
                size = f"{alike.size} bytes"
            type_ = _doubted(buffer.type, alike.type, doubt_for)
            if size:
                type_ = type_._replace(doubt=doubt_for(buffer.type.doubt, size))
            buffer.type = type_


def _slot(binding: Binding) -> Hashable:
    place = binding.kind, binding.space, binding.index, binding.offset
    return place, binding.count, binding.dropped


def _place(varying: Varying) -> Hashable:
    extent = (varying.count, varying.element.width) if varying.element else None
    marks = None if varying.index is None else (extent, varying.rate, varying.blend_index)
    return varying.index, varying.component, marks


def _pairs(some: Iterable[_T], others: Iterable[_T]) -> Iterator[tuple[_T, _T | None]]:
    """Each with its namesake among the others. Those that share a name are paired in order."""
    by_key = dict(_keyed(others))
    return ((one, by_key.get(key)) for key, one in _keyed(some))


def _keyed(things: Iterable[_T]) -> Iterator[tuple[Hashable, _T]]:
    seen: Counter[str] = Counter()
    for thing in things:
        seen[thing.name] += 1
        yield (thing.name, seen[thing.name]), thing


def _doubted(type_: TypeLayout, other: TypeLayout, doubt_for: DoubtFor) -> TypeLayout:
    """With doubts on its members. Types are shared between layouts, so none is changed."""
    if type_ is other:
        return type_
    match type_.shape, other.shape:
        case StructShape() as struct, StructShape(others):
            members = tuple(_member(*pair, doubt_for) for pair in _pairs(struct.members, others))
            return type_._replace(shape=struct._replace(members=members))
        case ArrayShape() as array, ArrayShape(element):
            inner = _doubted(array.element, element, doubt_for)
            return type_._replace(shape=array._replace(element=inner))
    return type_


def _member(member: Member, other: Member | None, doubt_for: DoubtFor) -> Member:
    if other is None:
        return replace(member, doubt=doubt_for(member.doubt, None))
    type_, doubt = _doubted(member.type, other.type, doubt_for), member.doubt
    if size := _other_size(member.type, other.type):
        type_ = type_._replace(doubt=doubt_for(type_.doubt, size))
    if words := f"byte {other.offset}" if member.offset != other.offset else size:
        doubt = doubt_for(doubt, words)
    return replace(member, type=type_, doubt=doubt)


def _other_size(type_: TypeLayout, other: TypeLayout) -> str | None:
    """Words for the other type, if it takes other bytes or holds something else in them."""
    if type_.stride != other.stride and other.stride is not None:
        return f"stride {other.stride}"
    if type_.size != other.size:
        return f"{other.size} bytes"
    one, another = type_.innermost.shape, other.innermost.shape
    if one == another or (isinstance(one, StructShape) and isinstance(another, StructShape)):
        return None
    return other.name
