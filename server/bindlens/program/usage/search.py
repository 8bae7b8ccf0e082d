"""Questions about all of a program's code, called or not. Later layers never search its text."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from typing import Literal

from bindlens.caches import cached_on_owner
from bindlens.expressions import tree
from bindlens.expressions.parser import Parser, Unparsed
from bindlens.expressions.tokens import is_name, split
from bindlens.findings import Span
from bindlens.program.model import Function, Program, Static
from bindlens.program.resources import ResourceClass, Special
from bindlens.program.types import Resource, Type, Variable, innermost
from bindlens.program.usage.body import HEAPS
from bindlens.program.usage.heaps import HeapRead, reads_in
from bindlens.program.usage.scope import Scope, members_of, words_in
from bindlens.source.text import Text

_WRITING = frozenset({"out", "inout"})


class CodeSearch:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._scope = Scope(program)

    def spells(self, name: str, function: Function) -> bool:
        """Whether this identifier stands in the function's body."""
        return name in words_in(function)

    def uses_parameter(self, function: Function, names: Set[str]) -> bool | None:
        """Whether the body refers to one of these parameters. None if it cannot be read."""
        if names.isdisjoint(words_in(function)):
            return False
        if (body := self._scope.body(function)) is None:
            return None
        slots = {slot for slot, name in enumerate(function.parameter_names) if name in names}
        return any(isinstance(node, tree.Local) and node.slot in slots for node in body.code.walk())

    def holds(self, characters: str) -> bool:
        """Whether any function's body has them, even as part of a word."""
        names = self._program.names
        return self._is_written(characters) and bool(names.functions_containing(characters))

    def names(self, names: Set[str]) -> bool:
        """Whether any function spells one of these names."""
        if any(not names.isdisjoint(words_in(one.function)) for one in self._program.entry_points):
            return True
        return not names.isdisjoint(self._every_word)

    def first_use(self, name: str, followed_by: str | None = None) -> Span | None:
        """The first place where a function has this identifier, perhaps before a given token."""
        for function in self._functions_spelling(name):
            start = _first_uses(function).get((name, followed_by))
            if start is not None and function.body_span:
                return function.body_span.part(start, start + len(name))
        return None

    def first_builtin_use(self, name: str) -> Span | None:
        """Like `first_use`, but quicker for a built-in name that most programs lack."""
        return self.first_use(name) if self._is_written(name) else None

    def with_attribute(self, *names: str) -> list[Function]:
        """The functions that have one of these attributes, on themselves or on a parameter."""
        if not any(self._is_written(name.rpartition("::")[2]) for name in names):
            return []
        functions = self._program.names.all_functions()
        return [each for each in functions if not each.attribute_names.isdisjoint(names)]

    def constant_arguments(self, callee: str, position: int, default: int) -> set[int | None]:
        """The values that calls pass in one position. None stands for any that is not known."""
        values: set[int | None] = set()
        for function in self._functions_spelling(callee) if self._is_written(callee) else ():
            if (body := self._scope.body(function)) is None:
                values.add(None)
            for node in body.code.walk() if body else ():
                match node:
                    case tree.Call(tree.Name(name), given) if name == callee:
                        constant, namespace = self._program.names.constant, function.namespace
                        is_given = position < len(given)
                        values.add(constant(given[position], namespace) if is_given else default)
        return values

    def argument_types(self, callee: str, position: int, caller: Function) -> set[Type | None]:
        """The types that one function passes in one position. None stands for any not known."""
        body = self._scope.body(caller)
        types: set[Type | None] = set()
        for node in body.code.walk() if body else ():
            match node:
                case tree.Call(tree.Name(name), given) if name == callee and position < len(given):
                    types.add(self._type_of(given[position], caller.namespace))
        return types

    def _type_of(self, variable: tree.Expression, namespace: tuple[str, ...]) -> Type | None:
        if isinstance(variable, tree.Local):
            return self._scope.type(variable.type, namespace)
        found = self._scope.variables(variable, namespace) if type(variable) is tree.Name else ()
        return (
            found[0].variable().type if len(found) == 1 and isinstance(found[0], Static) else None
        )

    def writes_global(self, variable: Variable, callers: Set[str]) -> bool:
        """Whether a function with one of these names certainly writes it, or a part of it."""
        names = (
            [one.name for one in members_of(variable)] if variable.transparent else [variable.name]
        )
        return any(
            isinstance(target, tree.Name) and target.name == name
            for name in names
            for function in self._functions_spelling(name)
            if function.name in callers
            for target in self._written_by(function)
        )

    def writes_parameter(self, function: Function, name: str) -> bool:
        slot = function.parameter_names.index(name)
        targets = self._written_by(function)
        return any(isinstance(target, tree.Local) and target.slot == slot for target in targets)

    def _written_by(self, function: Function) -> Iterator[tree.Expression]:
        """The variables that a function assigns to, or passes to an `out` parameter."""
        body = self._scope.body(function)
        for node in body.code.walk() if body else ():
            match node:
                case tree.Assign(_, target):
                    yield _whole(target)
                case tree.Call(tree.Name() as name, given):
                    for callee in self._scope.functions(name, len(given), function.namespace):
                        pairs = zip(callee.signature().parameters, given, strict=False)
                        yield from (_whole(at) for to, at in pairs if to.modifiers & _WRITING)

    def implicit_length(self, name: str) -> int | Literal["unbounded", "unknown"]:
        """The length that GLSL gives a global `name[]`: the least that its subscripts need."""
        length, is_known = 1, True
        for function in self._functions_spelling(name):
            if (body := self._scope.body(function)) is None:
                is_known = False
            for node in body.code.walk() if body else ():
                match node:
                    case tree.Index(tree.Name(base, None), index) if base == name and index:
                        if _is_nonuniform(index) or any(map(self._varies, _operands(index))):
                            return "unbounded"
                        value = self._program.names.constant(index)
                        is_known &= value is not None
                        length = max(length, (value or 0) + 1)
        return length if is_known else "unknown"

    def _varies(self, operand: tree.Name | tree.Local) -> bool:
        if isinstance(operand, tree.Local):
            return operand.value is None
        return self._program.names.constant(operand) is None

    def handle_types(self) -> Iterator[Type]:
        """Each `T` of Slang's `DescriptorHandle<T>` and `T.Handle` in a function's body."""
        if not any(map(self._is_written, ("DescriptorHandle", ".Handle", "::Handle"))):
            return
        for function in self._program.names.functions_containing("Handle"):
            for written in _handles(function):
                if type_ := self._scope.type(written, function.namespace):
                    yield type_

    @cached_property
    def heaps(self) -> dict[str, bool]:
        """Whether each heap holds samplers. Slang's `__DynamicResource` arrays are heaps too."""
        found: dict[str, bool] = {}
        if self._is_written("DescriptorHeap"):
            found |= dict(zip(HEAPS, (False, True), strict=True))
        if self._is_written("__DynamicResource"):
            for variable in (each for module in self._program.modules for each in module.variables):
                type_ = innermost(variable.type)
                if isinstance(type_, Resource) and type_.traits.special is Special.DYNAMIC:
                    found[variable.name] = type_.traits.resource_class is ResourceClass.SAMPLER
        return found

    def heap_reads(self) -> Iterator[tuple[Span, HeapRead]]:
        """Every subscript on one of `heaps`, with the place of the heap's name."""
        for code in self._heap_holders:
            for read in reads_in(self._scope, code, self.heaps.keys()):
                whole = code.variable().initializer if isinstance(code, Static) else code.body_span
                if whole:
                    yield whole.part(read.start, read.start + len(read.heap)), read

    @property
    def names_a_heap(self) -> bool:
        return bool(self._heap_holders)

    @cached_property
    def _heap_holders(self) -> list[Function | Static]:
        """The code that holds the name of a heap."""
        names = self._program.names
        found: list[Function | Static] = []
        for heap in self.heaps:
            found += *names.functions_containing(heap), *names.statics_containing(heap)
        return list(dict.fromkeys(found))

    def _functions_spelling(self, name: str) -> Sequence[Function]:
        functions = self._program.names.functions_containing(name)
        return [function for function in functions if self.spells(name, function)]

    def _is_written(self, characters: str) -> bool:
        """Whether a file or a define holds them. Most programs fail this, so no body is read.

        It is no test for a name that the user declares, since `##` may have put that together.
        """
        for text in self._program.texts.values():
            if characters not in (known := _searches(text)):
                known[characters] = characters in text.content
            if known[characters]:
                return True
        return characters in self._defined

    @cached_property
    def _defined(self) -> str:
        return "\n".join(value for _, value in self._program.defines if value)

    @cached_property
    def _every_word(self) -> frozenset[str]:
        functions = self._program.names.all_functions()
        return frozenset().union(*map(words_in, functions))


