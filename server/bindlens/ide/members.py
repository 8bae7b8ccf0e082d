"""A buffer's members with the padding between them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bindlens.layout.model import Buffer, Layout, Member
from bindlens.program.types import Struct, innermost


class Placed(NamedTuple):
    member: Member
    path: tuple[str, ...]  # within the buffer
    offset: int  # from the start of the buffer; in an array, of element 0
    padding: int  # that follows it, before the next member or the end of its struct
    unsure: bool


def walk(buffer: Buffer) -> Iterator[Placed]:
    """Every member at every depth, a struct before its fields."""
    return _walk(buffer.members, buffer.stride or buffer.size, (), 0, unsure=False)


def with_padding(members: Sequence[Member], end: int) -> Iterator[tuple[Member, int]]:
    """In the order of their offsets. Padding that is in doubt counts as none."""
    ordered = sorted(members, key=lambda member: member.offset)
    for at, member in enumerate(ordered, 1):
        following = ordered[at] if at < len(ordered) else None
        gap = (following.offset if following else end) - member.offset - member.size
        yield member, 0 if member.doubt or (following and following.doubt) else max(gap, 0)


def distinct_buffers(layout: Layout) -> Iterator[Buffer]:
    """One of each set of buffers that share their members, as those of one struct type do."""
    return iter({id(buffer.members): buffer for buffer in reversed(layout.buffers)}.values())


def buffers_of(struct: Struct, layout: Layout) -> list[Buffer]:
    """The struct's bytes wherever a buffer holds it."""
    found = []
    for buffer in distinct_buffers(layout):
        if buffer.type and innermost(buffer.type) is struct:
            found.append(buffer)
        found += [
            as_buffer(member, buffer.packing)
            for member, *_ in walk(buffer)
            if innermost(member.variable.type) is struct
        ][:1]
    return found


def as_buffer(member: Member, packing: str) -> Buffer:
    """A member that is a struct, or one element of an array of them."""
    variable, size = member.variable, member.stride or member.size
    return Buffer(
        variable.name, variable, variable.type, packing, size, member.members, member.stride
    )


def _walk(
    members: Sequence[Member], end: int, path: tuple[str, ...], base: int, *, unsure: bool
) -> Iterator[Placed]:
    for member, padding in with_padding(members, end):
        own_path, offset = path, base + member.offset
        doubtful = unsure or member.doubt is not None
        if not member.variable.transparent:  # a base struct, whose members count as its heir's
            own_path = (*path, member.variable.name)
            yield Placed(member, own_path, offset, padding, doubtful)
        if member.members:
            size = member.stride or member.size
            yield from _walk(member.members, size, own_path, offset, unsure=doubtful)
