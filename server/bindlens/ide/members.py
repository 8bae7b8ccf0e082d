"""Where the bytes of a struct are to be found in a layout."""

from collections.abc import Iterator

from bindlens.analysis.padding import is_layout_of
from bindlens.layout.members import walk
from bindlens.layout.model import Buffer, Layout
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
            Buffer.of_member(visit.member, buffer.packing)
            for visit in walk(buffer.type)
            if is_layout_of(visit.member.type.innermost, struct)
        ][:1]
    return found
