"""The values of constant expressions. A type is a value too: generic arguments mix the two."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bindlens import limits
from bindlens.caches import Caches, cached
from bindlens.doubts import DoubtKind
from bindlens.expressions import tree
from bindlens.expressions.parser import parse
from bindlens.expressions.tree import Call, Expression, Literal, Name
from bindlens.findings import Doubt, Span
from bindlens.program import arithmetic
from bindlens.program.builtins import BLOCKS, FLOAT, INT, POINTERS, UINT, Builtin
from bindlens.program.resources import SAMPLER, Special, Traits
from bindlens.program.scopes import Aggregate, Instance, Qualifier, Scope, Value
from bindlens.program.types import (
    Array,
    Block,
    Intrinsic,
    Length,
    Matrix,
    Order,
    Pointer,
    Resource,
    Scalar,
    Type,
    Unknown,
    Vector,
)
from bindlens.syntax.records import Fragment

_STRINGS = re.compile(r'"((?:[^"\\]|\\.)*)"')
_COMPONENTS = {"x": 0, "y": 1, "z": 2, "w": 3, "r": 0, "g": 1, "b": 2, "a": 3}
_ORDERS = {order.value: order for order in Order}
_LONGEST_QUOTE = 60

parsed = cached(2048)(parse)


class Site(NamedTuple):
    """A text under evaluation, and the scope in which it was written."""

    written: Fragment
    scope: Scope

    @property
    def span(self) -> Span:
        return self.scope.item.span(self.written.start, self.written.end)

    def doubt(self, problem: str, kind: DoubtKind = DoubtKind.NOT_EVALUATED) -> Doubt:
        return Doubt(kind, quote(self.written.text), self.span, problem)

    def unevaluated(self, operands: Iterable[Value] = ()) -> Doubt:
        """Why it has no value: the doubt of the first operand that has one, or else its own."""
        doubts = (operand for operand in operands if isinstance(operand, Doubt))
        return next(doubts, None) or self.doubt("bindlens cannot evaluate")

    def undefined(self) -> Doubt:
        return Doubt(DoubtKind.UNDEFINED, quote(self.written.text), self.span)


def quote(text: str) -> str:
    text = " ".join(text[: 4 * _LONGEST_QUOTE].split())
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


class Evaluator(ABC):
    """Operators and built-in types. The subclasses `Definitions` and `Resolver` look up names."""

    @abstractmethod
    def name(self, name: Name, site: Site) -> Value: ...

    @abstractmethod
    def instance_type(self, instance: Instance, site: Site, indirect: bool) -> Type: ...

    @abstractmethod
    def deeper(self, site: Site) -> Doubt | None:
        """Count one more level of nesting; past the limit, count nothing and return a doubt."""

    @abstractmethod
    def within_limits(self, type_: Type, site: Site) -> Type:
        """The type, or `Unknown` if it is too large to lay out."""

    caches: Caches
    depth = 0

    def value(self, written: Fragment, scope: Scope) -> Value:
        site = Site(written, scope)
        if (expression := parsed(self.caches, written.text)) is None:
            return site.unevaluated()
        return self.evaluate(expression, site)

    def type(self, written: Fragment, scope: Scope) -> Type:
        return self.as_type(self.value(written, scope), Site(written, scope))

    def evaluate(self, expression: Expression, site: Site) -> Value:
        if isinstance(expression, Literal):
            if expression.text.startswith('"'):
                return "".join(_STRINGS.findall(expression.text))
            number = expression.value
            if isinstance(number, bool):
                return int(number)
            return site.doubt("is not a number") if number is None else number
        if too_deep := self.deeper(site):
            return too_deep
        try:
            if isinstance(expression, Name):
                return self.name(expression, site)
            return self._operation(expression, site)
        finally:
            self.depth -= 1

    def as_type(self, value: Value, site: Site, indirect: bool = False) -> Type:
        """`indirect` says that only a reference to it is held, so it may contain its holder."""
        if isinstance(value, Instance):
            return self.instance_type(value, site, indirect)
        if isinstance(value, Doubt):
            return Unknown(value)
        if isinstance(value, Qualifier | Aggregate | int | float | str):
            return Unknown(site.doubt("is not a type"))
        return value

    def as_integer(self, value: Value, site: Site) -> int | Doubt:
        if isinstance(value, Doubt):
            return value
        if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
            return int(value)
        return site.doubt("is not a constant integer")

    def array(self, element: Type, length: Value | None, site: Site) -> Type:
        count: Length = None if length is None else self.as_integer(length, site)
        if isinstance(count, int) and count < 0:
            count = site.doubt("is negative")
        inner = element
        for _ in range(limits.NESTING):
            if not isinstance(inner, Array):
                return Array(element, count, isinstance(length, arithmetic.Specialized))
            inner = inner.element
        return Unknown(site.doubt(f"has more than {limits.NESTING} dimensions"))

    def convert(self, value: Value, to: Type, site: Site) -> Value:
        """A constant as the type that it is declared with, or cast to."""
        if isinstance(value := _folded(value, site), Doubt | str):
            return value
        if isinstance(to, Unknown):
            return to.doubt
        if isinstance(to, Scalar):
            while isinstance(value, Aggregate) and value.values:
                value = value.values[0]
            number = arithmetic.convert(value, to) if isinstance(value, int | float) else None
            if number is not None:
                return number
        elif isinstance(to, Vector | Array):
            parts = list(value.values) if isinstance(value, Aggregate) else [value]
            if isinstance(to, Vector):
                parts = [p for v in parts for p in (v.values if isinstance(v, Aggregate) else [v])]
                parts = parts * min(to.length, 4) if len(parts) == 1 else parts
            return Aggregate(tuple(self.convert(part, to.element, site) for part in parts))
        return site.unevaluated([value])

    def _call(self, call: Call, site: Site) -> Value:
        values = [self._operand(argument, site) for argument in call.arguments]
        function = call.callee.name if isinstance(call.callee, Name) else None
        if function in ("sizeof", "alignof") and len(values) == 1:
            if size := arithmetic.size_of(self.as_type(values[0], site)):
                return size[function == "alignof"]
        elif function in ("decltype", "__decltype") and len(values) == 1:
            match call.arguments[0]:
                case Call(written) | tree.Cast(written):
                    return self.evaluate(written, site)
        elif isinstance(call.callee, Name) and function == "length" and call.callee.owner:
            if isinstance(whole := self.evaluate(call.callee.owner, site), Aggregate):
                return len(whole.values)
        elif function in arithmetic.FUNCTIONS:
            return self._arithmetic(function, values, site)
        elif isinstance(
            callee := self.evaluate(call.callee, site), Scalar | Vector | Array | Instance
        ):
            return self.convert(Aggregate(tuple(values)), self.as_type(callee, site), site)
        return site.unevaluated()

    def _operation(self, node: Expression, site: Site) -> Value:
        match node:
            case Call():
                return self._call(node, site)
            case tree.Cast(written, operand):
                return self._call(Call(written, (operand,)), site)
            case tree.Conditional(condition, then, otherwise):
                if not isinstance(holds := self._operand(condition, site), int | float):
                    return self.as_integer(holds, site)
                return self.evaluate(then if holds else otherwise, site)
            case tree.Braces(items):
                return Aggregate(tuple(self._operand(item, site) for item in items))
            case tree.Index(base, index):
                indexed = self._operand(base, site)
                return self._subscript(indexed, self._operand(index, site) if index else None, site)
            case tree.Unary("*", operand):
                return self.pointer(quote(site.written.text).rstrip("* "), operand, site)
            case tree.Unary(modifier, operand) if modifier.isidentifier():
                type_ = self.as_type(self.evaluate(operand, site), site)
                return modified(type_, frozenset({modifier}))
            case tree.Unary(symbol, operand):
                return self._arithmetic(symbol, [self._operand(operand, site)], site)
            case tree.Binary():
                steps = node.chain()
                value = self._operand(steps[0].left, site)
                for step in steps:
                    operands = value, self._operand(step.right, site)
                    value = self._arithmetic(step.operator, operands, site)
                return value
            case tree.Local(value=constant) if constant:
                return self.evaluate(constant, site)
        return site.unevaluated()

    def _operand(self, node: Expression, site: Site) -> Value:
        return _folded(self.evaluate(node, site), site)

    def _subscript(self, base: Value, index: Value | None, site: Site) -> Value:
        if not isinstance(base, Aggregate):
            return (
                base
                if isinstance(base, Doubt)
                else self.array(self.as_type(base, site), index, site)
            )
        if isinstance(index, int) and 0 <= index < len(base.values):
            return base.values[index]
        return index if isinstance(index, Doubt) else site.doubt("is out of range")

    def _arithmetic(self, operator: str, values: Sequence[Value], site: Site) -> Value:
        numbers = [value for value in values if isinstance(value, int | float)]
        if len(numbers) == len(values) and (got := arithmetic.apply(operator, numbers)) is not None:
            return got
        return site.unevaluated(values)

    def builtin_member(self, owner: Value, name: str) -> Value | None:
        if isinstance(owner, Aggregate) and _COMPONENTS.get(name, 4) < len(owner.values):
            return owner.values[_COMPONENTS[name]]
        if name == "Handle" and isinstance(owner, Resource | Block):
            return Intrinsic("DescriptorHandle", (owner,))
        if isinstance(owner, Scalar | Vector | Matrix | Array):
            element = owner if isinstance(owner, Scalar) else owner.element
            if name == "Differential" and isinstance(element, Scalar) and "int" not in element.name:
                return owner
            if name == "Element":
                return element
        return None

    def intrinsic(self, full_name: str, name: Name, site: Site) -> Value:
        arguments: list[Type | int] = []
        for argument in name.arguments or ():
            value = self.evaluate(argument, site)
            indirect = full_name == "DescriptorHandle"
            arguments.append(
                int(value) if isinstance(value, int) else self.as_type(value, site, indirect)
            )
        return self.within_limits(Intrinsic(full_name, tuple(arguments)), site)

    def builtin(self, builtin: Builtin, name: Name, site: Site) -> Value:
        if not isinstance(builtin, Traits | str):
            return builtin
        written = name.arguments or ()
        if isinstance(builtin, str) and builtin in POINTERS:
            return self._generic_pointer(POINTERS[builtin], written, site)
        values = [self.evaluate(argument, site) for argument in written]
        if isinstance(builtin, Traits) and builtin.special is Special.DYNAMIC:
            is_sampler = written and isinstance(written[0], Name) and written[0].name == "Sampler"
            return Resource(name.name, _DYNAMIC_SAMPLER if is_sampler else builtin)
        element = self.as_type(values[0], site, isinstance(builtin, Traits)) if values else None
        packing = _packing(written[1], values[1]) if len(values) > 1 else None
        if isinstance(builtin, Traits):
            return Resource(name.name, builtin, element, packing)
        if builtin in ("vector", "matrix"):
            return self._numeric(builtin, element or FLOAT, values[1:], site)
        if element is None:
            return site.doubt("lacks its type argument")
        if builtin == "Array":
            return self.array(element, values[1] if len(values) > 1 else None, site)
        return Block(*BLOCKS[builtin], element, packing)

    def pointer(
        self, name: str, target: Expression | None, site: Site, packing: str | None = None
    ) -> Pointer:
        return Pointer(name, _Pointee(self, target, site) if target else None, packing)

    def _generic_pointer(
        self, layout_at: int | None, written: Sequence[Expression], site: Site
    ) -> Pointer:
        target, packing = written[0] if written else None, None
        if layout_at and layout_at < len(written):
            packing = _packing(written[layout_at], self.evaluate(written[layout_at], site))
        name = target.name if isinstance(target, Name) else "void"
        return self.pointer(name, target, site, packing)

    def _numeric(self, name: str, element: Type, rest: Sequence[Value], site: Site) -> Value:
        if not isinstance(element, Scalar):
            return element if isinstance(element, Unknown) else site.doubt("holds no numbers")
        numbers = []
        for value in [*rest, *(4, 4, 0)[len(rest) :]]:
            if isinstance(number := self.as_integer(value, site), Doubt):
                return number
            numbers.append(number)
        if min(numbers[:2]) < 1:
            return site.doubt("has no components")
        if name == "vector":
            return Vector(element, numbers[0])
        order = {1: Order.ROW_MAJOR, 2: Order.COLUMN_MAJOR}.get(numbers[2])
        return Matrix(element, numbers[0], numbers[1], order)


@dataclass(frozen=True, slots=True)
class _Pointee:
    """A pointer's target, to be resolved later. Unlike a closure, it equals its copies."""

    evaluator: Evaluator
    written: Expression
    site: Site

    def __call__(self) -> Type:
        return self.evaluator.as_type(self.evaluator.evaluate(self.written, self.site), self.site)