def _whole(part: tree.Expression) -> tree.Expression:
    """The `a` of `a.b[1].c`."""
    while isinstance(part, tree.Member | tree.Index):
        part = part.owner if isinstance(part, tree.Member) else part.base
    return part


def _is_nonuniform(node: tree.Node) -> bool:
    """glslang takes `nonuniformEXT(0)` for no constant."""
    return isinstance(node, tree.Call) and tree.Name("nonuniformEXT") in node.children()


def _operands(node: tree.Node) -> Iterator[tree.Name | tree.Local]:
    """The variables and constants that an expression reads."""
    if isinstance(node, tree.Name | tree.Local):
        yield node
    else:
        for child in node.arguments if isinstance(node, tree.Call) else node.children():
            yield from _operands(child)


@cached_on_owner
def _searches(_text: Text) -> dict[str, bool]:
    """A table of what has been found in this text, and what has not."""
    return {}


@cached_on_owner
def _first_uses(function: Function) -> dict[tuple[str, str | None], int]:
    """Where each token first stands before each other token, and before any."""
    tokens, starts = split(function.body or "")
    found: dict[tuple[str, str | None], int] = {}
    for token, following, start in zip(tokens, [*tokens[1:], ""], starts, strict=False):
        found.setdefault((token, following), start)
        found.setdefault((token, None), start)
    return found


@cached_on_owner
def _handles(function: Function) -> list[tree.Expression]:
    """Each type is parsed alone, since the rest of the body may be beyond the parser."""
    tokens, starts = split(function.body or "")
    parser = Parser(tokens, starts)
    found: list[tree.Expression] = []
    for at, token in enumerate(tokens):
        if is_name(token) and tokens[at - 1] not in (".", "::"):
            try:
                parts = parser.type_at(at).walk()
            except Unparsed:
                continue
            for part in parts:
                match part:
                    case tree.Name("DescriptorHandle", _, (held,)):
                        found.append(held)
                    case tree.Name("Handle", held) if held:
                        found.append(held)
    return found
