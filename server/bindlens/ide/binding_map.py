"""The binding map: each target's slots as rows, and each buffer's bytes. See docs/protocol.md."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from bindlens import checks
from bindlens.analysis import Analysis
from bindlens.findings import SERIOUS, Doubt, Location
from bindlens.ide import wording
from bindlens.ide.builds import Build, builds
from bindlens.ide.byte_map import Bytes, bytes_of
from bindlens.invocation import Target
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.model import (
    REGISTERS,
    UNNUMBERED,
    Binding,
    Direction,
    Kind,
    Rate,
    Role,
    SignatureElement,
    Status,
    Varying,
    Why,
)
from bindlens.layout.ranges import END, overlaps
from bindlens.layout.types import Length, ScalarShape, VectorShape
from bindlens.workspace import Report, View
from bindlens.workspace.model import Paired

_CATEGORIES = {"b": "constant", "t": "read", "u": "write", "s": "sampler"}  # by register class
_SIDES = {"input": "in ", "output": "out ", "uniform": "loc "}
_REGISTER_SIDES = {"input": "v", "output": "o"}
_WHOLE = range(4)
_RATES = {Rate.PATCH: "patch", Rate.PRIMITIVE: "per primitive"}
_OVERLAP_RULES = ("binding-overlap", "location-overlap", "multiple-push-constants")


@dataclass(frozen=True, slots=True)
class Occupant:
    name: str
    type: str
    category: str
    slot: str
    reason: str
    automatic: bool
    hidden: bool
    unused: bool
    unsure: bool
    location: Location | None
    id: str
    index: int | None
    count: int | None
    entry: str = ""
    array: str = ""
    semantic: str = ""
    marks: tuple[str, ...] = ()
    shared: bool = False


@dataclass(frozen=True, slots=True)
class Cell:
    """Slots that are free, that one resource holds, or that several share."""

    label: str
    index: int | None
    count: int | None
    clash: bool = False
    occupants: tuple[Occupant, ...] = ()


@dataclass(frozen=True, slots=True)
class Row:
    space: str
    kind: str
    cells: tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class TargetMap:
    build: Build
    doubts: tuple[str, ...]
    rows: tuple[Row, ...]
    buffers: tuple[Bytes, ...]


class _Claim(NamedTuple):
    start: int
    end: int
    occupant: Occupant
    declarers: tuple[Declaration | None, ...]
    components: range  # that it takes of each slot; most resources take the whole slot
    dropped: bool = False


_Blame = Callable[[_Claim], bool]


def binding_map(
    views: Sequence[View], report: Report, pairs: Sequence[Paired] = ()
) -> list[TargetMap]:
    """In the order of the targets, so that choosing one does not shuffle the map."""
    targets, described = list(Target), builds(report)
    ordered = sorted(views, key=lambda v: (targets.index(v.layout.invocation.target), v.label))
    return [
        TargetMap(
            described[view.command],
            tuple(dict.fromkeys(doubt.cause for doubt in view.layout.doubts)),
            _rows(view, report),
            tuple(
                bytes_of(buffer, view.analysis, pairs)
                for buffer in view.layout.buffers
                if buffer.members
            ),
        )
        for view in ordered
    ]


def _rows(view: View, report: Report) -> tuple[Row, ...]:
    analysis = view.analysis

    @cache
    def faults() -> list[Location]:
        """Sharing is a clash only where this view has a warning that the user also sees."""
        shown = {
            finding.location
            for findings in report.findings.values()
            for finding in findings
            if finding.rule in _OVERLAP_RULES and finding.severity in SERIOUS
        }
        own = checks.check(analysis) if shown and view.command.checked else []
        return [f.location for f in own if f.location in shown and f.severity in SERIOUS]

    def is_blamed(claim: _Claim) -> bool:
        extents = [analysis.locate(v.extent) for v in claim.declarers if v]
        return any(
            at.path == path and start <= at.start <= end
            for path, start, end in extents
            for at in faults()
        )

    return (*_slot_rows(analysis, is_blamed), *_location_rows(analysis, is_blamed))


def _slot_rows(analysis: Analysis, is_blamed: _Blame) -> Iterator[Row]:
    layout = analysis.layout
    groups: dict[tuple[Kind, int | None], list[Binding]] = defaultdict(list)
    for binding in layout.held_bindings:
        if binding.index is not None or binding.kind in UNNUMBERED:
            groups[binding.kind, binding.known_space].append(binding)
    kinds = list(Kind)
    for kind, space in sorted(
        groups, key=lambda g: (not _has_spaces(g[0]), g[1] is None, g[1], kinds.index(g[0]))
    ):
        claims = [_slot_claim(binding, analysis) for binding in groups[kind, space]]
        letter = kind if kind in REGISTERS else ""
        yield Row(
            _title(kind, space, layout.invocation.target), kind, _cells(claims, letter, is_blamed)
        )
    nowhere: dict[str, list[Cell]] = defaultdict(list)
    for binding in layout.held_bindings:
        if binding.index is None and binding.kind not in UNNUMBERED:
            one = _slot_claim(binding, analysis).occupant
            title = "set by the host" if binding.reason.why is Why.HOST else "no slot"
            nowhere[title].append(Cell(one.slot, None, 1, False, (one,)))
    yield from (Row(title, "none", tuple(cells)) for title, cells in nowhere.items())


def _has_spaces(kind: Kind) -> bool:
    return kind in REGISTERS or kind is Kind.BINDING


def _title(kind: Kind, space: int | None, target: Target) -> str:
    if not _has_spaces(kind):
        return kind.replace("_", " ") + "s"
    api = APIS[target]
    has_one_space = api.has_registers and not api.has_register_spaces
    return "registers" if has_one_space and not space else describe.space_name(space, target)


def _slot_claim(binding: Binding, analysis: Analysis) -> _Claim:
    layout = analysis.layout
    start = binding.index or 0
    end = END if binding.count is None else start + binding.count
    if binding.kind in UNNUMBERED:
        slot = binding.kind.split("_")[0]
    elif binding.reason.why is Why.HOST:
        slot = "host"
    elif binding.index is None:
        slot = "?" if binding.doubt else "none"
    else:
        letter = binding.kind if binding.kind in REGISTERS else ""
        slot = _label(letter, start, end) + ("?" if binding.doubt else "")
    type_ = binding.type.name if binding.type else wording.HIDDEN_SLOTS.get(binding.role, "")
    said = [wording.reason(binding, analysis), *wording.caveats([binding], analysis)]
    first = layout.first_declaration(binding)
    occupant = Occupant(
        wording.binding_name(binding),
        type_,
        _category(binding),
        slot,
        " · ".join([describe.slot(binding, layout.invocation.target), *said]),
        automatic=binding.reason.automatic,
        hidden=binding.role is not Role.DECLARED,
        unused=analysis.status(binding) is Status.UNUSED,
        unsure=binding.doubt is not None,
        location=analysis.locate(first.span) if first else None,
        id=str(binding.id),
        index=None if binding.kind in UNNUMBERED else binding.index,
        count=binding.count,
        entry=binding.entry.path if binding.entry else "",
        array=_array(binding.descriptors) if binding.count == 1 else "",
        marks=() if binding.offset is None else (f"offset {binding.offset}",),
    )
    # Atomic counters are meant to have one slot between them, each at its own offset.
    parts = _WHOLE if binding.offset is None else range(0)
    return _Claim(start, end, occupant, (binding.root, binding.declaration), parts, binding.dropped)


def _array(descriptors: Length) -> str:
    if isinstance(descriptors, Doubt):
        return "[?]"
    return {None: "[]", 1: ""}.get(descriptors, f"[{descriptors}]")


def _category(binding: Binding) -> str:
    if binding.role in (Role.GLOBALS, Role.PARAMS) or binding.kind is Kind.PUSH_CONSTANT:
        return "constant"
    if binding.kind in (Kind.S, Kind.SAMPLER):
        return "sampler"
    traits = binding.traits
    return _CATEGORIES[traits.resource_class] if traits else "other"


def _location_rows(analysis: Analysis, is_blamed: _Blame) -> Iterator[Row]:
    """A row for each set of numbers: on Direct3D each rate and stream, else each blend source."""
    groups: dict[tuple[EntryPoint, str, str, Hashable], list[_Claim]] = defaultdict(list)
    for one in analysis.layout.varyings:
        if one.index is not None:
            apart = (one.rate, one.stream) if one.element else one.blend_index
            groups[one.entry, one.direction, _letter(one), apart].append(
                _location_claim(one, analysis)
            )
    for (entry, direction, letter, _), claims in groups.items():
        title = "uniform locations" if direction is Direction.UNIFORM else entry.path
        yield Row(title, direction, _cells(claims, letter, is_blamed))


def _letter(varying: Varying) -> str:
    return (_REGISTER_SIDES if varying.element else _SIDES)[varying.direction]


def _location_claim(varying: Varying, analysis: Analysis) -> _Claim:
    start = varying.index or 0
    end, components = start + max(varying.count, 1), _components(varying)
    slot = _label(_letter(varying), start, end)
    if varying.element or varying.component:
        slot += "." + "xyzw"[components.start : components.stop]
    interpolation = varying.element and varying.element.interpolation
    marks = (
        _RATES.get(varying.rate),
        varying.stream and f"stream {varying.stream}",
        varying.blend_index and f"index {varying.blend_index}",
    )
    occupant = Occupant(
        varying.name,
        varying.type.name,
        "constant" if varying.direction is Direction.UNIFORM else "varying",
        slot + ("?" if varying.doubt else ""),
        " · ".join(filter(None, (describe.location(varying), varying.semantic, interpolation))),
        automatic=varying.reason.automatic,
        hidden=False,
        unused=False,
        unsure=varying.doubt is not None,
        location=analysis.locate(varying.declaration.span),
        id=f"{varying.entry.id}.{varying.direction}.{varying.name}",
        index=start,
        count=end - start,
        semantic=varying.semantic or "",
        marks=tuple(mark for mark in marks if mark),
    )
    return _Claim(start, end, occupant, (varying.declaration,), components)


def _components(varying: Varying) -> range:
    match varying.element, varying.type.innermost.shape:
        case SignatureElement(width=width), _:
            pass
        case _, VectorShape(scalar, length):
            width = length * max(scalar.size // 4, 1)
        case _, ScalarShape(size=size):
            width = max(size // 4, 1)
        case _:
            return _WHOLE
    return range(varying.component, varying.component + width)


def _cells(claims: list[_Claim], letter: str, is_blamed: _Blame) -> tuple[Cell, ...]:
    """Claims that overlap share a cell, and the slots between cells are cells too."""
    claims.sort(key=lambda claim: (claim.start, claim.components.start))
    runs = ((claim.start, claim.end - claim.start, at) for at, claim in enumerate(claims))
    joined = {later for _, later in overlaps(runs, partners=1)}
    starts = [at for at in range(len(claims)) if at not in joined]
    clusters = [claims[start:end] for start, end in pairwise([*starts, len(claims)])]
    ends = [0, *(max(claim.end for claim in cluster) for cluster in clusters)]
    cells = []
    for cluster, free, end in zip(clusters, ends, ends[1:], strict=False):
        start = cluster[0].start
        if free < start:
            cells.append(Cell(_label(letter, free, start), free, start - free))
        clash = len(cluster) > 1 and any(map(is_blamed, cluster))
        count = None if end == END else end - start
        cells.append(
            Cell(_label(letter, start, end), start, count, clash, _occupants(cluster, clash))
        )
    return tuple(cells)


def _occupants(cluster: list[_Claim], clash: bool) -> tuple[Occupant, ...]:
    """With those marked that share a slot. One that is unused shares none, unless it clashes."""

    def competes(claim: _Claim) -> bool:
        one = claim.occupant
        return not claim.dropped if clash else one.index is not None and not one.unused

    rivals = [(at, claim) for at, claim in enumerate(cluster) if competes(claim)]
    shared: set[int] = set()
    for part in _WHOLE:
        runs = ((c.start, c.end - c.start, at) for at, c in rivals if part in c.components)
        shared.update(*overlaps(runs, partners=1))
    if clash and not shared:
        shared = {at for at, _ in rivals}
    return tuple(
        replace(claim.occupant, shared=True) if at in shared else claim.occupant
        for at, claim in enumerate(cluster)
    )


def _label(letter: str, start: int, end: int) -> str:
    if end == END:
        return f"{letter}{start}…"
    again = letter if len(letter) == 1 else ""
    return f"{letter}{start}" + (f"-{again}{end - 1}" if end - start > 1 else "")
