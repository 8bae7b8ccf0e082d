"""Expressions, run on abstract values. Calls and statements are left to subclasses."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from bindlens.expressions import tree
from bindlens.expressions.arithmetic import Unsigned
from bindlens.program.builtins import BOOL, FLOAT, INT, INT64, UINT, UINT64
from bindlens.program.model import Static
from bindlens.program.types import Array, Intrinsic, Resource, Scalar, Struct, Type, Vector
from bindlens.program.usage import literals, places
from bindlens.program.usage.arithmetic import componentwise
from bindlens.program.usage.body import HEAPS
from bindlens.program.usage.branches import Branches
from bindlens.program.usage.scope import Global, Scope, home_of, known
from bindlens.program.usage.sources import Sources
from bindlens.program.usage.state import Joiner, State, Store
from bindlens.program.usage.values import (
    NOTHING,
    RUNTIME,
    Choice,
    Value,
    choose,
    compose,
    construct,
    construct_unsized,
    contents,
    convert,
    field_index,
    from_all,
    part,
    part_types,
)

THIS, RESULT = "this", "result"  # keys of `State.locals`
_STEPS = 100_000  # expressions, with every call written out
_STEPS_PER_REPORT = 300
_TASK = "Finding what the optimiser keeps"


class Exhausted(Exception):
    """The code is too large to follow."""


@dataclass(slots=True)
class Frame:
    namespace: tuple[str, ...] = ()
    within: tuple[str, ...] = ()  # the namespace, then any struct
    result: Type | None = None
    # Jumps that have not reached their target: the keyword, and the state that they carry.
    jumps: list[tuple[str, State]] = field(default_factory=list)


class Evaluator(ABC):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.operators = {function.name for function in scope.implicit_functions}
        self.sources = Sources()
        self.used = NOTHING  # all that effects and outputs depend on
        self.incomplete = False  # some code was not followed, so anything that it names may be used
        self.shares_statics = False  # other code may run before and after, as in a library
        self.knows_ranges = self.drops_shared = False  # see `Optimiser`
        self.frame = Frame()
        self.state = State({}, {}, NOTHING, certain=True)
        self.initial: Store = {}
        self.joiner = Joiner(self.initial)
        self.branches = Branches(scope.program.caches)
        self.steps = _STEPS
        self._next_report = _STEPS - _STEPS_PER_REPORT
        # An array that is indexed by a variable stays in memory, where dead stores may linger.
        self._in_memory: set[Type | None] = set()
        self._stored: dict[Type | None, Value] = {}
        self._shared_reads = Counter[object]()  # of each `groupshared` variable
        self._shared_sources = Counter[object]()  # the bits of those that are surely stored in it
        self._names: dict[tuple[tree.Name, tuple[str, ...]], Sequence[Global | Static]] = {}

    @abstractmethod
    def call(self, node: tree.Call) -> Value: ...

    @abstractmethod
    def overloaded(self, symbol: str, *operands: Value) -> Value | None:
        """The result of a struct's own operator, if the first operand has one."""

    def keep(self, *values: Value, surely: bool = True) -> None:
        """Note an effect that needs these values."""
        needed = from_all(None, (*values, self.state.guard))
        sure = needed.sure if surely and self.state.certain else 0
        self.used = Value(None, self.used.sure | sure, self.used.maybe | needed.maybe)

    def needed(self) -> Value:
        """A value with the sources that the code which has been run depends on."""
        lingering = from_all(None, (self._stored.get(type_, NOTHING) for type_ in self._in_memory))
        read = (self._shared_sources[key] for key in +self._shared_reads)
        shared = (Value(None, sources, sources) for sources in read)
        return from_all(None, (self.used, lingering.weakened(), *shared))

    def _element(self, base: Value, index: Value) -> Value:
        if index.number is None and base.parts:
            self._in_memory.add(base.type)
            self._store(base, base, index)
        return places.read_index(base, index)

    def _store(self, array: Value, *values: Value) -> None:
        earlier = self._stored.get(array.type, NOTHING)
        self._stored[array.type] = from_all(None, (earlier, self.state.guard, *values))

    def give_up(self, *values: Value) -> Value:
        """The result of code that is not followed. From now on, nothing counts as surely unused."""
        self.incomplete = True
        return from_all(None, values).weakened()

    def evaluate(self, node: tree.Expression) -> Value:
        self.steps -= 1
        if self.steps < self._next_report:
            self._report_progress()
        return _EVALUATE[type(node)](self, node)

    def _report_progress(self) -> None:
        if self.steps < 0:
            raise Exhausted
        self._next_report = max(self.steps - _STEPS_PER_REPORT, 0)
        self.scope.program.pace.on_step(_TASK, _STEPS - self.steps - 1, _STEPS)

    def finish(self) -> None:
        if self._next_report < _STEPS - _STEPS_PER_REPORT:
            self.scope.program.pace.on_step(_TASK, _STEPS, _STEPS)

    def initialise(self, node: tree.Expression, type_: Type | None) -> Value:
        if not isinstance(node, tree.Braces):
            return convert(self.evaluate(node), type_)
        if isinstance(type_, Array) and not isinstance(type_.length, int):
            return construct_unsized(type_, self._items(node))
        if len(wanted := part_types(type_)) != len(node.items):
            return construct(type_, self._items(node))
        items = [
            self.initialise(item, each) if isinstance(item, tree.Braces) else self.evaluate(item)
            for item, each in zip(node.items, wanted, strict=True)
        ]
        return construct(type_, items)

    def _items(self, node: tree.Expression) -> list[Value]:
        if isinstance(node, tree.Braces):
            return [value for item in node.items for value in self._items(item)]
        return [self.evaluate(node)]

    def evaluate_text(self, text: str, type_: Type | None, frame: Frame) -> Value:
        """Evaluate an initialiser or a default argument, which sees no locals."""
        if (parsed := self.scope.expression(text)) is None:
            return self.give_up()
        outer = self.frame, self.state
        self.frame, self.state = frame, State({}, {}, NOTHING, certain=True)
        value = self.initialise(cast(tree.Expression, parsed.code), type_)
        self.incomplete |= bool(self.state.statics)
        self.frame, self.state = outer
        return value

    def static(self, static: Static) -> Value:
        key = _key(static)
        if "groupshared" in static.modifiers:
            self._shared_reads[key] += 1
        if key not in self.initial:
            type_ = known(static.variable().type)
            self.initial[key] = value = Value(type_, number=0)
            if "groupshared" in static.modifiers:
                value = Value(type_, RUNTIME, digest=hash(key))
            elif static.initializer:
                frame = Frame(static.namespace, home_of(static))
                value = self.evaluate_text(static.initializer, type_, frame)
            elif static.owner:  # it is defined somewhere else
                value = self.give_up()
            if self.shares_statics and "const" not in static.modifiers and value.number is not None:
                value = Value(value.type)
            self.initial[key] = value
        return self.state.statics.get(key) or self.initial[key]

    def resolve(self, name: tree.Name) -> Sequence[Global | Static]:
        key = name, self.frame.within
        if (found := self._names.get(key)) is None:
            found = self.scope.variables(*key)
            defined = [each for each in found if isinstance(each, Global) or each.initializer]
            found = self._names[key] = defined or found[:1]
        return found

    def _is_field(self, name: tree.Name) -> bool:
        if (this := self.state.locals.get(THIS)) is None:
            return False
        if not isinstance(struct := contents(this.type), Struct):
            self.incomplete = True
            return not self.resolve(name)
        if field_index(struct, name.name) is None:
            return False
        return not (name.owner and self.resolve(name))

    def _name(self, node: tree.Name) -> Value:
        if node.name == THIS:
            return self.state.locals.get(THIS) or self.give_up()
        if self._is_field(node):
            return places.read_member(self.state.locals[THIS], node.name)
        values = [
            self.sources.value(found) if isinstance(found, Global) else self.static(found)
            for found in self.resolve(node)
        ]
        if values:
            return values[0] if len(values) == 1 else self.give_up(*values)
        if node.name in HEAPS:
            return Value(Intrinsic(node.name), RUNTIME)
        number = self.scope.names.constant(node, self.frame.namespace)
        return Value(None if number is None else INT, number=number)

    def _literal(self, node: tree.Literal) -> Value:
        number = node.value
        if type(number) is int and literals.suffix(node).count("l") == 1:
            # It has 64 bits for dxc and 32 for fxc, so nothing is concluded from its number.
            return Value(INT64, maybe=RUNTIME, digest=hash(node.text))
        if isinstance(number, int) and (number >> 32 or "ll" in node.text or "LL" in node.text):
            is_unsigned = number >> 63 or "u" in node.text.lower()
            return Value(UINT64 if is_unsigned else INT64, number=number)
        return Value(_LITERAL_TYPES.get(type(number), INT), number=number)

    def _local(self, node: tree.Local) -> Value:
        return self.state.locals.get(node.slot) or Value(None, undefined=True)

    def _member(self, node: tree.Member) -> Value:
        return places.read_member(self.evaluate(node.owner), node.name)

    def _index(self, node: tree.Index) -> Value:
        base, index = self.evaluate(node.base), self._subscript(node)
        return self.overloaded("[]", base, index) or self._element(base, index)

    def _subscript(self, node: tree.Index) -> Value:
        return self.evaluate(node.index) if node.index else self.give_up()

    def _unary(self, node: tree.Unary) -> Value:
        operand = self.evaluate(node.operand)
        symbol = node.operator
        if wide := literals.beyond_32_bits(node, (operand,)):
            return wide
        return self.overloaded(symbol, operand) or self.operate(symbol, operand)

    def operate(self, name: str, *operands: Value) -> Value:
        if self.state.path:
            operands = tuple([self.branches.pinned(each, self.state) for each in operands])
        return self.branches.checked(componentwise(name, operands, self.knows_ranges), self.state)

    def truth(self, node: tree.Expression) -> Value:
        """The value of a condition."""
        value = self.evaluate(node)
        if value.number is not None or value.type == BOOL:
            return self.branches.checked(value, self.state)
        truth = self.operate("!=", value, Value(INT, number=0))
        return truth if truth.type else convert(truth, BOOL)

    def _binary(self, node: tree.Binary) -> Value:
        left, symbol = self.evaluate(node.left), node.operator
        if left.number is not None and symbol == ("||" if left.number else "&&"):
            self._skipped_operand(node.right)
            return Value(BOOL, number=bool(left.number))
        right = self.evaluate(node.right)
        if symbol == ",":
            return right
        if wide := literals.beyond_32_bits(node, (left, right)):
            return wide
        return self.overloaded(symbol, left, right) or self.operate(symbol, left, right)

    def _skipped_operand(self, node: tree.Expression) -> None:
        """Run an operand that `&&`, `||` or `?:` skips, as it does only since HLSL 2021."""
        skipped = self.state
        self.state = skipped.under(certain=False)
        self.evaluate(node)
        self.state = self.joiner.join(skipped, self.state, NOTHING) or skipped

    def _conditional(self, node: tree.Conditional) -> Value:
        condition = self.truth(node.condition)
        if condition.number is not None:
            taken, skipped = node.then, node.otherwise
            if not condition.number:
                taken, skipped = skipped, taken
            self._skipped_operand(skipped)
            return self.evaluate(taken)
        before, states, values = self.state, [], []
        is_scalar = isinstance(condition.type, Scalar)
        for outcome, arm in ((True, node.then), (False, node.otherwise)):
            entered = is_scalar and self.branches.enter(before, condition, outcome=outcome)
            self.state = entered or before.under(condition, certain=bool(condition.sure))
            values.append(self.evaluate(arm))
            states.append(self.state)
        self.state = self.joiner.join(states[0], states[1], condition) or before
        self.state.resume(before)
        possible = (states[0].certain, states[1].certain) if is_scalar and before.certain else None
        return select(condition, values[0], values[1], possible)

    def _cast(self, node: tree.Cast) -> Value:
        value = self.evaluate(node.operand)
        if type_ := self.scope.type(node.type, self.frame.namespace):
            return convert(value, type_)
        return construct(None, value.parts) if value.parts else value.derived(None)

    def _assign(self, node: tree.Assign) -> Value:
        value = self.evaluate(node.value)
        return self.update(node.target, value, node.operator, postfix=node.postfix)

    def update(
        self, target: tree.Expression, value: Value, symbol: str = "", *, postfix: bool = False
    ) -> Value:
        old, write = self.place(target)
        new = convert(self.operate(symbol, old, value) if symbol else value, old.type)
        write(new)
        return old if postfix else new

    def place(self, node: tree.Expression) -> tuple[Value, Callable[[Value], None]]:
        """What an expression holds, and a way to overwrite it."""
        match node:
            case tree.Local(slot):
                return self._local(node), lambda new: self.state.locals.__setitem__(slot, new)
            case tree.Member(name):
                base, write = self.place(node.owner)
                return self._member_place(base, write, name)
            case tree.Index():
                return self._element_place(node)
            case tree.Name():
                return self._named_place(node)
            case tree.Cast(_, inner):
                base, write = self.place(inner)
                value = convert(base, self.scope.type(node.type, self.frame.namespace))
                return value, lambda new: write(self.give_up(base, new).derived(base.type))
        value = self.evaluate(node)  # a call that gives a reference, as to a node's record
        return value, lambda new: self.keep(new, surely=isinstance(node, tree.Call))

    def _member_place(
        self, base: Value, write: Callable[[Value], None], name: str
    ) -> tuple[Value, Callable[[Value], None]]:
        def write_member(new: Value) -> None:
            if base.type is None:  # it may be memory
                self.keep(new, surely=False)
            write(places.write_member(base, name, new))

        return places.read_member(base, name), write_member

    def _element_place(self, node: tree.Index) -> tuple[Value, Callable[[Value], None]]:
        base, write = self.place(node.base)
        index = self._subscript(node)
        if (value := self.overloaded("[]", base, index)) is not None:
            return value, lambda new: self.keep(self.give_up(value, new))

        def write_element(new: Value) -> None:
            if isinstance(base.type, Resource | Intrinsic):
                self.keep(base, index, new)
                return
            if base.type is None:
                self.keep(base, index, new, surely=False)
            self._store(base, index, new)
            write(places.write_index(base, index, new))

        return self._element(base, index), write_element

    def _named_place(self, node: tree.Name) -> tuple[Value, Callable[[Value], None]]:
        value = self._name(node)
        if node.name == THIS or self._is_field(node):
            this = self.state.locals.get(THIS, NOTHING)

            def write_this(new: Value) -> None:
                self.state.locals[THIS] = new

            if node.name == THIS:
                return value, write_this
            return self._member_place(this, write_this, node.name)
        match self.resolve(node):
            case [Static() as static] if "groupshared" in static.modifiers:
                self._shared_reads[_key(static)] -= 1  # It was only named to be written.
                return value, lambda new: self._write_shared(static, new)
            case [Static() as static]:
                return value, lambda new: self._write_static(static, new)
        return value, lambda new: self.keep(self.give_up(new))

    def _write_shared(self, static: Static, value: Value) -> None:
        self.keep(value, surely=not self.drops_shared)
        if self.state.certain:
            self._shared_sources[_key(static)] |= from_all(None, (value, self.state.guard)).sure

    def _write_static(self, static: Static, value: Value) -> None:
        self.state.statics[_key(static)] = value
        if self.shares_statics:
            self.keep(value, surely=False)


