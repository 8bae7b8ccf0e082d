"""Payloads: what a task shader hands to its mesh shader, and what a ray carries to a hit."""

from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.analysis.units import foreign_to
from bindlens.findings import Span
from bindlens.invocation import Stage
from bindlens.layout.apis import DIALECTS
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.packing import SCALAR, Packer
from bindlens.layout.reflect import declared
from bindlens.layout.types import TypeLayout
from bindlens.program.types import Order, Struct, Type, Variable

_TASK_STORAGE = frozenset({"taskPayloadSharedEXT", "taskNV"})


class TaskPayload(NamedTuple):
    span: Span
    type: TypeLayout | None  # None if the stage certainly has no payload
    declaration: Declaration | None = None


def task_payload(analysis: Analysis, entry: EntryPoint) -> TaskPayload | None:
    """What an amplification shader sends, or a mesh shader receives. None if that is not known."""
    function = analysis.usage.functions.get(entry)
    if function is None:
        return None
    if DIALECTS[analysis.layout.language].has_qualifiers:
        declarations = list(_globals(analysis, entry, _TASK_STORAGE))
    elif entry.stage is Stage.MESH:
        declarations = [
            one for one in function.signature().parameters if "payload" in one.modifiers
        ]
    else:
        types = analysis.search.argument_types("DispatchMesh", 3, function)
        sent = types.pop() if len(types) == 1 else None
        span = sent.span if isinstance(sent, Struct) else function.span
        return None if sent is None else TaskPayload(span, _measure(analysis, sent))
    if len(declarations) != 1:
        return None if declarations else TaskPayload(function.span, None)
    (variable,) = declarations
    return TaskPayload(variable.span, _measure(analysis, variable.type), declared(variable))


def _measure(analysis: Analysis, type_: Type) -> TypeLayout:
    """The host never sees a payload, so any packing serves to compare two."""
    packer = Packer(SCALAR, DIALECTS[analysis.layout.language].spelling)
    return packer.measure(type_, Order.COLUMN_MAJOR)


class _Channel(NamedTuple):
    """The storage qualifiers of one kind of ray-tracing data, and the calls that send it."""

    qualifiers: Mapping[str, str]  # each outgoing one, with its incoming one
    senders: tuple[str, ...]  # the starts of their names


_RAYS = _Channel(
    {"rayPayloadEXT": "rayPayloadInEXT", "rayPayloadNV": "rayPayloadInNV"},
    ("traceRay", "traceNV", "TraceRay", "TraceMotionRay", "hitObject", "HitObject"),
)
_CALLS = _Channel(
    {"callableDataEXT": "callableDataInEXT", "callableDataNV": "callableDataInNV"},
    ("executeCallable", "CallShader"),
)
_CHANNELS: dict[Stage | None, _Channel] = {
    Stage.ANY_HIT: _RAYS,
    Stage.CLOSEST_HIT: _RAYS,
    Stage.MISS: _RAYS,
    Stage.CALLABLE: _CALLS,
}


class LostPayload(NamedTuple):
    """A shader writes it, but it is neither what the caller reads nor sent on."""

    declaration: Declaration
    qualifier: str | None  # that would make it the incoming one; None for a parameter
    has_incoming: bool = False  # the shader also declares the one that the caller reads
    fills_incoming: bool = False  # and writes it


def lost_payloads(analysis: Analysis, entry: EntryPoint) -> Iterator[LostPayload]:
    channel = _CHANNELS.get(entry.stage)
    if channel is None or analysis.layout.troubles or entry not in analysis.usage.functions:
        return
    function, search = analysis.usage.functions[entry], analysis.search
    outgoing = list(_globals(analysis, entry, channel.qualifiers.keys()))
    parameters = [one for one in function.signature().parameters if "uniform" not in one.modifiers]
    if any(one.modifiers & {"out", "inout"} for one in parameters):
        parameters = []
    if not (outgoing or parameters):
        return
    words = analysis.usage.reach(entry).words
    if any(word.startswith(channel.senders) for word in words):
        return

    def is_written(variable: Variable) -> bool:
        return search.writes_global(variable, {function.name, *words})

    for variable in filter(is_written, outgoing):
        qualifier = channel.qualifiers[min(variable.modifiers & channel.qualifiers.keys())]
        incoming = list(_globals(analysis, entry, {*channel.qualifiers.values()}))
        fills = any(map(is_written, incoming))
        yield LostPayload(declared(variable), qualifier, bool(incoming), fills)
    for variable in parameters[:1]:
        if isinstance(variable.type, Struct) and search.writes_parameter(function, variable.name):
            yield LostPayload(declared(variable), None)


def _globals(analysis: Analysis, entry: EntryPoint, storage: Set[str]) -> Iterator[Variable]:
    found = [one for one in analysis.program.globals if not one.modifiers.isdisjoint(storage)]
    foreign = foreign_to(analysis, entry) if found else ()
    return (variable for variable in found if declared(variable) not in foreign)
