"""fxc: the resources that a program declares, in the order in which it places them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from bindlens.analysis import Analysis
from bindlens.analysis.usage import Usage
from bindlens.compilers import signatures
from bindlens.compilers.fxc import unity
from bindlens.compilers.fxc.command_line import ROOT_SIGNATURE, Profile, options_of
from bindlens.compilers.fxc.environment import NOT_DATA
from bindlens.compilers.fxc.packer import packers
from bindlens.compilers.fxc.registers import registers_for
from bindlens.compilers.fxc.resources import Resources
from bindlens.compilers.fxc.slots import Rank, assign
from bindlens.compilers.hlsl.allocator import HlslAllocator, globals_binding, ignored_on_fields
from bindlens.compilers.hlsl.assigner import Claim
from bindlens.compilers.hlsl.leaves import unknown_in
from bindlens.compilers.hlsl.packing import pack_cbuffer
from bindlens.compilers.hlsl.registers import Slot, packed_offset
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Invocation, Stage
from bindlens.layout import facts
from bindlens.layout.apis import api_of
from bindlens.layout.facts import Ignore, Verdict
from bindlens.layout.model import FIRST_FREE, Binding, Kind, Role, Status
from bindlens.layout.packing import ROW, doubted, round_up
from bindlens.layout.ranges import overlapping_members
from bindlens.layout.reflect import declared, entry_point
from bindlens.layout.types import TypeLayout
from bindlens.program.annotations import UNANNOTATED, Word
from bindlens.program.effects import Effect, effect_of
from bindlens.program.model import EntryPoint, Program
from bindlens.program.types import (
    Array,
    Block,
    Interface,
    Intrinsic,
    Resource,
    Struct,
    Variable,
    innermost,
)
from bindlens.program.usage import Optimiser
from bindlens.program.usage.sources import holds_resources, is_uniform


class FxcAllocator(HlslAllocator):
    def __init__(self, invocation: Invocation, program: Program) -> None:
        self._options = options = options_of(invocation)
        self._rows, structured = packers(program.caches)
        is_optimised = "-Od" not in options.flags
        is_strict = "-Gis" in options.flags or not is_optimised
        optimiser = Optimiser(
            strict=is_strict,
            optimised=is_optimised,
            knows_ranges=True,
            drops_shared=True,
            binds_parameters=True,
        )
        usage = Usage(program, optimiser=optimiser)
        super().__init__(invocation, program, usage, options.order, (self._rows, structured))
        self._control_points = Usage(program, optimiser=optimiser, with_patch_functions=False)
        self._control_points.parameters = usage.parameters
        self._resources = Resources(self, options, optimiser)
        self._claims: list[Claim] = []

    def run(self) -> Analysis:
        options, layout = self._options, self.layout
        loose = [one for one in self.program.globals if self._declare(one, one)]
        made_up = [*self._made_up(globals_binding(Kind.B, FIRST_FREE), loose)]
        for entry in self.program.entry_points:
            self._add_signatures(entry)
            made_up += () if options.is_effect else self._parameters(entry)
        claims = [*made_up, *self._claims]
        layout.bindings += [one for claim in claims for one in claim.listed]
        if unity.is_unity(layout.invocation):
            claims = unity.leave_to_unity(claims)
        if not options.has_ranges and any(one.stage is Stage.HULL for one in layout.entry_points):
            claims = self._by_phase(claims)
        assign(self, claims, has_ranges=options.has_ranges)
        if options.is_effect:
            self._doubt_effect()
        if self._is_effect or unity.is_unity(layout.invocation):
            layout.facts.append(facts.BoundByName())
        self._note_validation()
        self._note_limits()
        return self.analysis()

    def _by_phase(self, claims: Sequence[Claim]) -> list[Claim]:
        """A hull shader first places the constant buffers that its control points use."""
        buffers = [one.binding for one in claims if one.binding.kind is Kind.B]
        automatic = [one for one in buffers if one.index is None]
        if len(automatic) < 2:
            return list(claims)
        uses = {one: self._control_points.of(one) for one in automatic}
        for binding in automatic:
            if uses[binding] is Status.UNDECIDED and not binding.doubt:
                binding.doubt = self.doubt(Doubt(DoubtKind.HULL_PHASES, binding.name))
        return [
            one._replace(rank=Rank.LAST) if uses.get(one.binding) is Status.UNUSED else one
            for one in claims
        ]

    def _declare(self, variable: Variable, root: Variable) -> bool:
        """Claims its registers. Returns whether it bears on the bytes of the buffer around it."""
        type_ = innermost(variable.type)
        if isinstance(type_, Interface) or (
            isinstance(type_, Intrinsic) and type_.name in NOT_DATA
        ):
            return isinstance(variable.type, Array) and not isinstance(type_, Interface)
        slots = self._registers(variable)
        if isinstance(type_, Resource | Block):
            root = variable if isinstance(type_, Block) else root
            claims = self._resources.of_resource(variable, root, slots)
            self._claims += claims
            if isinstance(type_, Block):
                self._block(claims[0].binding, variable, type_)
            return isinstance(variable.type, Array) and isinstance(type_, Resource) and not slots
        if holds_resources(type_) or unknown_in(type_):
            self._claims += self._resources.of_struct(variable, root, slots)
        self._note_data(variable, slots, in_buffer=root is not variable)
        return True

    def _registers(self, variable: Variable) -> Sequence[Slot]:
        if variable.annotations is UNANNOTATED:
            return ()
        slots, found = registers_for(variable, self._profile)
        # An effect's runtime finds a texture by its semantic.
        self.layout.facts += [
            fact for fact in found if not (isinstance(fact, facts.Ignored) and self._is_effect)
        ]
        return slots

    def _note_data(self, variable: Variable, slots: Sequence[Slot], *, in_buffer: bool) -> None:
        own, found = declared(variable), self.layout.facts
        if variable.initializer and not self._is_effect:
            found.append(facts.IgnoredInitializer(own, in_buffer))
        if isinstance(type_ := innermost(variable.type), Struct):
            found += ignored_on_fields(type_, False)
        elif not unknown_in(type_):
            how = Ignore.ON_BUFFER_MEMBER if in_buffer else Ignore.ON_PLAIN_DATA
            ignored = (slot for slot in slots if in_buffer or slot.letter != "c")
            found += [facts.Ignored(own, slot.span, how) for slot in ignored]

    def _block(self, binding: Binding, variable: Variable, block: Block) -> None:
        if not (variable.transparent and isinstance(block.element, Struct)):
            self.add_contents(binding, block.element, self._rows)
            return
        members = [one for one in block.element.fields if self._declare(one, variable)]
        fixed = {
            one: self._written_offset(written.words[0], offset)
            for one in members
            if (written := one.annotations.packoffset)
            if (offset := packed_offset(one)) is not None
        }
        self._add_bytes(binding, pack_cbuffer(variable, self._rows, members, self.order, fixed))

    def _written_offset(self, row: Word, offset: int) -> int | Doubt:
        """Up to shader model 5.0, fxc accepts `C2` for `c2`, but puts the member elsewhere."""
        if self._options.has_ranges or not row.letters.isupper():
            return offset
        detail = "fxc does not take for a row unless its letter is in lower case"
        return Doubt(DoubtKind.NOT_EVALUATED, row.text, row.span, detail)

    def _add_bytes(self, binding: Binding, body: TypeLayout) -> None:
        self.add_buffer(binding, body, self._rows)
        verdict = Verdict.REFUSES if binding.role is Role.DECLARED else Verdict.SILENT
        self.layout.facts += [
            facts.MemberOverlap(first, second, verdict)
            for first, second in overlapping_members(body.members)
        ]

    def _made_up(self, binding: Binding, members: Sequence[Variable]) -> Iterator[Claim]:
        """`$Globals` or `$Params`, if it has bytes. In these, `register(cN)` names a row."""
        fixed: dict[Variable, int | Doubt] = {}
        front = 0
        for member in members if binding.role is Role.GLOBALS else ():
            slots = registers_for(member, self._profile).slots
            if row := next((slot for slot in slots if slot.letter == "c"), None):
                fixed[member] = self._written_offset(row.word, ROW * row.number)
            elif slots and holds_resources(member.type):  # Such a struct moves to the front.
                fixed[member] = front
                front += round_up(self._rows.measure(member.type, self.order).size, ROW)
        body = self._rows.buffer(members, self.order, fixed)
        if any(member.size or member.doubt for member in body.members):
            self._add_bytes(binding, body)
            yield Claim(binding, Rank.PLAIN)

    def _parameters(self, entry: EntryPoint) -> list[Claim]:
        """Its `uniform` parameters: resources follow the globals, and data goes into `$Params`."""
        owner, data = entry_point(entry), []
        for parameter in filter(is_uniform, entry.parameters):
            claims, buffers = len(self._claims), len(self.layout.buffers)
            data += [parameter] if self._declare(parameter, parameter) else []
            for claim in self._claims[claims:]:
                for binding in (claim.binding, *claim.parts):
                    binding.entry, self.usage.parameters[binding] = owner, [parameter]
            for buffer in self.layout.buffers[buffers:]:
                buffer.entry = owner
        if not data:
            return []
        params = Binding("$Params", Kind.B, 0, None, 1, None, None, None, FIRST_FREE)
        params.role, params.entry, self.usage.parameters[params] = Role.PARAMS, owner, data
        return list(self._made_up(params, data))

    def _add_signatures(self, entry: EntryPoint) -> None:
        rules = signatures.Rules(
            self.order, sixteen_bit=False, direct3d_9="-Gec" in self._options.flags, dxbc=True
        )
        varying = [one for one in entry.parameters if not is_uniform(one)]
        self.add_varyings(signatures.lay_out(self.program, entry, varying, rules))

    @cached_property
    def _effect(self) -> Effect:
        return effect_of(self.program.caches, self.program.expansions)

    @property
    def _is_effect(self) -> bool:
        return self._options.is_effect or bool(self._effect.passes)

    @cached_property
    def _profile(self) -> Profile:
        """In an effect, that of the shader which is shown."""
        if not self._options.is_effect:
            return self._options.profile
        names = [entry.name for entry in self.program.entry_points]
        found = [one.profile for one in self._effect.shaders if [one.function] == names]
        name = max(found, default="")  # Techniques for older hardware may compile it too.
        return Profile(name, name[:2], name[3:6]) if name else self._options.profile

    def _doubt_effect(self) -> None:
        """Each shader of an effect has registers of its own, and is compiled with its arguments."""
        layout, entries = self.layout, self.program.entry_points
        uniforms = [one for entry in entries for one in entry.parameters if is_uniform(one)]
        if self._profile.model < "4":
            unknown = self.doubt(Doubt(DoubtKind.NOT_MODELLED, self._profile.name))
            for binding in layout.bindings:
                binding.doubt = unknown
            for varying in layout.varyings:
                varying.doubt = unknown
            for buffer in layout.buffers:
                buffer.type = doubted(buffer.type, unknown)
        elif len(entries) > 1 or uniforms:
            doubt = Doubt(DoubtKind.EFFECT_SHADER)
            if len(entries) == 1:
                doubt = Doubt(DoubtKind.PASS_ARGUMENTS, uniforms[0].name, uniforms[0].span)
            self.doubt(doubt)
            for binding in layout.bindings:
                if binding.reason.automatic:
                    binding.doubt, binding.dropped = binding.doubt or doubt, False

    def _note_validation(self) -> None:
        options, found = self._options, self.layout.facts
        is_signature = options.profile.kind == ROOT_SIGNATURE
        found.append(facts.Validated())
        found.append(
            facts.CompilesRootSignatures(
                options.root_signature_minor,
                options.root_signature,
                is_signature,
                checks_coverage=not is_signature,
            )
        )

    def _note_limits(self) -> None:
        """Notes what fxc refuses beyond the API's limits, which hold for resources that are used.

        Shader model 4 has one `u` register, and a `b` register must exist even if it is not used.
        """
        counts = {Kind.U: 1} if self._profile.model.startswith("4") else {}
        if limit := api_of(self.layout.invocation).slots.get(Kind.B):
            counts[Kind.B] = limit.most
        for binding in self.layout.bindings:
            index, own = binding.index or 0, binding.declaration
            if index < counts.get(binding.kind, index + 1) or not own or not binding.is_placed:
                continue
            is_used = self.usage.of(binding) is Status.USED
            if is_used if binding.kind is Kind.U else not is_used:
                place, most = binding.reason.annotation or own.span, counts[binding.kind] - 1
                what = f"`{binding.kind}` register"
                self.layout.facts.append(facts.PastCompilerLimit(own, place, what, index, most))
