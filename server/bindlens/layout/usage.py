"""Usage in terms of bindings. Nothing is computed until it is asked for."""

from bindlens.layout.model import Binding, Use
from bindlens.program.model import EntryPoint, Program


class ProgramUsage:
    def __init__(self, program: Program) -> None:
        self._program = program

    def of(self, binding: Binding, entry: EntryPoint | None = None) -> Use:
        """Whether the optimised code of this entry point, or of any, still reads the binding."""
        return Use.MAYBE

    def mentions(self, binding: Binding, entry: EntryPoint | None = None) -> Use:
        """Whether a function that the entry point calls names it, even to no effect."""
        return Use.MAYBE
