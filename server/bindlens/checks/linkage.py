"""What Direct3D asks of the signatures of two stages that follow each other.

The runtime looks each input up among the outputs, by semantic. Both must have one type and one
register, and the input no component that the output lacks. There are two exceptions. A domain
shader must declare exactly what the hull shader writes. After a mesh shader, registers do not
matter, but the number of components does.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from bindlens.checks import reordering
from bindlens.checks.context import Shader
from bindlens.findings import Finding, Fix, Severity
from bindlens.invocation import Stage
from bindlens.layout import describe
from bindlens.layout.model import Direction, Rate, SemanticKind, SignatureElement, Varying

# A pixel shader gets these from the rasterizer, unless the stage before writes them.
_GENERATED = {"SV_ISFRONTFACE", "SV_SHADINGRATE", "SV_PRIMITIVEID"}
_MAKE_PRIMITIVES = (Stage.GEOMETRY, Stage.MESH)  # After these, nothing numbers the primitives.


class _Row(NamedTuple):
    """One register of a varying. Each has a semantic of its own, and is linked on its own."""

    varying: Varying
    element: SignatureElement
    semantic: str
    register: int

    @property
    def key(self) -> tuple[str, bool]:
        return self.semantic, self.varying.rate is Rate.PATCH

    @property
    def place(self) -> str:
        return describe.registers(self.varying, self.register)

    @property
    def type(self) -> str:
        width = self.element.width
        return f"{self.element.scalar}{width if width > 1 else ''}"


class _Kind(Enum):
    UNWRITTEN = auto()
    OTHER_TYPE = auto()
    MISPLACED = auto()
    UNREAD = auto()


class _Fault(NamedTuple):
    kind: _Kind
    row: _Row  # the reader's, unless the reader lacks it
    written: _Row | None = None


def mismatches(writer: Shader, reader: Shader) -> Iterator[Finding]:
    outputs, inputs = _signature(writer, Direction.OUTPUT), _signature(reader, Direction.INPUT)
    if outputs is None or inputs is None or _is_for_direct3d_9(reader):
        return
    if _flags_may_differ(writer, outputs, reader, inputs):
        return
    # The host chooses which of a geometry shader's streams is rasterized.
    streams: dict[int, list[Varying]] = defaultdict(list, {0: []})
    for output in outputs:
        streams[output.stream].append(output)
    links = [_Link(writer, stream, reader) for stream in streams.values()]
    yield from min(links, key=lambda link: len(link.faults(inputs))).findings(inputs)


def _signature(shader: Shader, direction: Direction) -> list[Varying] | None:
    """The varyings that take registers. None if any is in doubt, or if it would not compile."""
    layout, own = shader.context.layout, shader.varyings(direction)
    packed = [v for v in own if not v.element or v.element.kind is not SemanticKind.UNPACKED]
    is_known = all(v.element and v.index is not None and not v.doubt for v in packed)
    needed = Rate.PATCH if shader.stage is Stage.HULL else Rate.VERTEX
    if direction is Direction.OUTPUT and not any(v.rate is needed for v in packed):
        return None  # What it writes was not found, as when its patch constant function is missing.
    return packed if is_known and not layout.troubles else None


def _is_for_direct3d_9(reader: Shader) -> bool:
    """There a pixel shader writes `COLOR`, and stages link by semantic alone."""
    outputs = reader.varyings(Direction.OUTPUT) if reader.stage is Stage.FRAGMENT else ()
    return any(one.element and one.element.name == "COLOR" for one in outputs)


def _flags_may_differ(
    writer: Shader, outputs: Sequence[Varying], reader: Shader, inputs: Sequence[Varying]
) -> bool:
    """Whether flags that were only guessed make two like declarations unlike."""
    if not (writer.context.guessed or reader.context.guessed):
        return False

    def as_written(varying: Varying) -> tuple[object, ...]:
        orders = varying.declaration.modifiers & {"row_major", "column_major"}
        return varying.semantic, varying.type.name, orders

    def as_compiled(varying: Varying) -> tuple[object, ...]:
        return varying.count, varying.element and varying.element.scalar, varying.reason.flag

    compiled = {as_written(output): as_compiled(output) for output in outputs}
    return any(compiled.get(as_written(v), as_compiled(v)) != as_compiled(v) for v in inputs)


def _rows(varyings: Iterable[Varying]) -> Iterator[_Row]:
    for varying in varyings:
        if (element := varying.element) and varying.index is not None:
            for register, index in enumerate(element.indices, varying.index):
                yield _Row(varying, element, f"{element.name}{index}", register)


class _Link:
    def __init__(self, writer: Shader, outputs: Sequence[Varying], reader: Shader) -> None:
        self._writer, self._reader = writer, reader
        self._outputs = outputs
        self._written = {row.key: row for row in _rows(outputs)}
        self._by_register = writer.stage is not Stage.MESH
        self._is_exact = reader.stage is Stage.DOMAIN

    def faults(self, inputs: Sequence[Varying]) -> list[_Fault]:
        """At most one for each varying."""
        read = list(_rows(inputs))
        faults = [fault for row in read if (fault := self._fault(row))]
        if self._is_exact:
            keys = {row.key for row in read}
            unread = (row for key, row in self._written.items() if key not in keys)
            faults += (_Fault(_Kind.UNREAD, row, row) for row in unread)
        firsts: dict[Varying, _Fault] = {}
        for fault in faults:
            firsts.setdefault(fault.row.varying, fault)
        return list(firsts.values())

    def _fault(self, row: _Row) -> _Fault | None:
        if (written := self._written.get(row.key)) is None:
            return None if self._is_generated(row) else _Fault(_Kind.UNWRITTEN, row)
        spare = written.element.width - row.element.width
        may_be_shorter = self._by_register and not self._is_exact
        if row.element.scalar != written.element.scalar or (spare < 0 if may_be_shorter else spare):
            return _Fault(_Kind.OTHER_TYPE, row, written)
        shift = row.varying.component - written.varying.component
        if self._by_register and (shift or row.register != written.register):
            return _Fault(_Kind.MISPLACED, row, written)
        return None

    def _is_generated(self, row: _Row) -> bool:
        if row.element.name == "SV_PRIMITIVEID" and self._writer.stage in _MAKE_PRIMITIVES:
            return False
        return row.element.name in _GENERATED and self._reader.stage is Stage.FRAGMENT

    def findings(self, inputs: Sequence[Varying]) -> Iterator[Finding]:
        """One input that is out of place moves many, so only the first of those is reported."""
        faults = self.faults(inputs)
        misplaced = [fault for fault in faults if fault.kind is _Kind.MISPLACED]
        wrong = [fault for fault in faults if fault.kind in (_Kind.UNWRITTEN, _Kind.OTHER_TYPE)]
        for fault in wrong:
            yield self._finding(fault, self._what_is_wrong(fault))
        unread = [fault for fault in faults if fault.kind is _Kind.UNREAD]
        if unread and not wrong:
            yield self._finding(unread[0], self._what_is_unread(unread), self._fixes(inputs))
        elif misplaced and not unread and faults[0] is misplaced[0]:
            message = self._what_is_misplaced(misplaced, inputs)
            yield self._finding(misplaced[0], message, self._fixes(inputs))

    def _finding(self, fault: _Fault, message: str, fixes: Iterable[Fix] = ()) -> Finding:
        """Direct3D 12 refuses the pipeline even if the input is never used."""
        own = None if fault.kind is _Kind.UNREAD else fault.row.varying.declaration
        context, source = self._reader.context, fault.written and fault.written.varying.declaration
        return context.report(
            own.span if own else self._reader.entry.span or context.top,
            Severity.WARNING,
            message,
            on=own,
            related=[self._writer.context.note(source.span, f"written by {self._writer}")]
            if source
            else (),
            fixes=fixes,
        )

    def _what_is_wrong(self, fault: _Fault) -> str:
        _, row, written = fault
        reads = f"`{row.varying.name}` reads {row.semantic}"
        if written:
            return (
                f"{reads} as `{row.type}`, but {self._writer} writes `{written.type}`; "
                "make the two stages declare the same"
            )
        if other := self._written.get((row.semantic, row.varying.rate is not Rate.PATCH)):
            per = "patch" if other.varying.rate is Rate.PATCH else "control point"
            return f"{reads}, which {self._writer} writes only for each {per}"
        return f"{reads}, which {self._writer} does not write; write it there, or remove it here"

    def _what_is_unread(self, unread: Sequence[_Fault]) -> str:
        more = f" and {len(unread) - 1} more" if unread[1:] else ""
        return (
            f"`{self._reader.entry.name}` does not declare {unread[0].row.semantic}{more}, which "
            f"{self._writer} writes; the two must have the same signatures"
        )

    def _what_is_misplaced(self, misplaced: Sequence[_Fault], inputs: Sequence[Varying]) -> str:
        _, row, written = misplaced[0]
        assert written
        more = len(misplaced) - 1
        others = f" ({more} more {'input is' if more == 1 else 'inputs are'} out of place)"
        return (
            f"`{row.varying.name}` reads {row.semantic} from {row.place}, but {self._writer} "
            f"writes it to {written.place}{others if more else ''}; {self._advice(inputs)}"
        )

    def _advice(self, inputs: Sequence[Varying]) -> str:
        pairs = [(row, out) for row in _rows(inputs) if (out := self._written.get(row.key))]
        flags = {varying.reason.flag for varying in (*inputs, *self._outputs)}
        if flag := next(filter(None, flags), None):
            return f"`{flag}` needs the same flag and the same declarations in both stages"
        if self._reordered(inputs) is None:
            for row, out in pairs:
                modes = row.element.interpolation, out.element.interpolation
                if modes[0] != modes[1]:
                    return "{} is `{}` here and `{}` there".format(row.semantic, *modes)
                if row.element.width != out.element.width:
                    return f"{row.semantic} is shorter here, which makes room for what follows"
        return "Direct3D needs the inputs in the order of the outputs, with none skipped"

    def _reordered(self, inputs: Sequence[Varying]) -> list[Varying] | None:
        """The inputs in the outputs' order, with the outputs that they skip; if that links."""
        sources = {
            row.varying: out.varying for row in _rows(inputs) if (out := self._written.get(row.key))
        }
        is_optimized = any(varying.reason.flag for varying in inputs)
        wanted = reordering.in_order_of(
            self._outputs, inputs, sources, whole=self._is_exact or is_optimized
        )
        packed = reordering.repacked(wanted, optimized=is_optimized)
        return wanted if packed and not self.faults(packed) else None

    def _fixes(self, inputs: Sequence[Varying]) -> Iterator[Fix]:
        if wanted := self._reordered(inputs):
            title = f"Declare the inputs in the order of {self._writer}'s outputs"
            yield Fix(title, reordering.edits(self._writer, self._reader, wanted), safe=False)
