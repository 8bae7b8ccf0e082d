"""Abstract values: a number where one is known, and the globals that each part was read from."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.expressions.arithmetic import Number
from bindlens.program.types import (
    Array,
    Block,
    Matrix,
    Resource,
    Scalar,
    Struct,
    Type,
    Vector,
    all_fields,
    element_count,
    innermost,
)
from bindlens.program.usage import terms
from bindlens.program.usage.folding import fit, scalar_of
from bindlens.program.usage.scope import known
from bindlens.program.usage.terms import Term

RUNTIME = 1  # the source that stands for inputs, and for all else that no compiler can foresee
_LONGEST_ARRAY = 64  # whose elements are told apart
_HEAVIEST_ARRAY = 512
_COMMUTATIVE = frozenset({"+", "*", "&", "|", "^", "==", "!=", "min", "max"})


class Value:
    """What is known of a value before the shader runs. It never changes once it is handed on.

    A source is a resource or buffer that a value was read from, and has one bit in `sure` and
    `maybe`. Two values are the same object only if they are equal when the shader runs.
    """

    __slots__ = (
        "digest",
        "maybe",
        "number",
        "parts",
        "sure",
        "term",
        "type",
        "undefined",
    )

    def __init__(
        self,
        type_: Type | None,
        sure: int = 0,
        maybe: int = 0,
        number: Number | None = None,
        parts: "tuple[Value, ...]" = (),
        undefined: bool = False,
        digest: int = 0,
    ) -> None:
        self.type = type_
        # If no source is sure, the optimiser may be able to work out the value.
        self.sure = sure  # the sources without which no optimiser can compute it
        self.maybe = maybe | sure
        self.number = number  # of every component
        self.parts = parts  # fields, elements, rows or components; none if all are alike
        self.undefined = undefined
        self.term: Term | None = None  # how it was computed; None if it is as good as an input
        # A hash of how it was computed. The optimiser may find two values with the same one equal.
        self.digest = digest if number is None else hash((number,))

    def derived(self, type_: Type | None, step: int | str = "") -> "Value":
        """A value with the same sources: one of its parts, or the result of an operation on it."""
        digest = hash((self.digest, step))
        value = Value(type_, self.sure, self.maybe, self.number, (), self.undefined, digest)
        if self.term and isinstance(step, int):
            value.term = self.term.component(step)
        return value

    @property
    def formula(self) -> Term:
        """Its `term`, or one that stands for it as a constant or an input."""
        if self.term:
            return self.term
        if self.number is not None:
            return terms.constant(self.number)
        scalar, traced = scalar_of(self.type), bool(self.sure)
        return Term(self.digest, scalar, traced=traced, is_vector=isinstance(self.type, Vector))

    def computed(self, operator: str, *operands: Term) -> "Value":
        """Give this new value its term. Only scalars and vectors have one."""
        if self.type is None or isinstance(self.type, Scalar):
            self.term = terms.apply(operator, self.type, *operands)
        elif isinstance(self.type, Vector):
            self.term = terms.apply(operator, self.type.element, *operands, is_vector=True)
        return self

    def computed_as(self, term: Term) -> "Value":
        """Give this new value the term of another, converted to its own type."""
        if self.type is None or isinstance(self.type, Scalar | Vector):
            whole = term if isinstance(self.type, Vector) else term.component(0)
            self.term = terms.converted(whole, scalar_of(self.type))
        return self

    @property
    def may_be_constant(self) -> bool:
        """Whether it was read from something, and yet may turn out to be a constant."""
        return bool(self.maybe) and not self.sure

    def resembles(self, other: "Value") -> bool:
        if (self.term or other.term) and self.formula.key == other.formula.key:
            return True
        return self.digest == other.digest and self.maybe == other.maybe

    def weakened(self) -> "Value":
        """The same value, given that the optimiser may not need its sources."""
        value = Value(self.type, 0, self.maybe)
        value.term = self.term
        return value


NOTHING = Value(None)


def from_all(type_: Type | None, values: Iterable[Value], operation: str = "") -> Value:
    """A value that is computed from all of these, and so needs the sources of each."""
    sure = maybe = digest = 0
    weight = 1 if operation in _COMMUTATIVE else 3
    for value in values:
        sure |= value.sure
        maybe |= value.maybe
        digest = digest * weight + value.digest
    return Value(type_, sure, maybe, None, (), False, hash((digest, operation)))


def from_any(type_: Type | None, values: Sequence[Value]) -> Value:
    """A value whose every part comes from one of these. Only their shared sources are sure."""
    sure = -1 if values else 0
    for value in values:
        sure &= from_any(None, value.parts).sure if value.parts else value.sure
    return Value(type_, sure, from_all(None, values).maybe)


def compose(type_: Type | None, parts: Sequence[Value]) -> Value:
    whole = from_all(type_, parts)
    whole.parts = tuple(parts)
    return whole


@cached_on_owner
def _fields(struct: Struct) -> tuple[tuple[Type | None, ...], dict[str, int]]:
    fields = all_fields(struct)
    return tuple(known(f.type) for f in fields), {f.name: at for at, f in enumerate(fields)}


def field_index(struct: Struct, name: str) -> int | None:
    return _fields(struct)[1].get(name)


def contents(type_: Type | None) -> Type | None:
    return known(type_.element) if isinstance(type_, Block) else type_


def element_type(type_: Type | None) -> Type | None:
    match type_:
        case Vector(element) | Array(element):
            return known(element)
        case Matrix(element, _, columns):
            return Vector(element, columns)
    return None


def part_types(type_: Type | None) -> Sequence[Type | None]:
    match contents(type_):
        case Struct() as struct:
            return _fields(struct)[0]
        case Vector(_, count) | Matrix(_, count) if count <= _LONGEST_ARRAY:
            return (element_type(contents(type_)),) * count
        case Array(element, int(count)) as array if count <= _LONGEST_ARRAY:
            return (known(element),) * count if _weight(array) <= _HEAVIEST_ARRAY else ()
    return ()


def _weight(type_: Type) -> int:
    """The number of members in a type, with nested structs and arrays written out."""
    count, element = element_count(type_), innermost(type_)
    each = _struct_weight(element) if isinstance(element, Struct) else 1
    return each * count if isinstance(count, int) else each


@cached_on_owner
def _struct_weight(struct: Struct) -> int:
    return sum(_weight(field.type) for field in all_fields(struct))


def split(value: Value) -> Sequence[Value]:
    """The parts of a value. There are none for a scalar, or if the type is not known."""
    return value.parts or [
        value.derived(type_, at) for at, type_ in enumerate(part_types(value.type))
    ]


def part(value: Value, at: int) -> Value:
    if value.parts:
        return value.parts[at] if 0 <= at < len(value.parts) else value.weakened().derived(None)
    if isinstance(struct := contents(value.type), Struct):
        return value.derived(_fields(struct)[0][at], at)
    return value.derived(
        value.type if isinstance(value.type, Scalar) else element_type(value.type), at
    )


def convert(value: Value, type_: Type | None) -> Value:
    """An implicit or explicit cast, which may cut components off."""
    if type_ is None or value.type is type_ or value.type == type_:
        return value
    if not value.parts:
        number = fit(value.number, type_)
        result = Value(type_, value.sure, value.maybe, number, (), value.undefined, value.digest)
        has_shape = isinstance(value.type, Scalar | Vector) or isinstance(type_, Scalar)
        if number is not None or not has_shape:
            return result
        return result.computed_as(value.formula)
    if isinstance(type_, Scalar):
        return convert(value.parts[0], type_)
    wanted = part_types(type_)
    source, target = contents(value.type), contents(type_)
    if type(source) is type(target) and 0 < len(wanted) <= len(value.parts):
        return compose(type_, [convert(*pair) for pair in zip(value.parts, wanted, strict=False)])
    return construct(type_, [value])


def construct(type_: Type | None, items: Sequence[Value]) -> Value:
    """A constructor or an initialiser list: the items' scalars fill the type in order."""
    wanted = part_types(type_)
    if len(items) == 1 and not items[0].parts:
        return convert(items[0], type_)
    if len(wanted) == len(items) and all(map(_fills, items, wanted)):
        return compose(type_, [convert(*pair) for pair in zip(items, wanted, strict=True)])
    if not wanted:
        is_table = isinstance(type_, Array) and not isinstance(innermost(type_), Resource)
        return from_all(type_, items) if is_table else from_any(type_, items)
    slots = _leaves(Value(type_))
    leaves = [_leaves(item) for item in items]
    vague = [at for at, item in enumerate(items) if item.type is None]
    missing = len(slots) - sum(map(len, leaves))
    if missing > 0 and len(vague) == 1:
        leaves[vague[0]] += [items[vague[0]].derived(None) for _ in range(missing)]
    elif missing > 0 and vague:  # only the first and the last component are beyond doubt
        middle = [from_any(None, items) for _ in slots[2:]]
        leaves = [leaves[0][:1], middle, leaves[-1][-1:]]
    elif missing > 0:
        return from_any(type_, items)
    return _fill(type_, iter([leaf for item in leaves for leaf in item]).__next__)


