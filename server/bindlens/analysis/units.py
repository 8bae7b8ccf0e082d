"""The translation units of a program: which globals are whose, and which namesakes differ."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import zip_longest
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.findings import Span
from bindlens.invocation import Language
from bindlens.layout.apis import DIALECTS
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.reflect import declared
from bindlens.program.types import (
    Array,
    Block,
    Struct,
    Variable,
    all_fields,
    innermost,
    spell,
    struct_of,
)


class Mismatch(Enum):
    TYPE = auto()  # `names` are the declaration, its type here and its type there
    ONLY_HERE = auto()  # the field
    ONLY_THERE = auto()  # the field
    ORDER = auto()  # the field here and the field there
    SLOT = auto()


class Difference(NamedTuple):
    there: Span  # in the earlier unit
    here: Span
    kind: Mismatch
    names: tuple[str, ...] = ()


def differences(analysis: Analysis) -> Iterator[tuple[Declaration, Difference]]:
    """Each later declaration that differs from the first of its name, with the first difference."""
    units = [module for module in analysis.program.modules if not module.imported]
    firsts: dict[tuple[tuple[str, ...], str], Variable] = {}
    alike: set[tuple[Struct, Struct]] = set()
    for unit in units if len(units) > 1 else ():
        for key, variable in _by_name(unit.variables, analysis.layout.language).items():
            first = firsts.setdefault(key, variable)
            if first is not variable and (
                difference := _in_type(first, variable, alike) or _in_binding(first, variable)
            ):
                yield declared(variable), difference


def foreign_to(analysis: Analysis, entry: EntryPoint) -> set[Declaration]:
    """The globals of the other files on the command line, which this entry point cannot see."""
    units = [module for module in analysis.program.modules if not module.imported]
    home = analysis.locate(entry.span).path if entry.span and len(units) > 1 else None
    if all(unit.path != home for unit in units):
        return set()
    return {declared(one) for unit in units if unit.path != home for one in unit.variables}


def has_fixed_count(analysis: Analysis, declaration: Declaration) -> bool:
    """False for an array whose length comes from its subscripts or a specialisation constant."""
    variable = analysis.usage.variable(declaration)
    array = variable.type if variable else None
    return not (isinstance(array, Array) and (array.length is None or array.specialized))


def _by_name(
    variables: Iterable[Variable], language: Language
) -> dict[tuple[tuple[str, ...], str], Variable]:
    """GLSL's stages share only uniforms and buffers, and know a block by its own name."""
    if not DIALECTS[language].has_qualifiers:
        return {(one.namespace, one.name): one for one in variables if one.name}
    shared = (one for one in variables if one.name and one.modifiers & {"uniform", "buffer"})
    return {((), _linked_name(one)): one for one in shared}


def _linked_name(variable: Variable) -> str:
    struct = struct_of(variable.type) if isinstance(innermost(variable.type), Block) else None
    return struct.name if struct else variable.name


def _in_type(
    first: Variable, second: Variable, alike: set[tuple[Struct, Struct]]
) -> Difference | None:
    there, here = spell(first.type), spell(second.type)
    if there != here and "?" not in there + here:
        return Difference(first.span, second.span, Mismatch.TYPE, (second.name, here, there))
    one, other = struct_of(first.type), struct_of(second.type)
    if one is None or other is None or (one, other) in alike:
        return None
    for theirs, ours in zip_longest(all_fields(one), all_fields(other)):
        if theirs is None:
            return Difference(one.span, ours.span, Mismatch.ONLY_HERE, (ours.name,))
        if ours is None:
            return Difference(theirs.span, other.span, Mismatch.ONLY_THERE, (theirs.name,))
        if theirs.name != ours.name:
            return Difference(theirs.span, ours.span, Mismatch.ORDER, (ours.name, theirs.name))
        if difference := _in_type(theirs, ours, alike):
            return difference
    alike.add((one, other))
    return None


def _in_binding(first: Variable, second: Variable) -> Difference | None:
    there, here = _written(first), _written(second)
    for syntax in (syntax for syntax in here if syntax in there):
        if there[syntax][0] != here[syntax][0]:
            return Difference(there[syntax][1], here[syntax][1], Mismatch.SLOT)
    return None


def _written(variable: Variable) -> dict[str, tuple[object, Span]]:
    """The slot that each kind of annotation asks for."""
    written: dict[str, tuple[object, Span]] = {}
    for register in variable.annotations.registers:
        if register.words:
            numbers = {word.letters: word.number for word in register.words}
            written[register.words[0].letters] = {"space": 0} | numbers, register.span
    if attribute := variable.annotations.attribute("vk::binding"):
        index, space = attribute.number(0), attribute.number(1, default=0)
        if isinstance(index, int) and isinstance(space, int):
            written[attribute.name] = (index, space), attribute.span
    return written
