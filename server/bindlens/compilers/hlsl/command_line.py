"""What the command lines of dxc and fxc have in common."""

from collections.abc import Iterable, Mapping, Sequence, Set

from bindlens.compilers.options import INPUT, Given
from bindlens.invocation import CommandError, Compiler
from bindlens.program.types import Order


def check_command(
    compiler: Compiler, given: Mapping[str, Sequence[Given]], read_binaries: Iterable[str]
) -> None:
    """Raises CommandError unless the options, by their names, make one compilation of source."""
    if not given.get(INPUT):
        raise CommandError(f"the {compiler} command line names no file")
    if flag := next(filter(given.get, read_binaries), None):
        raise CommandError(f"`{flag}` reads compiled shaders: give the command that compiles one")
    if given.get("-Zpr") and given.get("-Zpc"):
        raise CommandError("`-Zpr` and `-Zpc` contradict each other")


def matrix_order(flags: Set[str]) -> Order:
    return Order.ROW_MAJOR if "-Zpr" in flags else Order.COLUMN_MAJOR
