"""What the two allocators share: the layout under way, and facts that hold for either target."""

from collections.abc import Iterator, Sequence

from bindlens.compilers.dxc.command import options_of
from bindlens.compilers.dxc.environment import NOT_DATA
from bindlens.compilers.dxc.packer import DxcPacker
from bindlens.compilers.dxc.registers import Slot, read_registers
from bindlens.findings import Doubt
from bindlens.invocation import Invocation
from bindlens.layout import facts
from bindlens.layout.facts import Ignoring, Verdict
from bindlens.layout.model import Buffer, Fact, Layout, Member
from bindlens.layout.packing import Extent, round_up
from bindlens.layout.usage import ProgramUsage
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.memo import kept_on_declaration
from bindlens.program.model import Function, Program
from bindlens.program.types import (
    Block,
    Intrinsic,
    Order,
    Resource,
    Struct,
    Type,
    Variable,
    all_fields,
    innermost,
)
from bindlens.program.usage import Manner

GLOBALS = "$Globals"


class Allocator:
    def __init__(
        self, invocation: Invocation, program: Program, constant: DxcPacker, storage: DxcPacker
    ) -> None:
        self.options = options_of(invocation)
        self.program = program
        self.order = self.options.order
        self.constant, self.storage = constant, storage
        exports = self._exports() if self.options.library else None
        flags = self.options.flags
        manner = Manner(self.options.library, "-Gis" in flags, optimised="-Od" not in flags)
        self.usage = ProgramUsage(program, exports, manner)
        self.layout = Layout(invocation, program, self.usage, self._pack)
        self._doubts: set[Doubt] = set()

    def variables(self) -> Iterator[Variable]:
        for module in self.program.modules:
            yield from module.variables

    def doubt(self, doubt: Doubt) -> Doubt:
        if doubt not in self._doubts:
            self._doubts.add(doubt)
            self.layout.doubts.append(doubt)
        return doubt

    def registers(self, variable: Variable) -> Sequence[Slot]:
        """Also notes what is wrong with them."""
        if variable.annotations is UNANNOTATED:
            return ()
        slots, found = read_registers(variable)
        self.layout.facts += found
        return slots

    def note_data(self, variable: Variable, *, in_buffer: bool) -> None:
        """What dxc ignores on a uniform."""
        if variable.initializer:
            self.layout.facts.append(facts.IgnoredInitializer(variable, in_buffer))
        type_ = innermost(variable.type)
        if isinstance(type_, Struct):
            self.note_fields(type_)
        elif variable.annotations.registers:
            how = Ignoring.ON_BUFFER_MEMBER if in_buffer else Ignoring.ON_PLAIN_DATA
            self.layout.facts += [
                facts.Ignored(variable, slot.span, how)
                for slot in read_registers(variable).slots
                if slot.letter in ("b", "i") or (in_buffer and slot.letter == "c")
            ]

    def note_fields(self, struct: Struct) -> None:
        self.layout.facts += _ignored_on_fields(struct, self.options.spirv)

    def add_buffer(
        self, name: str, variable: Variable | None, held: Type, packer: DxcPacker
    ) -> None:
        """A `ConstantBuffer`, or one element of a structured buffer."""
        strided = variable is None or isinstance(innermost(variable.type), Resource)
        strided &= packer is self.storage
        arguments = name, held, packer, self.order, strided
        buffer = _declared_buffer(variable, *arguments) if variable else _buffer(None, *arguments)
        self.layout.buffers.append(buffer)
        if buffer.doubt:
            self.doubt(buffer.doubt)

    def add_members(
        self, name: str, block: Variable | None, extent: Extent, packer: DxcPacker
    ) -> None:
        """A `cbuffer` or `$Globals`, whose members may be placed by hand."""
        held = block.type.element if block and isinstance(block.type, Block) else None
        doubt = extent.doubt and self.doubt(extent.doubt)
        self.layout.buffers.append(
            Buffer(name, block, held, packer.packing.name, extent.size, extent.members, None, doubt)
        )

    def _pack(self, type_: Type) -> Sequence[Buffer]:
        return [
            _buffer(None, "", type_, self.constant, self.order, strided=False),
            _buffer(None, "", type_, self.storage, self.order, strided=True),
        ]

    def _exports(self) -> list[Function]:
        options = self.options
        functions = [entry.function for entry in self.program.entry_points]
        if "-export-shaders-only" not in options.flags:
            functions += [
                function
                for function in self.program.names.all_functions()
                if function.body and function not in functions
                if "export" in function.modifiers
                or (options.external_linkage and _has_linkage(function))
            ]
        return [f for f in functions if not options.exports or f.name in options.exports]


def _has_linkage(function: Function) -> bool:
    return not function.owner and function.modifiers.isdisjoint(("static", "inline"))


def _buffer(
    variable: Variable | None, name: str, held: Type, packer: DxcPacker, order: Order, strided: bool
) -> Buffer:
    extent = packer.measure(held, order)
    size = extent.size
    if isinstance(held, Struct):
        size = max((member.offset + member.size for member in extent.members), default=0)
    stride = round_up(extent.size, extent.alignment) if strided else None
    packing = packer.packing.name
    return Buffer(name, variable, held, packing, size, extent.members, stride, extent.doubt)


@kept_on_declaration
def _declared_buffer(
    variable: Variable, name: str, held: Type, packer: DxcPacker, order: Order, strided: bool
) -> Buffer:
    return _buffer(variable, name, held, packer, order, strided)


def is_data(type_: Type) -> bool:
    return not (isinstance(type_, Intrinsic) and type_.name in NOT_DATA)


def overlapping(members: Sequence[Member]) -> Iterator[tuple[Member, Member]]:
    """Each member that starts inside another, with that other; the one written first is first."""
    if not any(member.explicit for member in members):
        return
    furthest: tuple[int, Member] | None = None
    for order, member in sorted(enumerate(members), key=lambda row: row[1].offset):
        if member.doubt or not member.size or member.variable.bits is not None:
            continue
        end = furthest[1].offset + furthest[1].size if furthest else 0
        if furthest and member.offset < end:
            yield (furthest[1], member) if furthest[0] < order else (member, furthest[1])
        if member.offset + member.size > end:
            furthest = order, member


@kept_on_declaration
def _ignored_on_fields(struct: Struct, spirv: bool) -> tuple[Fact, ...]:
    found: dict[Fact, None] = {}
    for field in all_fields(struct):
        annotations = field.annotations
        spans = [register.span for register in annotations.registers]
        if spirv and (binding := annotations.attribute("vk::binding")):
            spans.append(binding.span)
        verdict = Verdict.SILENT if spirv else Verdict.REFUSES
        found |= {facts.Ignored(field, span, Ignoring.ON_FIELD, verdict): None for span in spans}
        if isinstance(inner := innermost(field.type), Struct):
            found |= dict.fromkeys(_ignored_on_fields(inner, spirv))
    return tuple(found)
