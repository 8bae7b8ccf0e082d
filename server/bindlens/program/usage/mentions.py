"""Which globals are named in the code that a compiler emits, before it optimises any of it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from bindlens.expressions.tree import Binary, Expression, Literal
from bindlens.invocation import Language
from bindlens.program.model import Function, Static
from bindlens.program.types import Array, Variable, all_fields
from bindlens.program.usage.body import HEAPS, Body, Form, Mention
from bindlens.program.usage.parser import global_names
from bindlens.program.usage.reachable import texts_of
from bindlens.program.usage.scope import Certainty, Global, Scope, home_of, text_of


class Reference(NamedTuple):
    """A mention, with the global or heap that it stands for."""

    mention: Mention | None  # None in code that could not be parsed
    what: Global | str  # a string is one of HEAPS
    certainty: Certainty
    code: Function | Static


class Mentions(NamedTuple):
    references: Sequence[Reference]
    # For each global, `cbuffer`, member of one, or heap that is named at all.
    certainties: Mapping[Variable | str, Certainty]


def find_mentions(scope: Scope, roots: Iterable[Function | Static]) -> Mentions:
    walk = _Walk(scope, roots)
    return Mentions(walk.references, walk.certainties)


class _Walk:
    """Functions are visited breadth first, as dxc emits them for SPIR-V."""

    def __init__(self, scope: Scope, roots: Iterable[Function | Static]) -> None:
        self._scope = scope
        self._queue: deque[tuple[Function | Static, Certainty]] = deque()
        self._reached: dict[int, Certainty] = {}
        self._conditions: dict[tuple[Expression, tuple[str, ...]], int | None] = {}
        self._resolved: dict[tuple[Mention, tuple[str, ...]], Certainty] = {}
        self._owners: dict[str, set[str] | None] = {}
        self.references: list[Reference] = []
        self.certainties: dict[Variable | str, Certainty] = {}
        self._reach(list(roots), Certainty.YES)
        self._reach(scope.implicit_functions, Certainty.MAYBE)
        while self._queue:
            self._code, certainty = self._queue.popleft()
            self._visit(self._code, certainty)

    def _reach(self, codes: Sequence[Function | Static], certainty: Certainty) -> None:
        for code in codes:
            if self._reached.get(id(code), Certainty.NO) < certainty:
                self._reached[id(code)] = certainty
                self._queue.append((code, certainty))

    def _visit(self, code: Function | Static, certainty: Certainty) -> None:
        within = home_of(code)
        fields = self._fields(code.owner) if code.owner else ()
        for words, body in _parsed(self._scope, code):
            if body is None:
                self._guess(words)
                continue
            for name in body.fields if self._scope.program.language is Language.SLANG else ():
                self._slang_field(name)
            for mention in body.mentions:
                # A field hides a global, but a template's fields are not known.
                here, is_heap = certainty, mention.heap_at is not None
                if mention.form is Form.VARIABLE and not mention.name.owner:
                    if fields is None:
                        here = here if is_heap else Certainty.MAYBE
                    elif mention.name.name in fields:
                        continue
                if self._resolved.get((mention, within), Certainty.NO) < here or is_heap:
                    self._resolved[mention, within] = here
                    if emitted := self._emitted(mention, code.namespace):
                        self._resolve(mention, within, min(here, emitted))

    def _fields(self, owner: str) -> set[str] | None:
        if owner not in self._owners:
            structs = self._scope.names.structs(owner)
            names = {field.name for struct in structs for field in all_fields(struct)}
            self._owners[owner] = names if structs else None
        return self._owners[owner]

    def _emitted(self, mention: Mention, namespace: tuple[str, ...]) -> Certainty:
        certainty = Certainty.YES
        for test, taken in mention.conditions:
            if (test, namespace) not in self._conditions:
                self._conditions[test, namespace] = self._constant(test, namespace)
            value = self._conditions[test, namespace]
            if value is not None and bool(value) != taken:
                if not self._depends_on_width(test, namespace):
                    return Certainty.NO
                certainty = Certainty.MAYBE
        return certainty

    def _depends_on_width(self, test: Expression, namespace: tuple[str, ...]) -> bool:
        """Whether a constant needs more than an `int`, beyond which HLSL's compilers differ."""
        is_hlsl = self._scope.program.language is Language.HLSL
        for node in test.walk() if is_hlsl else ():
            match node:
                case Binary() if node.operator in ("<<", ">>"):
                    if not 0 <= (self._scope.names.constant(node.right, namespace) or 0) < 32:
                        return True
                case Literal() if node.text.endswith(("l", "L", "lu", "LU")):
                    return True
            if isinstance(node, Binary | Literal):
                value = self._scope.names.constant(node, namespace)
                if value is not None and not -(2**31) <= value < 2**31:
                    return True
        return False

    def _constant(self, test: Expression, namespace: tuple[str, ...]) -> int | None:
        """A uniform or a specialisation constant may have a default, which decides nothing."""
        is_glsl = self._scope.program.language is Language.GLSL
        for word in global_names(test) or ():
            for found in self._scope.globals.get(word, ()):
                variable = found.variable
                specialised = variable.annotations.qualifier("constant_id")
                if not is_glsl or "const" not in variable.modifiers or specialised:
                    return None
        return self._scope.names.constant(test, namespace)

    def _resolve(self, mention: Mention, within: tuple[str, ...], certainty: Certainty) -> None:
        scope, name = self._scope, mention.name
        if mention.form is Form.VARIABLE:
            self._variable(mention, within, certainty)
        elif mention.form is Form.CALL:
            overloads = [f for f in scope.functions(name, mention.arity, within) if f.body]
            self._reach(overloads, certainty if len(overloads) == 1 else Certainty.MAYBE)
            if not overloads:  # an object with an `operator()`
                self._variable(mention, within, Certainty.MAYBE)
        elif mention.form is Form.METHOD:
            methods = [f for f in scope.methods(name.name, mention.arity) if f.body]
            sure = len(methods) == 1 and not name.name.startswith(_BUILT_IN_METHODS)
            self._reach(methods, certainty if sure else Certainty.MAYBE)
        if scope.program.language is Language.SLANG and mention.form is not Form.CALL:
            self._guess_code(name.name)  # a property, or `.` after a type or namespace

    def _slang_field(self, name: str) -> None:
        """After a `.`, Slang may also name a property, or something in a type or a namespace."""
        self._guess_code(name)
        for found in self._scope.globals.get(name, ()):
            if found.root.namespace:
                self._refer(None, found, Certainty.MAYBE)

    def _variable(self, mention: Mention, within: tuple[str, ...], certainty: Certainty) -> None:
        candidates = self._scope.variables(mention.name, within)
        if len(candidates) > 1:
            certainty = Certainty.MAYBE
        for found in candidates:
            if not isinstance(found, Global):
                self._reach([found], certainty)
            elif not _asks_length(mention, found.variable):
                self._refer(mention, found, certainty)
        if not candidates and mention.name.name in HEAPS:
            self._refer(mention, mention.name.name, certainty)

    def _guess(self, words: Set[str]) -> None:
        """In code that could not be parsed, any word may mean anything of that name."""
        for word in sorted(words):
            self._guess_code(word)
            for found in (word,) if word in HEAPS else self._scope.globals.get(word, ()):
                self._refer(None, found, Certainty.MAYBE)

    def _guess_code(self, word: str) -> None:
        if word in self._scope.function_names:
            self._reach(self._scope.names.functions(word), Certainty.MAYBE)
        if word in self._scope.static_names:
            self._reach(self._scope.names.statics(word), Certainty.MAYBE)

    def _refer(self, mention: Mention | None, what: Global | str, certainty: Certainty) -> None:
        self.references.append(Reference(mention, what, certainty, self._code))
        for key in (what,) if isinstance(what, str) else (what.root, what.variable):
            self.certainties[key] = max(self.certainties.get(key, Certainty.NO), certainty)


_BUILT_IN_METHODS = ("Load", "Store", "Sample", "Gather", "Get", "Interlocked", "Append", "Consume")


def may_name_global(scope: Scope, code: Function | Static, names: Set[str]) -> bool:
    """Whether one of these names may stand for a global in this code."""
    return any(
        body is None
        or any(mention.name.name in names for mention in body.mentions)
        or (scope.program.language is Language.SLANG and not names.isdisjoint(body.fields))
        for _, body in _parsed(scope, code)
    )


def _asks_length(mention: Mention, variable: Variable) -> bool:
    """GLSL's `a.length()` is a constant."""
    is_sized = isinstance(variable.type, Array) and variable.type.length is not None
    return is_sized and mention.member == "length" and not mention.subscripts


def _parsed(scope: Scope, code: Function | Static) -> Iterator[tuple[Set[str], Body | None]]:
    """The words of each of its texts, with what that parses to."""
    for _, text, words in texts_of(code):
        yield words, scope.body(code) if text is text_of(code) else scope.expression(text)
