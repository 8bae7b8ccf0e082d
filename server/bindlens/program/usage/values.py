"""Abstract values: a number where one is known, and the globals that each part was read from."""

from collections.abc import Callable, Iterable, Sequence

from bindlens.caches import cached_on_owner
from bindlens.expressions.arithmetic import Number, wrap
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
from bindlens.program.usage.bounds import Implied
from bindlens.program.usage.scope import known

RUNTIME = 1  # the source that stands for inputs, and for all else that no compiler can foresee
BOOL, INT, FLOAT = Scalar("bool", 4), Scalar("int", 4), Scalar("float", 4)
_LONGEST_ARRAY = 64  # whose elements are told apart
_HEAVIEST_ARRAY = 512
_NO_BOUNDS = Implied()


class Value:
    """Immutable. Two values are the same object only if they are equal when the shader runs."""

    __slots__ = (
        "choices",
        "implied",
        "mark",
        "maybe",
        "number",
        "parts",
        "sure",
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
        mark: int = 0,
    ) -> None:
        self.type = type_
        # Sets of sources, a bit each. With no sure one, the optimiser may well know the value.
        self.sure = sure  # no optimiser can compute it without these
        self.maybe = maybe | sure
        self.number = number  # of every component
        self.choices: tuple[Number, ...] = () if number is None else (number,)  # it is one of these
        self.parts = parts  # fields, elements, rows or components; none if all are alike
        self.undefined = undefined
        self.implied = _NO_BOUNDS  # if it is a condition
        # A digest of how it was computed. An optimiser may find two with the same one equal.
        self.mark = mark if number is None else hash((number,))

    def like(self, type_: Type | None, step: int | str = "") -> "Value":
        """One of its parts, or the result of an operation on it."""
        mark = hash((self.mark, step))
        return Value(type_, self.sure, self.maybe, self.number, (), self.undefined, mark)

    @property
    def shaky(self) -> bool:
        """Whether it was read from something, and yet may turn out to be a constant."""
        return bool(self.maybe) and not self.sure

    def resembles(self, other: "Value") -> bool:
        return self.mark == other.mark and self.maybe == other.maybe

    def weakened(self) -> "Value":
        return Value(self.type, 0, self.maybe)


NOTHING = Value(None)


def mix(type_: Type | None, values: Iterable[Value], operation: str = "") -> Value:
    """Something computed from all of these."""
    sure = maybe = mark = 0
    for value in values:
        sure |= value.sure
        maybe |= value.maybe
        mark += value.mark
    return Value(type_, sure, maybe, None, (), False, hash((mark, operation)))


def blur(type_: Type | None, values: Sequence[Value]) -> Value:
    """Something whose every part comes from one or another of these."""
    sure = -1 if values else 0
    for value in values:
        sure &= blur(None, value.parts).sure if value.parts else value.sure
    return Value(type_, sure, mix(None, values).maybe)


def compose(type_: Type | None, parts: Sequence[Value]) -> Value:
    whole = mix(type_, parts)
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
    """Its members, with nested structs and arrays written out."""
    count, element = element_count(type_), innermost(type_)
    each = _struct_weight(element) if isinstance(element, Struct) else 1
    return each * count if isinstance(count, int) else each


@cached_on_owner
def _struct_weight(struct: Struct) -> int:
    return sum(_weight(field.type) for field in all_fields(struct))


def split(value: Value) -> Sequence[Value]:
    """Its parts; none for a scalar, or if the type does not tell."""
    return value.parts or [value.like(type_, at) for at, type_ in enumerate(part_types(value.type))]


def part(value: Value, at: int) -> Value:
    if value.parts:
        return value.parts[at] if 0 <= at < len(value.parts) else value.weakened().like(None)
    if isinstance(struct := contents(value.type), Struct):
        return value.like(_fields(struct)[0][at], at)
    return value.like(
        value.type if isinstance(value.type, Scalar) else element_type(value.type), at
    )


def scalar_of(type_: Type | None) -> Scalar | None:
    if isinstance(type_, Vector | Matrix):
        return type_.element
    return type_ if isinstance(type_, Scalar) else None


def is_real(scalar: Scalar) -> bool:
    return "int" not in scalar.name and scalar.name not in ("bool", "dword")


