"""Placing parameters: written bindings, then `$Globals`, then the rest by first fit."""

from collections.abc import Iterable, Iterator

from bindlens.analysis import Analysis
from bindlens.analysis.usage import Usage
from bindlens.compilers import signatures
from bindlens.compilers.slangc import clashes, core_module, varyings
from bindlens.compilers.slangc.entry_points import Scope, directions, scope_of
from bindlens.compilers.slangc.explicit import Explicit
from bindlens.compilers.slangc.footprint import Footprint, NonSlot, doubt_of_data
from bindlens.compilers.slangc.footprints import footprints_for
from bindlens.compilers.slangc.heaps import built_in_heaps, heap_bindings
from bindlens.compilers.slangc.nvapi import reserve_nvapi_slot
from bindlens.compilers.slangc.options import options_of
from bindlens.compilers.slangc.parameters import Globals, Place
from bindlens.compilers.slangc.patch_constants import add_patch_constants
from bindlens.compilers.slangc.recorder import Recorder
from bindlens.compilers.slangc.rules import rules_for
from bindlens.compilers.slangc.slots import SlotAllocator
from bindlens.compilers.slangc.uniforms import place_uniforms
from bindlens.compilers.slangc.warnings import Warnings
from bindlens.invocation import Invocation, Stage, Target
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration
from bindlens.layout.facts import UnderRenderTarget
from bindlens.layout.model import Direction, Kind, Reason, Why
from bindlens.layout.reflect import empty_layout
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.model import Program
from bindlens.program.usage import CodeSearch

# What a parameter may consume without taking space 0 from the blocks.
_SPACELESS = {NonSlot.SPACES, Kind.PUSH_CONSTANT}
_SPACELESS_IN_GLOBAL = frozenset({*_SPACELESS, NonSlot.DATA, Kind.CONSTANT_ID})
_SPACELESS_IN_ENTRY = frozenset(
    {*_SPACELESS, NonSlot.DATA, NonSlot.EXISTENTIAL, Kind.INPUT_ATTACHMENT}
)


def allocate(invocation: Invocation, program: Program) -> Analysis:
    return _Allocator(invocation, program).run()