def select(
    condition: Value, then: Value, otherwise: Value, possible: tuple[bool, bool] | None = None
) -> Value:
    """`?:` and `select`, whose condition may be a vector. `possible` is as in `Choice`."""
    if condition.number is not None:
        return then if condition.number else otherwise
    if isinstance(then.type, Scalar) and isinstance(otherwise.type, Vector):
        then = convert(then, otherwise.type)
    elif isinstance(otherwise.type, Scalar) and isinstance(then.type, Vector):
        otherwise = convert(otherwise, then.type)
    if condition.parts:
        parts = [
            select(each, part(then, at), part(otherwise, at))
            for at, each in enumerate(condition.parts)
        ]
        return compose(condition.type if isinstance(then.type, Scalar) else then.type, parts)
    possible = possible or (bool(condition.sure), bool(condition.sure))
    return choose(then, otherwise, Choice(condition, condition.formula, possible))


def _key(static: Static) -> Hashable:
    return static.namespace, static.owner, static.name


_LITERAL_TYPES: dict[type, Type] = {bool: BOOL, float: FLOAT, Unsigned: UINT}
_EVALUATE: dict[type, Callable[[Evaluator, Any], Value]] = {
    tree.Literal: Evaluator._literal,
    tree.Local: Evaluator._local,
    tree.Name: Evaluator._name,
    tree.Member: Evaluator._member,
    tree.Index: Evaluator._index,
    tree.Unary: Evaluator._unary,
    tree.Binary: Evaluator._binary,
    tree.Conditional: Evaluator._conditional,
    tree.Cast: Evaluator._cast,
    tree.Assign: Evaluator._assign,
    tree.Call: lambda self, node: self.call(node),
    tree.Braces: lambda self, node: self.initialise(node, None),
}
