"""Gives everything a valid name, and namesakes a suffix that tells them apart."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from bindlens.generate.model import Constant, Conventions, Module, Record, Scope
from bindlens.generate.text import identifier, unique

_PACKINGS = {"Direct3D rows": "cbuffer"}


class Use(NamedTuple):
    """Where a struct is met. Any of these may tell it from a namesake."""

    packing: str
    target: str
    variant: str
    shader: str
    entry: str
    buffer: str


# A struct's two layouts differ by their packing, and two structs by their shader.
_OF_ONE_STRUCT = Use._fields
_OF_TWO_STRUCTS = ("shader", "variant", "target", "entry", "buffer")


def name_module(
    uses: Mapping[Record, Sequence[Use]], scopes: Sequence[Scope], conventions: Conventions
) -> Module:
    """Gives the records, their fields, the scopes and their constants their final names."""
    records, distinct = tuple(uses), _distinct_names(uses)
    wanted = [distinct[record] for record in records]
    wanted += (conventions.scope_case(identifier(scope.name)) for scope in scopes)
    names = unique(wanted, conventions.reserved)
    for record, name in zip(records, names, strict=False):
        record.name = name
        _name_members(record, conventions)
    named = (
        replace(scope, name=name, constants=_named(scope.constants, {name}, conventions))
        for scope, name in zip(scopes, names[len(records) :], strict=True)
    )
    open_ended = [record for record in records if record.tail]
    elements = unique([f"{one.name}Element" for one in open_ended], {*conventions.reserved, *names})
    return Module(records, tuple(named), dict(zip(open_ended, elements, strict=True)))


def _name_members(record: Record, conventions: Conventions) -> None:
    reserved = {*conventions.keywords, *conventions.member_names}
    reserved |= set() if conventions.member_may_name_owner else {record.name}
    names = unique([field.name for field in record.members], reserved)
    fields = [replace(one, name=name) for one, name in zip(record.members, names, strict=True)]
    if record.tail:
        record.tail = tail = fields.pop()
        offset = Constant(f"{tail.name.rstrip('_')}_offset", tail.offset, tail.note)
        stride = Constant(f"{tail.name.rstrip('_')}_stride", tail.type.size)
        record.constants = _named((offset, stride), {record.name, *names}, conventions)
    record.fields = tuple(fields)


def _named(
    constants: Sequence[Constant], taken: Set[str], conventions: Conventions
) -> tuple[Constant, ...]:
    wanted = [conventions.constant_case(identifier(constant.name)) for constant in constants]
    names = unique(wanted, conventions.keywords | taken)
    return tuple(replace(one, name=name) for one, name in zip(constants, names, strict=True))


def _distinct_names(uses: Mapping[Record, Sequence[Use]]) -> dict[Record, str]:
    namesakes = defaultdict(list)
    for record in uses:
        namesakes[record.name].append(record)
    names = {}
    for name, records in namesakes.items():
        if len(records) == 1:
            names[records[0]] = name
            continue
        members = {tuple(field.name for field in record.fields) for record in records}
        traits = _OF_ONE_STRUCT if len(members) == 1 else _OF_TWO_STRUCTS
        chosen = _distinguishing_traits(traits, [uses[record] for record in records])
        for record in records:
            words = [getattr(uses[record][0], trait) for trait in chosen]
            suffix = " ".join(_PACKINGS.get(word, word) for word in words)
            names[record] = f"{name} {suffix or f'{record.size}_bytes'}"
    return names


def _distinguishing_traits(
    traits: Sequence[str], namesakes: Sequence[Sequence[Use]]
) -> Sequence[str]:
    """The fewest traits in which no use of one namesake is like a use of another."""
    for count in range(1, len(traits) + 1):
        for some in combinations(traits, count):
            seen = [{tuple(getattr(use, t) for t in some) for use in own} for own in namesakes]
            if len(set().union(*seen)) == sum(map(len, seen)):
                return some
    return ()