def construct_unsized(array: Array, items: Sequence[Value]) -> Value:
    """`T x[] = {...}` has as many elements as the items fill."""
    if any(item.type is None for item in items):
        return from_any(array, items)
    scalars = sum(len(_leaves(item)) for item in items)
    length = scalars // len(_leaves(Value(known(array.element))))
    return construct(Array(array.element, length), items)


def _fills(item: Value, type_: Type | None) -> bool:
    return isinstance(type_, Scalar) or len(part_types(item.type)) == len(part_types(type_))


def _leaves(value: Value) -> list[Value]:
    parts = split(value)
    return [leaf for each in parts for leaf in _leaves(each)] if parts else [value]


def _fill(type_: Type | None, take: Callable[[], Value]) -> Value:
    if wanted := part_types(type_):
        return compose(type_, [_fill(each, take) for each in wanted])
    return convert(take(), type_)


class Choice(NamedTuple):
    """What decides between two values."""

    cause: Value
    takes_first: Term
    possible: tuple[bool, bool] = True, True  # False for one that may never be chosen


def choose(first: Value, second: Value, choice: Choice) -> Value:
    if first is second:
        return first
    if first.parts or second.parts:
        ones, others = split(first), split(second)
        if len(ones) == len(others):
            pairs = zip(ones, others, strict=True)
            return compose(first.type, [choose(*pair, choice) for pair in pairs])
    if first.number is not None and first.number == second.number:
        return first
    if first.undefined and second.undefined:
        return first
    is_open, trust = first.undefined or second.undefined, choice.possible
    if isinstance(first.type, Resource) and first.sure != second.sure and not is_open:
        trust = False, False  # DXIL cannot choose between resources: the optimiser must settle it
    sure = first.sure & second.sure
    sure |= (first.sure if trust[0] else 0) | (second.sure if trust[1] else 0)
    if all(trust) and not (is_open or first.resembles(second) or _may_agree(first, second)):
        sure |= choice.cause.sure
    result = from_all(first.type or second.type, (first, second, choice.cause), "?")
    result.sure = sure
    one, other = first.formula, second.formula
    if is_open or one.key == other.key:  # the optimiser takes an undefined value to be the other
        return result.computed_as(other if first.undefined else one)
    return result.computed(terms.PICK, choice.takes_first, other, one)


