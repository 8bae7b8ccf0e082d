"""The compilers, behind one door. Each package has the functions of `_Package`."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from bindlens.analysis import Analysis
from bindlens.compilers.options import Given
from bindlens.compilers.unmodelled import doubt_options
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import CommandError, Compiler, Invocation, Language
from bindlens.layout.facts import Malformed, UnknownClass
from bindlens.layout.model import Layout
from bindlens.program.digest import Digest
from bindlens.program.front_end import FrontEnd
from bindlens.program.model import Program, Request
from bindlens.source.branches import defined_in


class _Package(Protocol):
    def scan(self, arguments: Sequence[str]) -> list[Given]:
        """The inputs, and the options that affect layout. Raises CommandError."""

    def parse(self, arguments: Sequence[str], directory: str) -> Invocation:
        """Read a command line, the program's name first. Raises CommandError."""

    def known_flags(self, invocation: Invocation) -> list[str]: ...

    def request(self, invocation: Invocation) -> Request: ...

    def allocate(self, invocation: Invocation, program: Program) -> Analysis: ...


_PROGRAMS = {
    "slangc": Compiler.SLANGC,
    "dxc": Compiler.DXC,
    "fxc": Compiler.FXC,
    "glslang": Compiler.GLSLANG,
    "glslangvalidator": Compiler.GLSLANG,
    "glslc": Compiler.GLSLANG,
    "tint": Compiler.TINT,
}


def compiler_named(program: str) -> Compiler | None:
    """The compiler behind a program name or path, such as `C:\\SDK\\dxc.exe`."""
    return _PROGRAMS.get(re.split(r"[\\/]", program)[-1].lower().removesuffix(".exe"))


def parse_command(arguments: Sequence[str], directory: str) -> Invocation:
    """Read a command line. It is never run."""
    if not arguments:
        raise CommandError("the command line is empty")
    if any("\0" in word for word in (*arguments, directory)):
        raise CommandError("the command line holds a NUL character")
    if (compiler := compiler_named(arguments[0])) is None:
        raise CommandError(f"`{arguments[0]}` is not slangc, dxc, fxc, glslang, glslc or tint")
    return _package(compiler).parse(arguments, directory)


def scan_command(compiler: Compiler, arguments: Sequence[str]) -> list[Given]:
    """Group a command line's words into inputs and options, without judging their values."""
    return _package(compiler).scan(arguments)


def known_flags(invocation: Invocation) -> list[str]:
    """Every option of the program that this command line runs, to match a mistyped one against."""
    return _package(invocation.compiler).known_flags(invocation)


def analyse(invocation: Invocation, front_end: FrontEnd) -> Analysis:
    package = _package(invocation.compiler)
    program = front_end.build(package.request(invocation))
    analysis = package.allocate(invocation, program)
    doubt_options(analysis.layout)
    _doubt_what_was_not_read(analysis.layout)
    _doubt_registers_with_macros(analysis.layout, program)
    _doubt_unknown_counts(analysis.layout)
    return analysis


def digest(invocation: Invocation, front_end: FrontEnd) -> Digest:
    return front_end.digest(_package(invocation.compiler).request(invocation))


def _package(compiler: Compiler) -> _Package:
    """Imported when first needed: most runs use one compiler."""
    return cast(_Package, import_module(f"{__name__}.{compiler}"))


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
