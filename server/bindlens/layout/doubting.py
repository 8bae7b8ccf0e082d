"""Puts a doubt on exactly those numbers of a layout that another likely layout has otherwise."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from bindlens.findings import Doubt
from bindlens.layout.model import Binding, Buffer, Layout, Varying
from bindlens.layout.types import ArrayShape, Member, StructShape, TypeLayout

_T = TypeVar("_T", Binding, Buffer, Varying, Member)


def doubt_differences(layout: Layout, other: Layout, doubt: Doubt) -> None:
    """Changes `layout`. Numbers that already have a doubt keep it."""
    differs = len(layout.bindings) != len(other.bindings)
    for binding, twin in _pairs(layout.bindings, other.bindings):
        if twin is None or _slot(binding) != _slot(twin):
            binding.doubt, differs = binding.doubt or doubt, True
    for varying, match in _pairs(layout.varyings, other.varyings):
        if match is None or (varying.index, varying.component) != (match.index, match.component):
            varying.doubt, differs = varying.doubt or doubt, True
    for buffer, alike in _pairs(layout.buffers, other.buffers):
        type_ = _doubted(buffer.type, alike.type, doubt) if alike else buffer.type
        if alike and buffer.stride != alike.stride:
            type_ = type_._replace(doubt=type_.doubt or doubt)
        differs |= type_ is not buffer.type
        buffer.type = type_
    if differs:
        layout.doubts.append(doubt)


def _slot(binding: Binding) -> Hashable:
    return binding.kind, binding.space, binding.index, binding.count, binding.dropped


def _pairs(some: Iterable[_T], others: Iterable[_T]) -> Iterator[tuple[_T, _T | None]]:
    """Each with its namesake among the others. Those that share a name are paired in order."""
    by_key = dict(_keyed(others))
    return ((one, by_key.get(key)) for key, one in _keyed(some))


def _keyed(things: Iterable[_T]) -> Iterator[tuple[Hashable, _T]]:
    seen: Counter[str] = Counter()
    for thing in things:
        seen[thing.name] += 1
        yield (thing.name, seen[thing.name]), thing


def _doubted(type_: TypeLayout, other: TypeLayout, doubt: Doubt) -> TypeLayout:
    """The same object if nothing differs. Types are shared between layouts, so none is changed."""
    if type_ is other:
        return type_
    shape, differs = type_.shape, type_.size != other.size
    match shape, other.shape:
        case StructShape() as struct, StructShape(others):
            members = tuple(_member(*pair, doubt) for pair in _pairs(struct.members, others))
            shape = struct if members == struct.members else struct._replace(members=members)
        case ArrayShape() as array, ArrayShape(other_element, _, stride):
            element, differs = (
                _doubted(array.element, other_element, doubt),
                differs or array.stride != stride,
            )
            shape = array if element is array.element else array._replace(element=element)
        case _:
            differs |= shape != other.shape
    if not differs and shape is type_.shape:
        return type_
    return type_._replace(shape=shape, doubt=type_.doubt or (doubt if differs else None))


def _member(member: Member, other: Member | None, doubt: Doubt) -> Member:
    type_ = _doubted(member.type, other.type, doubt) if other else member.type
    differs = other is None or member.offset != other.offset or type_.doubt is doubt
    if not differs and type_ is member.type:
        return member
    return replace(member, type=type_, doubt=member.doubt or (doubt if differs else None))
