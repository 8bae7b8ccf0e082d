"""What the two allocators share: the layout under way, and facts that hold for either target."""

from collections.abc import Sequence

from bindlens.analysis.usage import Usage
from bindlens.compilers.dxc.command_line import options_of
from bindlens.compilers.dxc.environment import NOT_DATA
from bindlens.compilers.dxc.packer import DxcPacker
from bindlens.compilers.hlsl.allocator import HlslAllocator, ignored_on_fields
from bindlens.compilers.hlsl.registers import Slot, read_registers
from bindlens.invocation import Invocation
from bindlens.layout import facts
from bindlens.layout.facts import Ignore
from bindlens.layout.reflect import declared
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.model import Function, Program
from bindlens.program.types import Intrinsic, Struct, Type, Variable, innermost
from bindlens.program.usage import Optimiser


class Allocator(HlslAllocator):
    def __init__(
        self, invocation: Invocation, program: Program, constant: DxcPacker, storage: DxcPacker
    ) -> None:
        self.options = options_of(invocation)
        self.program = program
        exports = self._exports() if self.options.library else None
        flags = self.options.flags
        optimiser = Optimiser(self.options.library, "-Gis" in flags, optimised="-Od" not in flags)
        usage = Usage(program, exports, optimiser)
        super().__init__(invocation, program, usage, self.options.order, (constant, storage))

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
            self.layout.facts.append(facts.IgnoredInitializer(declared(variable), in_buffer))
        type_ = innermost(variable.type)
        if isinstance(type_, Struct):
            self.note_fields(type_)
        elif variable.annotations.registers:
            how = Ignore.ON_BUFFER_MEMBER if in_buffer else Ignore.ON_PLAIN_DATA
            self.layout.facts += [
                facts.Ignored(declared(variable), slot.span, how)
                for slot in read_registers(variable).slots
                if slot.letter in ("b", "i") or (in_buffer and slot.letter == "c")
            ]

    def note_fields(self, struct: Struct) -> None:
        self.layout.facts += ignored_on_fields(struct, self.options.spirv)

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


def is_data(type_: Type) -> bool:
    return not (isinstance(type_, Intrinsic) and type_.name in NOT_DATA)