def _may_agree(first: Value, second: Value) -> bool:
    return (first.may_be_constant and not second.sure) or (
        second.may_be_constant and not first.sure
    )


def widened(before: Value, after: Value, choice: Value) -> Value:
    """A value that one pass of a loop changed, without the number that only that pass gives it."""
    if before is after or (after.number is not None and after.number == before.number):
        return after
    if after.parts and len(olds := split(before)) == len(after.parts):
        pairs = zip(olds, after.parts, strict=True)
        return compose(after.type, [widened(*pair, choice) for pair in pairs])
    result = from_all(after.type, (after, choice)).computed_as(after.formula)
    return (
        result.weakened()
        if after.may_be_constant or (before.undefined and not after.sure)
        else result
    )


def changes(before: Value, after: Value) -> Value:
    """The parts of `after` that are new."""
    if before is after:
        return NOTHING
    if after.parts and len(before.parts) == len(after.parts):
        return from_all(None, map(changes, before.parts, after.parts))
    return after


def alike(first: Value, second: Value) -> bool:
    """Whether nothing that the analysis knows tells them apart."""
    return first is second or (
        (first.sure, first.maybe, first.number) == (second.sure, second.maybe, second.number)
        and len(first.parts) == len(second.parts)
        and all(map(alike, first.parts, second.parts))
    )
