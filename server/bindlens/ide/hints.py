"""Inlay hints: what the active target makes of each declaration, where the text does not say."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.findings import Location
from bindlens.ide import wording
from bindlens.layout import describe
from bindlens.layout.apis import DIALECTS
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import UNITS, Binding, Buffer, Role, Varying, Why
from bindlens.layout.types import Member


class HintKind(StrEnum):
    SLOTS = "slots"
    OFFSETS = "offsets"
    LOCATIONS = "locations"


class Hint(NamedTuple):
    offset: int
    label: str


_Labels = Iterator[tuple[Declaration, str]]
_MAX_ALTERNATIVES = 3


def hints(analysis: Analysis, within: Location, kinds: Collection[HintKind]) -> list[Hint]:
    found: dict[int, dict[str, None]] = defaultdict(dict)
    endings = (";", ",") if DIALECTS[analysis.layout.language].has_at_attributes else ";"
    for kind in HintKind:
        for declaration, label in _LABELLERS[kind](analysis) if kind in kinds else ():
            path, _, end = analysis.locate(declaration.extent)
            if path == within.path and within.start <= end <= within.end:
                end += analysis.texts[path].content.startswith(endings, end)
                found[end][label] = None
    # A macro may declare many things, and a struct may be packed in several ways.
    return [
        Hint(at, " | ".join(wording.at_most(list(labels), _MAX_ALTERNATIVES)))
        for at, labels in sorted(found.items())
    ]


def _slots(analysis: Analysis) -> _Labels:
    held: dict[Declaration, list[Binding]] = defaultdict(list)
    fields: dict[tuple[Declaration, str], list[Binding]] = defaultdict(list)
    for binding in analysis.layout.held_bindings:
        if binding.root and binding.role in (Role.DECLARED, Role.COUNTER):
            held[binding.root].append(binding)
            if (
                binding.declaration
                and binding.declaration is not binding.root
                and binding.index is not None
            ):
                fields[binding.declaration, binding.name].append(binding)
    for declaration, bindings in (*held.items(), *((v, own) for (v, _), own in fields.items())):
        if not _is_as_written(bindings):
            yield declaration, wording.summary(bindings, analysis)
        elif wording.is_unused(bindings, analysis):
            yield declaration, "unused"


def _is_as_written(bindings: Sequence[Binding]) -> bool:
    first = bindings[0]
    if len(bindings) > 1 or first.doubt or first.reason.shift:
        return False
    if first.kind in UNITS and (first.count != 1 or first.offset is not None):
        return False  # The text gives only where it starts.
    return first.reason.why is Why.EXPLICIT and first.declaration is first.root


def _offsets(analysis: Analysis) -> _Labels:
    seen: set[int] = set()

    def is_new(holder: Buffer | Member) -> bool:
        """Buffers and members of one struct type share their members."""
        is_seen = id(holder.type.members) in seen
        seen.add(id(holder.type.members))
        return not is_seen

    for buffer in filter(is_new, analysis.layout.buffers):
        for member, parents, _, padding in buffer.walk(enter=is_new):
            lead = "" if buffer.declaration or parents else f"{buffer.name} "
            label = f"{lead}offset {describe.number(member.offset, member.doubt)}"
            if not member.declaration.transparent:
                yield member.declaration, f"{label}, padding {padding}" if padding else label


def _locations(analysis: Analysis) -> _Labels:
    for varying in analysis.layout.varyings:
        if varying.index is not None and not _is_located_as_written(varying):
            yield varying.declaration, describe.location(varying)


def _is_located_as_written(varying: Varying) -> bool:
    written = varying.declaration.annotations
    if written.semantic and written.semantic.name == "SV_TARGET":
        return written.semantic.index == varying.index
    annotation = written.qualifier("location") or written.attribute("vk::location", "location")
    return annotation is not None and annotation.number() == varying.index and varying.count == 1


_LABELLERS = {HintKind.SLOTS: _slots, HintKind.OFFSETS: _offsets, HintKind.LOCATIONS: _locations}
