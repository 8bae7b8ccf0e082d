"""A pair in words and rows, for the command line and the editors."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from bindlens.checks.hosts.compare import Comparison
from bindlens.checks.hosts.pair import Evidence, Pair, Twins, fields
from bindlens.hosts import Exemption, HostMember, HostType
from bindlens.layout.types import Member, TypeLayout

_EVIDENCE = {
    Evidence.NAMES: "`{witness}` names the shader, and {shared} member names are shared",
    Evidence.HEADER: "`{witness}` includes the header that declares both",
    Evidence.COMMENT: "a comment in `{witness}` pairs them",
    Evidence.CONFIGURATION: "`{witness}` pairs them",
}


class Row(NamedTuple):
    """A member of the shader, and the host's of that name. Offsets count from the paired part."""

    path: tuple[Member, ...]
    offset: int
    host: HostMember | None
    host_offset: int
    differs: bool


def evidence(pair: Pair) -> str:
    witness = os.path.basename(pair.witness)
    return _EVIDENCE[pair.evidence].format(witness=witness, shared=pair.shared)


def verdict(pair: Pair, comparison: Comparison) -> str:
    """A clause, as in "they agree"."""
    if isinstance(layout := pair.struct.layout, Exemption):
        return f"it is not checked: {layout.value}"
    if not comparison.agrees:
        return "they differ"
    if comparison.doubt:
        return f"they agree as far as is known; the rest depends on {comparison.doubt.cause}"
    return "they agree"


def twins(pair: Pair, comparison: Comparison) -> Iterator[Row]:
    """At every depth at which both sides have a struct."""
    differing = {one.path for one in comparison.differences if not one.may_be_meant}

    def within(type_: TypeLayout, host: HostType, outer: Row) -> Iterator[Row]:
        named = Twins(host)
        for member, offset in fields(type_.innermost, outer.offset):
            path, twin = (*outer.path, member), named.of(member)
            host_offset = outer.host_offset + (twin.offset if twin else 0)
            yield (row := Row(path, offset, twin, host_offset, path in differing))
            if twin and twin.type.members:
                yield from within(member.type, twin.type, row)

    if isinstance(layout := pair.struct.layout, HostType):
        yield from within(pair.part.type, layout, Row((), 0, None, comparison.start, False))
