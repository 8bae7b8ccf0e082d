"""Where the bytes of a struct are to be found in a layout."""

from collections.abc import Iterator

from bindlens.analysis.padding import is_layout_of
from bindlens.layout.members import walk
from bindlens.layout.model import Buffer, Layout
from bindlens.layout.types import Member
from bindlens.program.types import Struct


def distinct_buffers(layout: Layout) -> Iterator[Buffer]:
    """One of each set of buffers that share their members, as those of one struct type do."""
    return iter({id(buffer.members): buffer for buffer in reversed(layout.buffers)}.values())


def buffers_of(struct: Struct, layout: Layout) -> list[Buffer]:
    """The struct's bytes wherever a buffer holds it."""
    found = []
    for buffer in distinct_buffers(layout):
        if is_layout_of(buffer.type.innermost, struct):
            found.append(buffer)
        found += [
            as_buffer(visit.member, buffer.packing)
            for visit in walk(buffer.type)
            if is_layout_of(visit.member.type.innermost, struct)
        ][:1]
    return found


def as_buffer(member: Member, packing: str) -> Buffer:
    """A member that is a struct, or one element of an array of them."""
    dimensions = member.type.dimensions
    stride = dimensions[-1].stride if dimensions else None
    return Buffer(member.name, member.declaration, None, member.type.innermost, packing, stride)
