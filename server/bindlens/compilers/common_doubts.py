"""The doubts that arise alike under every compiler, once its allocator has finished."""

from dataclasses import replace

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Affects, Invocation, Language
from bindlens.layout.facts import Malformed, UnknownClass
from bindlens.layout.model import Layout, Why
from bindlens.layout.packing import doubted
from bindlens.program.model import Program
from bindlens.source.branches import defined_in


def add_common_doubts(layout: Layout, program: Program) -> None:
    _doubt_options(layout)
    _doubt_what_was_not_read(layout)
    _doubt_registers_with_macros(layout, program)
    _doubt_unknown_counts(layout)


def _doubt_options(layout: Layout) -> None:
    """An option that is not known, or not modelled, puts in doubt whatever it could change."""
    invocation = layout.invocation
    for flag in invocation.unknown_flags:  # a mistake, or an option of a later version
        layout.doubts.append(Doubt(DoubtKind.UNKNOWN_FLAG, flag, detail=invocation.compiler.value))
    for text, affects in dict.fromkeys(invocation.unmodelled):
        doubt = Doubt(DoubtKind.NOT_MODELLED, text)
        layout.doubts.append(doubt)
        for binding in layout.bindings:
            written = binding.reason.why is Why.EXPLICIT
            if (Affects.WRITTEN_SLOTS if written else Affects.AUTOMATIC_SLOTS) in affects:
                binding.doubt = binding.doubt or doubt
        if Affects.LOCATIONS in affects:
            for varying in layout.varyings:
                varying.doubt = varying.doubt or doubt
        if Affects.OFFSETS in affects:
            layout.buffers = [
                replace(buffer, type=doubted(buffer.type, doubt)) for buffer in layout.buffers
            ]


def _doubt_what_was_not_read(layout: Layout) -> None:
    """Such text may declare anything, and so move any slot or register that is automatic.

    It may move a location too where inputs and outputs are globals, as they are in GLSL.
    """
    doubts = [trouble.doubt for trouble in layout.troubles]
    if doubts:
        layout.doubts[:0] = doubts
        for binding in layout.bindings:
            if binding.doubt is None and binding.reason.automatic:
                binding.doubt = doubts[0]
        are_globals = layout.language is Language.GLSL
        for varying in layout.varyings:
            if varying.reason.automatic and (varying.element or are_globals):
                varying.doubt = varying.doubt or doubts[0]


def _doubt_registers_with_macros(layout: Layout, program: Program) -> None:
    """With its macro defined, `register(SLOT)` may claim any slot, and so move automatic ones."""
    doubts = {
        fact.declaration: Doubt(DoubtKind.UNDEFINED, name, fact.word.span)
        for fact in layout.facts
        if isinstance(fact, Malformed | UnknownClass)
        if fact.word and (name := fact.word.possible_macro)
        # In `tSLOT`, a macro that is defined was pasted unexpanded. No define can change that.
        if not _is_defined(name[1:], layout.invocation, program)
    }
    if doubts:
        layout.doubts += doubts.values()
        first = next(iter(doubts.values()))
        for binding in layout.bindings:
            own = (doubts[one] for one in (binding.declaration, binding.root) if one in doubts)
            binding.doubt = binding.doubt or next(own, first if binding.reason.automatic else None)


def _is_defined(macro: str, invocation: Invocation, program: Program) -> bool:
    is_given = dict(invocation.defines).get(macro) is not None
    return is_given or any(macro in defined_in(text) for text in program.texts.values())


def _doubt_unknown_counts(layout: Layout) -> None:
    """An array takes one Vulkan binding whatever its length, but the host must know the length."""
    counts = (binding.descriptors for binding in layout.bindings)
    if unknown := [count for count in counts if type(count) is Doubt]:
        layout.doubts = list(dict.fromkeys((*layout.doubts, *unknown)))
