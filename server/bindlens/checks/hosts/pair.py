"""What is compared with what."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from bindlens.hosts import HostStruct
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