def fit(number: Number | None, type_: Type | None) -> Number | None:
    """The number as this type holds it."""
    if number is None or (scalar := scalar_of(type_)) is None:
        return number
    if not abs(number) < 2**64:
        return None
    if scalar.name == "bool":
        return bool(number)
    if is_real(scalar):
        return float(number)
    return wrap(int(number), 8 * scalar.size, unsigned="uint" in scalar.name)


def convert(value: Value, type_: Type | None) -> Value:
    """An implicit or explicit cast, which may cut components off."""
    if type_ is None or value.type is type_ or value.type == type_:
        return value
    if not value.parts:
        number = fit(value.number, type_)
        result = Value(type_, value.sure, value.maybe, number, (), value.undefined, value.mark)
        if number is None and value.choices:
            result.choices = tuple(fit(choice, type_) or 0 for choice in value.choices)
        return result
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
        return mix(type_, items) if is_table else blur(type_, items)
    slots = _leaves(Value(type_))
    leaves = [_leaves(item) for item in items]
    vague = [at for at, item in enumerate(items) if item.type is None]
    missing = len(slots) - sum(map(len, leaves))
    if missing > 0 and len(vague) == 1:
        leaves[vague[0]] += [items[vague[0]].like(None) for _ in range(missing)]
    elif missing > 0 and vague:  # only the first and the last component are beyond doubt
        middle = [blur(None, items) for _ in slots[2:]]
        leaves = [leaves[0][:1], middle, leaves[-1][-1:]]
    elif missing > 0:
        return blur(type_, items)
    return _fill(type_, iter([leaf for item in leaves for leaf in item]).__next__)


def construct_unsized(array: Array, items: Sequence[Value]) -> Value:
    """`T x[] = {...}` has as many elements as the items fill."""
    if any(item.type is None for item in items):
        return blur(array, items)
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


def choose(first: Value, second: Value, choice: Value, trust: tuple[bool, bool]) -> Value:
    """One or the other, as `choice` decides. An untrusted one may never be chosen."""
    if first is second:
        return first
    if first.parts or second.parts:
        ones, others = split(first), split(second)
        if len(ones) == len(others):
            pairs = zip(ones, others, strict=True)
            return compose(first.type, [choose(*pair, choice, trust) for pair in pairs])
    if first.number is not None and first.number == second.number:
        return first
    if first.undefined and second.undefined:
        return first
    is_open = first.undefined or second.undefined
    if isinstance(first.type, Resource) and first.sure != second.sure and not is_open:
        trust = False, False  # DXIL cannot choose between resources: the optimiser must settle it
    sure = first.sure & second.sure
    sure |= (first.sure if trust[0] else 0) | (second.sure if trust[1] else 0)
    if all(trust) and not (is_open or first.resembles(second) or _may_agree(first, second)):
        sure |= choice.sure
    result = mix(first.type or second.type, (first, second, choice), "?")
    result.sure = sure
    if first.choices and second.choices and len(first.choices) < _LONGEST_ARRAY:
        result.choices = tuple({*first.choices, *second.choices})
    return result


def _may_agree(first: Value, second: Value) -> bool:
    return (first.shaky and not second.sure) or (second.shaky and not first.sure)


def forget(before: Value, after: Value, choice: Value) -> Value:
    """What a loop's first pass made of a value, as any pass might leave it."""
    if before is after or (after.number is not None and after.number == before.number):
        return after
    if after.parts and len(olds := split(before)) == len(after.parts):
        pairs = zip(olds, after.parts, strict=True)
        return compose(after.type, [forget(*pair, choice) for pair in pairs])
    result = mix(after.type, (after, choice))
    return result.weakened() if after.shaky or (before.undefined and not after.sure) else result


def changes(before: Value, after: Value) -> Value:
    """The parts of `after` that are new."""
    if before is after:
        return NOTHING
    if after.parts and len(before.parts) == len(after.parts):
        return mix(None, map(changes, before.parts, after.parts))
    return after


def alike(first: Value, second: Value) -> bool:
    """Whether nothing that the analysis knows tells them apart."""
    return first is second or (
        (first.sure, first.maybe, first.number) == (second.sure, second.maybe, second.number)
        and len(first.choices) == len(second.choices)
        and len(first.parts) == len(second.parts)
        and all(map(alike, first.parts, second.parts))
    )
