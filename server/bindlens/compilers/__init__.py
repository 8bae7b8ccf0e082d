"""The compilers, behind one door. Each package has the functions of `_Package`."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from bindlens.analysis import Analysis
from bindlens.compilers.common_doubts import add_common_doubts
from bindlens.compilers.options import Given
from bindlens.invocation import CommandError, Compiler, Invocation
from bindlens.program.digest import Digest
from bindlens.program.front_end import FrontEnd
from bindlens.program.model import Program, Request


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
    add_common_doubts(analysis.layout, program)
    return analysis


def digest(invocation: Invocation, front_end: FrontEnd, like: Digest | None) -> Digest:
    return front_end.digest(_package(invocation.compiler).request(invocation), like)


def _package(compiler: Compiler) -> _Package:
    """Imported when first needed: most runs use one compiler."""
    return cast(_Package, import_module(f"{__name__}.{compiler}"))
