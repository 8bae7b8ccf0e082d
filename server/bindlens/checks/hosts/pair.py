"""What is compared with what."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from bindlens.hosts import HostMember, HostStruct, HostType
from bindlens.layout.model import Buffer, Kind, Layout
from bindlens.layout.types import Member, TypeLayout

_PREFIX = re.compile(r"^(?:[gmsu]_|[gmu](?=[A-Z]))")
_PADDING = re.compile(
    r"(?i:_*(?:[gmu]_?)?(?:pad(?:ding)?|unused|reserved|dummy|spare|align(?:ment)?|filler))"
    r"(?![a-z])|.*(?:_pad|Pad)(?:ding)?_?\d*$|_+\d*$"
)


def key_of(name: str) -> str:
    """The same for `m_lightPos`, `light_pos` and `LightPos`. Empty for padding."""
    return "" if _PADDING.match(name) else _PREFIX.sub("", name).replace("_", "").lower()


def fields(type_: TypeLayout, start: int = 0) -> Iterator[tuple[Member, int]]:
    """A struct's members and those of its bases, each with its offset."""
    for member in type_.members:
        if member.declaration.transparent and member.is_struct():
            yield from fields(member.type, start + member.offset)
        else:
            yield member, start + member.offset


class Twins:
    """Finds the host's member that has a shader member's name, or else alone has its key."""

    def __init__(self, host: HostType) -> None:
        self._members = host.members
        self.by_name = {one.name: one for one in host.members}

    def of(self, member: Member) -> HostMember | None:
        key = key_of(member.name)
        return (self.by_name.get(member.name) or self._by_key.get(key)) if key else None

    @cached_property
    def _by_key(self) -> dict[str, HostMember | None]:
        found: dict[str, HostMember | None] = {}
        for one in self._members:
            key = key_of(one.name)
            found[key] = None if key in found else one
        return found


class Part(NamedTuple):
    """A buffer's own members, or a struct at any depth in it."""

    buffer: Buffer
    path: tuple[Member, ...] = ()
    is_pushed: bool = False  # so the host may fill any range of it

    @classmethod
    def whole(cls, buffer: Buffer, layout: Layout) -> "Part":
        binding = layout.binding_of(buffer)
        return cls(buffer, (), binding is not None and binding.kind is Kind.PUSH_CONSTANT)

    @property
    def type(self) -> TypeLayout:
        return (self.path[-1].type if self.path else self.buffer.type).innermost

    @property
    def name(self) -> str:
        return ".".join((self.buffer.id.path, *(member.name for member in self.path)))

    @property
    def names(self) -> set[str]:
        """Those by which a user may mean it."""
        return {self.name, self.type.name, self.path[-1].name if self.path else self.buffer.name}

    @property
    def stride(self) -> int | None:
        """None unless others like it follow."""
        if not self.path:
            return self.buffer.stride
        dimensions = self.path[-1].type.dimensions
        return dimensions[-1].stride if any(one.length != 1 for one in dimensions) else None

    def inner(self) -> Iterator["Part"]:
        for member, _ in fields(self.type):
            if member.type.members:
                yield Part(self.buffer, (*self.path, member))


class Evidence(StrEnum):
    NAMES = "names"  # the host names the shader, and the two share member names
    HEADER = "header"  # both sides read one definition
    COMMENT = "comment"
    CONFIGURATION = "configuration"


class Pair(NamedTuple):
    part: Part
    struct: HostStruct
    evidence: Evidence
    witness: str  # the file that names the shader, includes the header or declares the pair
    shared: int  # member names
    # The keys of members that other structs near it have. The host may fill those from there.
    elsewhere: frozenset[str] = frozenset()