class _Allocator:
    def __init__(self, invocation: Invocation, program: Program) -> None:
        self._rules = rules = rules_for(program.caches, invocation)
        self._layout = empty_layout(invocation, program)
        self._program = program
        self._facts = facts = self._layout.facts
        self._slots = SlotAllocator()
        self._warnings = Warnings(rules.options, program)
        self._explicit = Explicit(rules, self._slots, facts)
        self._recorder = Recorder(self._layout, rules)
        footprints = footprints_for(program.caches, rules)
        self._globals = Globals(program, options_of(invocation), footprints, facts)
        self._scopes = [
            scope_of(e, footprints, self._warnings, facts) for e in program.entry_points
        ]

    def run(self) -> Analysis:
        parameters = self._globals.parameters
        self._add_varyings()
        render_targets = self._reserve_render_targets()
        for parameter in parameters:
            if parameter.variable.annotations is not UNANNOTATED:
                self._explicit.read_global(parameter)
        for scope in self._scopes:
            self._read_entry(scope)
        if self._rules.platform.has_nvapi:
            reserve_nvapi_slot(self._layout.invocation, self._program, self._slots)
        footprints = {parameter.footprint: None for parameter in parameters}
        self._open_default_space(footprints)
        self._place_loose_globals(footprints)
        self._place_globals()
        for scope in self._scopes:
            place_uniforms(scope, self._rules, self._slots, self._recorder)
        self._add_heaps(footprints)
        self._notice(render_targets)
        self._layout.buffers += self._rules.pointees(self._program)
        self._recorder.finish()
        return Analysis(self._layout, self._program, Usage(self._program), self._rules.pack)

    def _add_varyings(self) -> None:
        """On Direct3D, a stage has the signatures of the HLSL that slangc emits for it.

        GLSL's built-in, `in` and `out` variables become parameters there, which is not modelled.
        """
        layout, options, globals_ = self._layout, self._rules.options, self._globals.varyings
        has_signatures = APIS[layout.invocation.target].has_registers and not (
            globals_ or CodeSearch(self._program).holds("gl_")
        )
        stages = signatures.STAGES if has_signatures else frozenset()
        others = [scope for scope in self._scopes if scope.entry.stage not in stages]
        layout.varyings = varyings.lay_out(globals_, others, self._rules, self._facts)
        add_patch_constants(layout, self._program, self._rules)
        rules = signatures.Rules(options.order, options.sixteen_bit, lower=core_module.as_varying)
        rules = rules._replace(dxbc=layout.invocation.target is Target.D3D11)
        for scope in self._scopes:
            if scope.entry.stage in stages:
                layout.varyings += signatures.lay_out(
                    self._program, scope.entry, scope.varyings, rules
                )

    def _reserve_render_targets(self) -> dict[int, Declaration]:
        """On Direct3D 11, `SV_TargetN` keeps automatic resources off `uN`."""
        targets: dict[int, Declaration] = {}
        for varying in self._layout.varyings if self._rules.platform.render_targets_take_u else ():
            name, _, index = (varying.semantic or "").partition("SV_TARGET")
            is_output = (
                varying.direction is Direction.OUTPUT and varying.entry.stage is Stage.FRAGMENT
            )
            if is_output and not name and index.isdigit():
                for slot in range(int(index), int(index) + min(varying.count, _RENDER_TARGETS)):
                    self._slots.reserve(Kind.U, 0, slot, varying.name)
                    targets[slot] = varying.declaration
        return targets

    def _read_entry(self, scope: Scope) -> None:
        if self._rules.platform.descriptor_sets:
            for parameter in scope.uniforms:
                self._explicit.read_attachment(parameter)
                scope.is_bound_by_hand |= self._explicit.read_binding(parameter)

    def _open_default_space(self, footprints: Iterable[Footprint]) -> None:
        """Space 0 is left to the blocks unless something automatic needs a slot in it."""
        slots, pinned = self._slots, self._rules.options.globals_at
        if pinned:
            slots.take_space(pinned.space)
        if any(self._uses_of_default_space(footprints)):
            slots.take_space(0)
        elif not slots.holds(NonSlot.SPACES, 0, 0):
            for footprint in (*footprints, *(scope.total for scope in self._scopes)):
                if doubt := footprint.doubts.get(NonSlot.DATA):
                    slots.doubt(NonSlot.SPACES, doubt)

    def _uses_of_default_space(self, footprints: Iterable[Footprint]) -> Iterator[bool]:
        yield bool(self._globals.varyings)
        for parameter in self._globals.parameters:
            yield bool(
                parameter.footprint.counts.keys() - _SPACELESS_IN_GLOBAL - parameter.places.keys()
            )
        if not self._rules.options.globals_at:
            yield any(NonSlot.DATA in footprint.counts for footprint in footprints)
        for scope in self._scopes:
            for parameter in scope.uniforms:
                yield bool(
                    parameter.footprint.counts.keys()
                    - _SPACELESS_IN_ENTRY
                    - parameter.places.keys()
                )
            if NonSlot.DATA in scope.total.counts and not self._rules.platform.pushes_entry_data:
                yield not any(Kind.BINDING in parameter.places for parameter in scope.uniforms)
            if scope.entry.stage is Stage.CALLABLE:  # its payload counts, unlike any other
                yield any(Direction.OUTPUT in directions(variable) for variable in scope.varyings)

    def _place_loose_globals(self, footprints: Iterable[Footprint]) -> None:
        kind, pinned = self._rules.buffer_kind, self._rules.options.globals_at
        if pinned:
            self._slots.reserve(kind, pinned.space, pinned.binding, "$Globals")
        with_data = dict.fromkeys(footprint for footprint in footprints if footprint.may_have_data)
        if not with_data:
            return
        doubt = doubt_of_data(with_data)
        if pinned:
            place = Place(pinned.space, pinned.binding, Reason(Why.FLAG, flag=pinned.flag), doubt)
        elif doubt:
            # Perhaps there is no such buffer, and no lower bound counts on it.
            self._slots.doubt(kind, doubt)
            return
        else:
            place = self._slots.first_fit(kind, 1, "$Globals")
        variables = [p.variable for p in self._globals.parameters if p.footprint in with_data]
        self._recorder.add_loose(kind, place, variables)

    def _place_globals(self) -> None:
        next_free, recorder = self._slots.next_free, self._recorder
        for parameter in self._globals.parameters:
            variable, footprint = parameter.variable, parameter.footprint
            leaf = None if parameter.places or variable.namespace else footprint.only
            if leaf and (free := next_free(leaf.kind)):
                recorder.add_at_next_free(variable, leaf, footprint.buffers, free)
            else:
                self._slots.complete(variable.name, footprint, parameter.places)
                recorder.add(parameter)

    def _add_heaps(self, footprints: Iterable[Footprint]) -> None:
        uniforms = (parameter.footprint for scope in self._scopes for parameter in scope.uniforms)
        handles = {traits for footprint in (*footprints, *uniforms) for traits in footprint.handles}
        self._layout.bindings += heap_bindings(self._program, handles, self._rules, self._slots)
        self._layout.facts += built_in_heaps(self._program, handles, self._rules)

    def _notice(self, render_targets: dict[int, Declaration]) -> None:
        bindings, recorder = self._layout.bindings, self._recorder
        if self._slots.claims or self._rules.shifted or recorder.has_unbounded:
            refused = recorder.shifted_onto(self._slots)
            self._facts += clashes.clashes(bindings, self._slots, self._warnings, refused)
        if recorder.unplaced:
            self._facts += clashes.no_room(bindings, recorder.unplaced)
        self._facts += clashes.repeats(recorder.unnumbered)
        self._facts += recorder.unshifted(self._explicit.unshifted)
        for binding in bindings if render_targets else ():
            if binding.kind is Kind.U and binding.space == 0 and binding.index is not None:
                end = binding.index + (binding.count or _RENDER_TARGETS)
                under = (v for slot, v in render_targets.items() if binding.index <= slot < end)
                if target := next(under, None):
                    self._facts.append(UnderRenderTarget(binding, target))


_RENDER_TARGETS = 8
