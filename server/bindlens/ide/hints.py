"""Inlay hints: what the active target makes of each declaration, where the text does not say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from bindlens.findings import Location
from bindlens.ide import members, wording
from bindlens.ide.lookup import real
from bindlens.layout import describe
from bindlens.layout.model import Binding, Layout, Member, Role, Varying, Why
from bindlens.program.types import Variable


class HintKind(StrEnum):
    SLOTS = "slots"
    OFFSETS = "offsets"
    LOCATIONS = "locations"


class Hint(NamedTuple):
    offset: int
    label: str


_Labels = Iterator[tuple[Variable, str]]
_MAX_ALTERNATIVES = 3


def hints(layout: Layout, within: Location, kinds: Collection[HintKind]) -> list[Hint]:
    found: dict[int, dict[str, None]] = defaultdict(dict)
    for kind in HintKind:
        for variable, label in _LABELLERS[kind](layout) if kind in kinds else ():
            path, _, end = layout.program.locate(variable.declaration)
            if path == within.path and within.start <= end <= within.end:
                end += layout.program.texts[path].content.startswith(";", end)
                found[end][label] = None
    # A macro may declare many things, and a struct may be packed in several ways.
    return [Hint(at, _joined(list(labels))) for at, labels in sorted(found.items())]


def _joined(labels: Sequence[str]) -> str:
    return " | ".join(labels[:_MAX_ALTERNATIVES]) + " | …" * (len(labels) > _MAX_ALTERNATIVES)


def _slots(layout: Layout) -> _Labels:
    held: dict[Variable, list[Binding]] = defaultdict(list)
    fields: dict[tuple[Variable, str], list[Binding]] = defaultdict(list)
    for binding in real(layout.bindings):
        if binding.root and binding.role in (Role.DECLARED, Role.COUNTER):
            held[binding.root].append(binding)
            if (
                binding.variable
                and binding.variable is not binding.root
                and binding.index is not None
            ):
                fields[binding.variable, binding.name].append(binding)
    for variable, bindings in (*held.items(), *((v, own) for (v, _), own in fields.items())):
        if not _is_as_written(bindings):
            yield variable, wording.summary(bindings, layout.invocation.target)
        elif bindings[0].dropped:
            yield variable, "unused"


def _is_as_written(bindings: Sequence[Binding]) -> bool:
    first = bindings[0]
    if len(bindings) > 1 or first.doubt or first.reason.shift:
        return False
    return first.reason.why is Why.EXPLICIT and first.variable is first.root


def _offsets(layout: Layout) -> _Labels:
    seen: set[int] = set()

    def labels(own: Sequence[Member], end: int, lead: str) -> _Labels:
        if id(own) not in seen:
            seen.add(id(own))
            for member, padding in members.with_padding(own, end):
                label = f"{lead}offset {member.offset}{'?' * bool(member.doubt)}"
                if not member.variable.transparent:
                    yield member.variable, f"{label}, padding {padding}" if padding else label
                yield from labels(member.members, member.stride or member.size, "")

    for buffer in layout.buffers:
        lead = "" if buffer.variable else f"{buffer.name} "
        yield from labels(buffer.members, buffer.stride or buffer.size, lead)


def _locations(layout: Layout) -> _Labels:
    for varying in layout.varyings:
        if varying.index is not None and not _is_located_as_written(varying):
            yield varying.variable, describe.location(varying)


def _is_located_as_written(varying: Varying) -> bool:
    written = varying.variable.annotations
    if written.semantic and written.semantic.name == "SV_TARGET":
        return written.semantic.index == varying.index
    annotation = written.qualifier("location") or written.attribute("vk::location")
    return annotation is not None and annotation.number() == varying.index and varying.count == 1


_LABELLERS = {HintKind.SLOTS: _slots, HintKind.OFFSETS: _offsets, HintKind.LOCATIONS: _locations}
