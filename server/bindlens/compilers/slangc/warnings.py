"""Whether slangc would give a warning, after its flags, `#pragma warning` and `[allow]`."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from bindlens.compilers.slangc.options import Options
from bindlens.expressions.tokens import split
from bindlens.findings import Location, Span
from bindlens.layout.facts import Verdict
from bindlens.program.model import Program
from bindlens.program.types import Variable
from bindlens.source.expansion import Directive


class Diagnostic(NamedTuple):
    number: str
    names: tuple[str, ...]  # in lower case, without hyphens


OVERLAP = Diagnostic("39001", ("parameterbindingsoverlap", "overlappingbindings"))
IGNORED_ON_PARAMETER = Diagnostic("38010", ("unhandledmodonentrypointparameter",))
TREATED_AS_UNIFORM = Diagnostic("38040", ("nonuniformentrypointparametertreatedasuniform",))


class Warnings:
    def __init__(self, options: Options, program: Program) -> None:
        self._options = options
        self._program = program

    def verdict(self, warning: Diagnostic, span: Span) -> Verdict:
        if self._pragmas and (verdict := self._by_pragma(warning, self._program.locate(span))):
            return verdict
        if any(_names(warning, name) for name in self._options.disabled):
            return Verdict.SUPPRESSED
        if any(name == "all" or _names(warning, name) for name in self._options.fatal):
            return Verdict.REFUSES
        return Verdict.WARNS

    @cached_property
    def _pragmas(self) -> list[Directive]:
        directives = (d for module in self._program.modules for d in module.directives)
        return [d for d in directives if d.name == "pragma" and _is_warning(d.text)]

    def _by_pragma(self, warning: Diagnostic, location: Location) -> Verdict | None:
        state: Verdict | None = None
        saved: list[Verdict | None] = []
        for pragma in self._pragmas:
            if not self._precedes(pragma.location, location):
                continue
            for action, numbers in _clauses(pragma.text):
                if action == "push":
                    saved.append(state)
                elif action == "pop" and saved:
                    state = saved.pop()
                elif warning.number in numbers and action != "suppress":
                    state = _ACTIONS.get(action)
                elif warning.number in numbers and self._is_next_line(pragma.location, location):
                    return Verdict.SUPPRESSED
        return state

    def _precedes(self, first: Location, second: Location) -> bool:
        """Places in different files are ordered by the lines that include those files."""
        if first.path != second.path:
            reached_by = self._program.reached_by
            first, second = reached_by.get(first.path, first), reached_by.get(second.path, second)
        return first.path == second.path and first.start <= second.start

    def _is_next_line(self, pragma: Location, location: Location) -> bool:
        text = self._program.texts[pragma.path]
        line = text.position(pragma.start)[0]
        return pragma.path == location.path and text.position(location.start)[0] == line + 1


def allows(variable: Variable, warning: Diagnostic) -> bool:
    return any(
        attribute.name == "allow" and _names(warning, str(argument.value))
        for attribute in variable.annotations.attributes
        for argument in attribute.arguments
    )


def _names(warning: Diagnostic, name: str) -> bool:
    return name == warning.number or name.replace("-", "").lower() in warning.names


def _is_warning(pragma: str) -> bool:
    return ("warning", "(") in pairwise(split(pragma)[0])


def _clauses(text: str) -> Iterator[tuple[str, list[str]]]:
    """`warning(disable : 1 2; error : 3)` as actions and their numbers."""
    for clause in text.partition("(")[2].partition(")")[0].split(";"):
        action, _, numbers = clause.partition(":")
        yield action.strip(), numbers.split()


_ACTIONS = {"disable": Verdict.SUPPRESSED, "error": Verdict.REFUSES, "once": Verdict.WARNS}
