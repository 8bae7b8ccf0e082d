"""A layout as the JSON that docs/command-line.md specifies."""

from collections.abc import Iterator, Sequence

from bindlens.cli.checker import findings_of
from bindlens.cli.findings_data import Record, finding_record
from bindlens.cli.places import Places
from bindlens.findings import Doubt
from bindlens.layout.model import Binding, Layout, Member, Varying
from bindlens.workspace import Report


def program(report: Report, places: Places) -> Record:
    """From the report on one run of a compiler."""
    record = _layout(report.views[0].layout) if report.views else unread("an internal error")
    return record | {"diagnostics": [finding_record(one, places) for one in findings_of(report)]}


def unread(cause: str) -> Record:
    empty: Record = {key: [] for key in ("bindings", "offsets", "locations", "diagnostics")}
    return {"certain": False, "doubts": [cause], **empty}


def _layout(layout: Layout) -> Record:
    invocation = layout.invocation
    return {
        "compiler": invocation.compiler,
        "target": invocation.target,
        "arguments": invocation.arguments,
        "directory": invocation.directory,
        "guessed": invocation.guessed,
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
        **({"unused": True} if binding.dropped else {}),
        **_doubt(binding.doubt),
    }


def _offsets(prefix: str, base: int, members: Sequence[Member]) -> Iterator[Record]:
    for member in members:
        name, offset = f"{prefix}.{member.variable.name}", base + member.offset
        stride = {} if member.stride is None else {"stride": member.stride}
        yield {
            "name": name,
            "offset": offset,
            "size": member.size,
            **stride,
            **_doubt(member.doubt),
        }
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
