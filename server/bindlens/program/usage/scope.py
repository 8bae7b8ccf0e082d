"""What the names in a function body refer to."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeVar

from bindlens.caches import Caches, cached_on_owner
from bindlens.expressions.tree import Expression, Name
from bindlens.invocation import Language
from bindlens.program.model import Function, Program, Static
from bindlens.program.types import Block, Open, Struct, Type, Unknown, Variable
from bindlens.program.usage import wgsl
from bindlens.program.usage.body import Body, parse_body

_T = TypeVar("_T")
_WORD = re.compile(r"[^\W\d]\w*")


class Certainty(IntEnum):
    NO = 0
    MAYBE = 1
    YES = 2


class Global(NamedTuple):
    """A variable that the host supplies, or a member of a `cbuffer` or nameless block."""

    root: Variable
    member: Variable | None

    @property
    def variable(self) -> Variable:
        return self.member or self.root


class Scope:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.names = program.names
        self._parse = wgsl.parse_body if program.language is Language.WGSL else parse_body
        self._types: dict[tuple[Expression | None, tuple[str, ...]], Type | None] = {}

    @cached_property
    def globals(self) -> dict[str, list[Global]]:
        table = defaultdict(list)
        for module in self.program.modules:
            for root in module.variables:
                if root.transparent:
                    for found in _named_members(root):
                        table[found.variable.name].append(found)
                else:
                    table[root.name].append(Global(root, None))
        return dict(table)

    @cached_property
    def function_names(self) -> frozenset[str]:
        return frozenset(self.names.function_names())

    @cached_property
    def static_names(self) -> frozenset[str]:
        return frozenset(self.names.static_names())

    @cached_property
    def implicit_functions(self) -> list[Function]:
        """Operators, constructors, subscripts and subroutines: they run without being named."""
        if any("subroutine" in variable.modifiers for variable in self.program.globals):
            every = (f for name in self.function_names for f in self.names.functions(name))
            return [function for function in every if "subroutine" in function.modifiers]
        return [
            function
            for name in self.function_names
            if name in ("__init", "__subscript") or not name.isidentifier()
            for function in self.names.functions(name)
        ]

    def body(self, code: Function | Static) -> Body | None:
        """A function's body or a static's initialiser. None if it has none that can be read."""
        return _body(code, self._parse, self.program.caches)

    def expression(self, text: str) -> Body | None:
        return self._parse(self.program.caches, text, None)

    def type(self, written: Expression | None, namespace: tuple[str, ...]) -> Type | None:
        key = written, namespace
        if key not in self._types:
            self._types[key] = known(self.names.type(written, namespace)) if written else None
        return self._types[key]

    def variables(self, name: Name, within: tuple[str, ...]) -> Sequence[Global | Static]:
        """More than one if the name is ambiguous. `within` is a namespace, then any struct."""
        found: list[Global | Static] = [*self.globals.get(name.name, ())]
        if name.name in self.static_names:
            is_glsl = self.program.language is Language.GLSL  # which lists them as globals too
            found = [*(() if is_glsl else found), *self.names.statics(name.name)]
        return _visible(found, name, within, _variable_home)

    def functions(
        self, name: Name, arity: int | None, within: tuple[str, ...]
    ) -> Sequence[Function]:
        """The overloads that a call with no receiver may mean, prototypes among them."""
        if name.name not in self.function_names:
            return ()
        overloads = self.names.functions(name.name)
        return _visible(_accepting(overloads, arity), name, within, home_of)

    def methods(self, name: str, arity: int | None) -> Sequence[Function]:
        """The methods of any struct that a call may mean."""
        if name not in self.function_names:
            return ()
        return _accepting([f for f in self.names.functions(name) if f.owner], arity)


def text_of(code: Function | Static) -> str:
    """A function's body or a static's initialiser."""
    return (code.body if isinstance(code, Function) else code.initializer) or ""


def identifiers(text: str) -> frozenset[str]:
    """Finding them takes far less time than parsing the text."""
    return frozenset(map(sys.intern, _WORD.findall(text)))


@cached_on_owner
def words_in(code: Function | Static) -> frozenset[str]:
    return identifiers(text_of(code))


@cached_on_owner
def _body(
    code: Function | Static, parse: Callable[..., Body | None], caches: Caches
) -> Body | None:
    parameters = code.parameter_names if isinstance(code, Function) else None
    return parse(caches, text_of(code), parameters)


def known(type_: Type | None) -> Type | None:
    """None for a template's parameter, and for whatever else was not resolved."""
    return None if isinstance(type_, Unknown | Open) else type_


def members_of(block: Variable) -> tuple[Variable, ...]:
    element = block.type.element if isinstance(block.type, Block) else block.type
    return element.fields if isinstance(element, Struct) else ()


def _named_members(block: Variable) -> Iterator[Global]:
    """A `cbuffer` in another is a buffer of its own."""
    for member in members_of(block):
        yield from _named_members(member) if member.transparent else (Global(block, member),)


def home_of(declared: Function | Static) -> tuple[str, ...]:
    return (*declared.namespace, declared.owner) if declared.owner else declared.namespace


def _variable_home(found: Global | Static) -> tuple[str, ...]:
    if isinstance(found, Global):
        return found.variable.namespace or found.root.namespace
    return home_of(found)


def _accepting(overloads: Sequence[Function], arity: int | None) -> list[Function]:
    """A default argument may stand on the prototype alone."""
    if arity is None:
        return list(overloads)
    optional = max((len(function.defaults) for function in overloads), default=0)
    return [
        function
        for function in overloads
        if 0
        <= len(function.parameter_names) - arity
        <= (optional if any(f.body is None for f in overloads) else len(function.defaults))
    ]


def _visible(
    candidates: Iterable[_T],
    name: Name,
    within: tuple[str, ...],
    home: Callable[[_T], tuple[str, ...]],
) -> list[_T]:
    """Those of the innermost scope that has any; else any that `using` or a base may bring in."""
    homes = [(candidate, home(candidate)) for candidate in candidates]
    qualifiers: tuple[str, ...] = ()
    while isinstance(name.owner, Name):
        name = name.owner
        qualifiers = name.name, *qualifiers
    if qualifiers[:1] == ("",):
        qualifiers, within = qualifiers[1:], ()
    for depth in range(len(within), -1, -1):
        wanted = (*within[:depth], *qualifiers)
        if found := [candidate for candidate, at in homes if at == wanted]:
            return found
    return [candidate for candidate, at in homes if at or not qualifiers]
