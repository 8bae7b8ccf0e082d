"""dxc to SPIR-V: the locations of an entry point's inputs and outputs."""

from collections.abc import Sequence

from bindlens.compilers.dxc.allocator import Allocator
from bindlens.compilers.dxc.attributes import vk_attribute
from bindlens.compilers.dxc.varyings import Port, interface
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Stage
from bindlens.layout import facts
from bindlens.layout.facts import Ignore, Verdict
from bindlens.layout.model import Direction, Rate, Reason, Varying, Why
from bindlens.layout.ranges import Ranges, overlapping_varyings
from bindlens.program.annotations import Attribute
from bindlens.program.model import EntryPoint

_IN, _OUT = Direction.INPUT, Direction.OUTPUT
# SPIR-V's numbers for some decorations.
_BUILT_IN, _LOCATION = 11, 30
_RATES: dict[object, Rate] = {15: Rate.PATCH, 5271: Rate.PRIMITIVE}
_VERTEX_INPUT = frozenset({(Stage.VERTEX, _IN)})
_PASSED_THROUGH = _VERTEX_INPUT | {
    (Stage.HULL, _IN),
    (Stage.HULL, _OUT),
    (Stage.DOMAIN, _IN),
    (Stage.GEOMETRY, _IN),
}
# Where Vulkan has no built-in for a system value, it takes a location like any other varying.
_ORDINARY_AT = {
    **dict.fromkeys(("SV_POSITION", "SV_CLIPDISTANCE", "SV_CULLDISTANCE"), _VERTEX_INPUT),
    **dict.fromkeys(("SV_RENDERTARGETARRAYINDEX", "SV_VIEWPORTARRAYINDEX"), _PASSED_THROUGH),
    "SV_INSTANCEID": frozenset((s, d) for s in Stage for d in Direction) - _VERTEX_INPUT,
    "SV_ISFRONTFACE": frozenset({(Stage.GEOMETRY, _OUT)}),
}
_ORDINARY_PER_PATCH = ("SV_POSITION", "SV_CLIPDISTANCE", "SV_CULLDISTANCE")


def locate(allocator: Allocator, entry: EntryPoint) -> None:
    ports = interface(allocator.program, entry)
    allocator.add_varyings(port.varying for port in ports)
    for port in ports:
        _read_marks(allocator, port)
    for direction in Direction:
        located = [p for p in ports if p.varying.direction is direction and _takes_location(p)]
        _Side(allocator, entry.stage, direction).place(located)


def _read_marks(allocator: Allocator, port: Port) -> None:
    """dxc never marks a fragment input as per-primitive by itself; only inline SPIR-V does."""
    varying = port.varying
    for attribute in varying.declaration.annotations.attributes:
        if attribute.name == "vk::ext_decorate":
            varying.rate = _RATES.get(attribute.number(), varying.rate)
        elif attribute.name == "vk::index" and not _written(port):
            fact = facts.IndexWithoutLocation(varying.declaration, attribute.span, Verdict.REFUSES)
            allocator.layout.facts.append(fact)
        elif attribute.name == "vk::index":
            if isinstance(index := attribute.number(), Doubt):
                varying.doubt = allocator.doubt(index)
            else:
                varying.blend_index = index


def _takes_location(port: Port) -> bool:
    """A location in inline SPIR-V is applied here, since dxc's allocator never sees it."""
    varying = port.varying
    for attribute in varying.declaration.annotations.attributes:
        decoration = attribute.number() if attribute.name == "vk::ext_decorate" else None
        if decoration == _LOCATION and isinstance(index := attribute.number(1), int):
            varying.index, varying.reason = index, Reason(Why.EXPLICIT, attribute.span)
        if attribute.name == "vk::builtin" or decoration in (_BUILT_IN, _LOCATION):
            return False
    if not port.name.startswith("SV_") or port.name == "SV_TARGET":
        return True
    if varying.rate is Rate.PATCH and port.name in _ORDINARY_PER_PATCH:
        return True
    return (varying.entry.stage, varying.direction) in _ORDINARY_AT.get(port.name, ())


def _written(port: Port) -> Attribute | None:
    return vk_attribute(port.varying.declaration.annotations, "vk::location")


class _Side:
    def __init__(self, allocator: Allocator, stage: Stage | None, direction: Direction) -> None:
        self._allocator, self._at = allocator, (stage, direction)
        self._facts = allocator.layout.facts
        self._ranges = Ranges()

    def place(self, ports: Sequence[Port]) -> None:
        written = [(port.varying, attribute) for port in ports if (attribute := _written(port))]
        others = [port for port in ports if not _written(port)]
        if written and (known := [port for port in others if not port.varying.doubt]):
            explicit, implicit = written[0][0].declaration, known[0].varying.declaration
            self._facts.append(facts.MixedLocations(explicit, implicit, Verdict.REFUSES))
        self._place_written(written)
        for port in others:
            if port.name == "SV_TARGET":
                semantic = port.varying.declaration.annotations.semantic
                reason = Reason(Why.TRANSLATED, semantic.span if semantic else None)
                self._set(port.varying, port.number, reason)
        self._place_automatic([port for port in others if port.name != "SV_TARGET"])
        for port in others:
            if port.enclosing and port.enclosing.number() != port.varying.index:
                own, span = port.varying.declaration, port.enclosing.span
                self._facts.append(facts.Ignored(own, span, Ignore.LOCATION_MOVED))

    def _set(self, varying: Varying, index: int, reason: Reason) -> None:
        varying.index, varying.reason = index, reason
        self._ranges.claim(index, varying.count, varying.name)
        if varying.doubt:
            self._ranges.doubt = self._ranges.doubt or self._allocator.doubt(varying.doubt)

    def _place_written(self, written: Sequence[tuple[Varying, Attribute]]) -> None:
        by_index: dict[int, list[Varying]] = {}  # dual-source blending has two of each location
        for varying, attribute in written:
            location, reason = attribute.number(), Reason(Why.EXPLICIT, attribute.span)
            if isinstance(location, Doubt):
                varying.reason, varying.doubt = reason, self._allocator.doubt(location)
                continue
            self._set(varying, location, reason)
            by_index.setdefault(varying.blend_index, []).append(varying)
        for varyings in by_index.values():
            pairs = overlapping_varyings(varyings)
            self._facts += (facts.LocationOverlap(*pair, Verdict.REFUSES) for pair in pairs)

    def _place_automatic(self, ports: list[Port]) -> None:
        options, ranges = self._allocator.options, self._ranges
        flag = "-fvk-stage-io-order=alpha" if options.alphabetical else None
        if flag or self._at in ((Stage.HULL, _OUT), (Stage.DOMAIN, _IN)):
            ports.sort(key=lambda port: port.spelling)
        packable = self._at not in ((Stage.VERTEX, _IN), (Stage.FRAGMENT, _OUT)) and not flag
        if packable and len(ports) > 1 and "-pack-optimized" in options.flags:
            ranges.doubt = Doubt(DoubtKind.NOT_MODELLED, "-pack-optimized")
        for port in ports:
            varying = port.varying
            varying.doubt = varying.doubt or (ranges.doubt and self._allocator.doubt(ranges.doubt))
            index = ranges.first_fit(varying.count) or 0
            self._set(varying, index, Reason(Why.FIRST_FREE, None, ranges.owner_below(index), flag))
