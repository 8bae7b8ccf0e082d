"""The limit on the members of a whole program, which keeps a small text from being a huge layout.

Fifteen structs that each hold the one before twice have 100,000 members between them. Every
variable and every parameter of such a type multiplies that again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bindlens import limits
from bindlens.findings import Span
from bindlens.invocation import Language
from bindlens.program.model import EntryPoint, Module, Names, Nested
from bindlens.program.types import Struct, Variable, flattened_size, innermost

CAUSE = f"more than {limits.FLATTENED_MEMBERS:,} members in all, with nested structs written out"


def members_of(variables: Sequence[Variable], language: Language) -> int:
    total = 0
    for variable in variables:
        members, _, resources = flattened_size(variable.type)
        # In HLSL, the resources in a struct are bound one by one, also where they are arrays.
        splits = language is Language.HLSL and members and not _is_resource(variable)
        total += max(members, resources) if splits else members
    return total


def _is_resource(variable: Variable) -> bool:
    """Whether it is a resource or a buffer that holds no others, or an array of those."""
    element = innermost(variable.type)
    return not isinstance(element, Struct) and flattened_size(element).resources == 1


class MemberBudget:
    """Admits variables and entry points while their members fit."""

    def __init__(self, language: Language, names: Names) -> None:
        self._language = language
        self._names = names
        self._left = limits.FLATTENED_MEMBERS
        self.first_refused: Span | None = None

    def module(self, module: Module) -> Module:
        """The module without the variables that do not fit."""
        if module.members <= self._left:
            self._left -= module.members
            return module
        variables = [one for one in module.variables if self._admits([one], one.span)]
        tree = list(_pruned(module.tree, set(variables)))
        return replace(
            module, variables=variables, tree=tree, members=members_of(variables, self._language)
        )

    def admits(self, entry: EntryPoint) -> bool:
        variables = [*entry.parameters, entry.result]
        patch = entry.annotations.attribute("patchconstantfunc")
        for name in patch.arguments if patch else ():
            for function in self._names.functions(str(name.value)):
                variables += *function.signature().parameters, function.signature().result
        return self._admits(variables, entry.function.span)

    def _admits(self, variables: Sequence[Variable], span: Span) -> bool:
        if (members := members_of(variables, self._language)) > self._left:
            self.first_refused = self.first_refused or span
            return False
        self._left -= members
        return True


def _pruned(tree: Nested, kept: set[Variable]) -> Iterator[Variable | Nested]:
    for child in tree:
        if not isinstance(child, Variable):
            yield list(_pruned(child, kept))
        elif child in kept:
            yield child
