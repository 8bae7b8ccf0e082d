"""A layout as the JSON that docs/command-line.md specifies."""

from bindlens.cli import host_pairs
from bindlens.cli.checker import findings_of
from bindlens.cli.findings_data import finding_record
from bindlens.cli.places import Places
from bindlens.cli.terminal import Record, json_path
from bindlens.findings import Doubt
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration
from bindlens.layout.members import Visit
from bindlens.layout.model import Binding, Buffer, Kind, Layout, Status, Varying, Why
from bindlens.layout.types import Length, MatrixShape, TypeLayout
from bindlens.workspace import Command, Report

_USED = {Status.USED: True, Status.UNUSED: False, Status.UNDECIDED: None}


def program(report: Report, places: Places) -> Record:
    """From the report on one run of a compiler."""
    record = (
        _layout(report.views[0].analysis.resolved())
        if report.views
        else unread("an internal error")
    )
    record["hostPairs"] = [
        host_pairs.record(one, places) for one in report.pairs if one.view.command.checked
    ]
    return record | {"diagnostics": [finding_record(one, places) for one in findings_of(report)]}


def provenance(command: Command) -> Record:
    """Which variant a command is, and the file and line of each flag that a file gives."""
    origins = [
        {"flag": one.flag, "file": json_path(one.path), "line": one.line + 1}
        for one in command.origins
    ]
    return {"variant": command.variant, "origins": origins}


def unread(cause: str) -> Record:
    empty: Record = {
        key: [] for key in ("entryPoints", "bindings", "offsets", "locations", "diagnostics")
    }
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
        "entryPoints": [
            {"id": entry.id, "name": entry.name, "stage": entry.stage}
            for entry in layout.entry_points
        ],
        "bindings": [_binding(binding, layout) for binding in layout.bindings],
        "offsets": [
            _offset(visit, buffer, layout) for buffer in layout.buffers for visit in buffer.walk()
        ],
        "pointees": [_pointee(one) for one in layout.buffers if one.pointers is not None],
        "locations": [
            _location(varying) for varying in layout.varyings if varying.index is not None
        ],
    }


def _binding(binding: Binding, layout: Layout) -> Record:
    path, line, column = layout.sites[layout.first_declaration(binding)]
    buffer, count = layout.buffer_of(binding), binding.descriptors
    users = (e.id for e in layout.entry_points if layout.statuses[binding, e] is not Status.UNUSED)
    record: Record = {
        "id": str(binding.id),
        "name": binding.name,
        "role": binding.role,
        "type": binding.type and binding.type.name,
        "kind": binding.kind,
        "space": binding.space,
        "index": None if binding.dropped else binding.index,
        "count": binding.count,
        "file": json_path(path),
        "line": line,
        "column": column,
        "used": _USED[layout.statuses[binding, None]],
        "entryPoints": list(users),
    }
    if binding.dropped:
        record["unused"] = True
    if binding.reason.why is Why.HOST:
        record["setByHost"] = True
    if binding.offset is not None:
        record["offset"] = binding.offset
    if buffer:
        record |= _bytes(buffer) | _matrix(buffer.type) | _link(binding.declaration, layout)
    if binding.kind is Kind.BINDING and APIS[layout.invocation.target].has_descriptor_types:
        record |= {"descriptor": binding.descriptor, "descriptors": _length(count)}
    unsure_count = count if isinstance(count, Doubt) else None
    return record | _doubt(binding.doubt or unsure_count or (buffer.doubt if buffer else None))


def _bytes(buffer: Buffer) -> Record:
    record: Record = {"packing": buffer.packing, "size": buffer.size}
    return record if buffer.stride is None else record | {"stride": buffer.stride}


def _pointee(buffer: Buffer) -> Record:
    return {"id": str(buffer.id), "type": buffer.type.name} | _bytes(buffer) | _doubt(buffer.doubt)


def _link(pointer: Declaration | None, layout: Layout) -> Record:
    pointee = layout.pointee_of(pointer)
    return {"pointee": str(pointee.id)} if pointee else {}


def _offset(visit: Visit, buffer: Buffer, layout: Layout) -> Record:
    member, type_ = visit.member, visit.member.type
    record: Record = {
        "name": ".".join((buffer.name, *(one.name for one in (*visit.parents, member)))),
        "id": ".".join((str(buffer.id), *buffer.names(visit))),
        "buffer": str(buffer.id),
        "type": type_.name,
        "offset": visit.offset,
        "size": member.size,
    }
    if dimensions := type_.dimensions:
        record["stride"] = type_.stride
        record["dimensions"] = [
            {"length": _length(d.length), "stride": d.stride} for d in dimensions
        ]
    record |= _matrix(type_) | _link(member.declaration, layout)
    if member.declaration.bits is not None:
        record["bits"] = member.declaration.bits
    doubts = (one.doubt for one in (member, *visit.parents))
    return record | _doubt(next(filter(None, doubts), None))


def _location(varying: Varying) -> Record:
    return {
        "name": varying.name,
        "entryPoint": varying.entry.id,
        "type": varying.type.name,
        "semantic": varying.semantic,
        "direction": varying.direction,
        "index": varying.index,
        "component": varying.component,
        "count": varying.count,
        "rate": varying.rate,
        **({"blendIndex": varying.blend_index} if varying.blend_index else {}),
        **_signature(varying),
        **_doubt(varying.doubt),
    }


def _signature(varying: Varying) -> Record:
    if (element := varying.element) is None:
        return {}
    record: Record = {"register": varying.index, "width": element.width, "stream": varying.stream}
    if element.indices[-1] - element.indices[0] >= varying.count:
        record["semanticIndices"] = list(element.indices)
    return record


def _matrix(type_: TypeLayout) -> Record:
    if isinstance(matrix := type_.innermost.shape, MatrixShape):
        return {"matrixStride": matrix.stride, "rowMajor": matrix.row_major}
    return {}


def _length(length: Length) -> int | None:
    """One that is in doubt is given as the least that it can be."""
    return 1 if isinstance(length, Doubt) else length


def _doubt(doubt: Doubt | None) -> Record:
    return {"doubt": doubt.cause} if doubt else {}
