"""A layout as the JSON that docs/command-line.md specifies."""

from collections.abc import Iterator, Sequence
from typing import Any

from bindlens.findings import Doubt
from bindlens.layout.model import Binding, Layout, Member, Varying

Record = dict[str, Any]


def layout_record(layout: Layout) -> Record:
    return {
        "certain": layout.certain,
        "doubts": [doubt.cause for doubt in layout.doubts],
        "bindings": [_binding(binding) for binding in layout.bindings],
        "offsets": [
            offset
            for buffer in layout.buffers
            for offset in _offsets(buffer.name, 0, buffer.members)
        ],
        "locations": [
            _location(varying) for varying in layout.varyings if varying.index is not None
        ],
    }


def _binding(binding: Binding) -> Record:
    return {
        "name": binding.name,
        "kind": binding.kind,
        "space": binding.space,
        "index": None if binding.dropped else binding.index,
        "count": binding.count,
        **_doubt(binding.doubt),
    }


def _offsets(prefix: str, base: int, members: Sequence[Member]) -> Iterator[Record]:
    for member in members:
        name, offset = f"{prefix}.{member.variable.name}", base + member.offset
        yield {"name": name, "offset": offset, "size": member.size, **_doubt(member.doubt)}
        yield from _offsets(name, offset, member.members)


def _location(varying: Varying) -> Record:
    return {
        "name": varying.name,
        "semantic": varying.semantic,
        "direction": varying.direction,
        "index": varying.index,
        **_doubt(varying.doubt),
    }


def _doubt(doubt: Doubt | None) -> Record:
    return {"doubt": doubt.cause} if doubt else {}
