"""Flags in a written command line that are probably not what their writer meant."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from bindlens import compilers
from bindlens.findings import Severity
from bindlens.invocation import CommandError, Compiler
from bindlens.workspace.configuration.mistakes import suggestion
from bindlens.workspace.configuration.project import with_file
from bindlens.workspace.configuration.templates import variants


class Slip(NamedTuple):
    flag: str
    message: str
    severity: Severity


def slips_in(arguments: Sequence[str], folder: str) -> Iterator[Slip]:
    """Of all variants of a command line without its file. Raises CommandError if one is bad."""
    # A response file is read with each shader, and may hold what the other words need.
    written = [word for word in arguments if not word.startswith("@")]
    is_whole = len(written) == len(arguments)
    runs = []
    for _, words in variants(written):
        with nullcontext() if is_whole else suppress(CommandError):
            runs.append(compilers.parse_command(with_file(words, "shader.frag"), folder))
    unknown = {flag: run for run in runs for flag in run.unknown_flags}
    for flag, run in unknown.items():
        dashed = f"-{flag[1:]}".partition("=")[0]
        hint = suggestion(dashed, compilers.known_flags(run))
        yield Slip(flag, f"{run.arguments[0]} has no flag `{flag}`{hint}", Severity.WARNING)
    if is_whole and all(run.idle_flags for run in runs):
        flag = runs[0].idle_flags[0].partition(" ")[0]
        spirv = "-spirv" if runs[0].compiler is Compiler.DXC else "-target spirv"
        yield Slip(flag, f"`{flag}` places nothing without `{spirv}`", Severity.INFO)