_DYNAMIC_SAMPLER = replace(SAMPLER, special=Special.DYNAMIC)


def _folded(value: Value, site: Site) -> Value:
    """The value as an operand. Only the driver knows what a specialisation constant leads to."""
    if isinstance(value, arithmetic.Specialized):
        return Doubt(DoubtKind.SPECIALIZED, quote(site.written.text), site.span)
    return value


def _packing(written: Expression, value: Value) -> str | None:
    if isinstance(value, Instance | Intrinsic):
        return value.name
    return written.name if isinstance(written, Name) and isinstance(value, Doubt) else None


def modified(type_: Type, modifiers: frozenset[str], default: Order | None = None) -> Type:
    """Apply `unsigned`, `row_major` and `column_major`, which reach through arrays."""
    match type_:
        case Array(element):
            return replace(type_, element=modified(element, modifiers, default))
        case Resource(element=Matrix() as element):
            return replace(type_, element=modified(element, modifiers, default))
        case Scalar(name, size) if "unsigned" in modifiers and "int" in name and "uint" not in name:
            return UINT if type_ == INT else Scalar(name.replace("int", "uint"), size)
        case Vector(element, length) if isinstance(scalar := modified(element, modifiers), Scalar):
            return Vector(scalar, length)
        case Matrix(order=order):
            written = next((o for word, o in _ORDERS.items() if word in modifiers), None)
            return replace(type_, order=written or order or default)
    return type_
