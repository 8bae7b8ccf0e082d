"""Reading and writing the fields, components and elements of abstract values."""

import re

from bindlens.program.builtins import BOOL, FLOAT
from bindlens.program.types import Array, Intrinsic, Matrix, Resource, Scalar, Struct, Type, Vector
from bindlens.program.usage import terms
from bindlens.program.usage.scope import known
from bindlens.program.usage.values import (
    Choice,
    Value,
    choose,
    compose,
    contents,
    convert,
    element_type,
    field_index,
    from_all,
    from_any,
    part,
    split,
)

_MATRIX_ELEMENT = re.compile(r"_(m?)(\d)(\d)")


def read_member(base: Value, name: str) -> Value:
    type_ = contents(base.type)
    if isinstance(type_, Struct):
        if (at := field_index(type_, name)) is not None:
            return part(base, at)
    elif isinstance(type_, Scalar | Vector | Matrix) and (paths := _swizzle(name)):
        picked = [_read_path(base, path) for path in paths]
        if len(picked) == 1:
            return picked[0]
        vector = Vector(type_ if isinstance(type_, Scalar) else type_.element, len(picked))
        if base.parts:
            return compose(vector, picked)
        swizzled = base.derived(vector, name)
        if base.number is None:
            swizzled.computed(terms.SWIZZLE, *[each.formula for each in picked])
        return swizzled
    elif isinstance(type_, Resource):  # `mips` and `sample`
        return base.derived(Array(type_, None))
    return from_any(None, [base]) if base.parts else base.derived(None, name)


def write_member(base: Value, name: str, value: Value) -> Value:
    type_ = contents(base.type)
    if isinstance(type_, Struct):
        if (at := field_index(type_, name)) is not None:
            return _write_path(base, (at,), value)
    elif isinstance(type_, Scalar | Vector | Matrix) and (paths := _swizzle(name)):
        for at, path in enumerate(paths):
            base = _write_path(base, path, part(value, at))
        return base
    return from_any(base.type, [base, value])


def read_index(base: Value, index: Value) -> Value:
    type_ = contents(base.type)
    if isinstance(type_, Resource):
        return from_all(texel_type(type_), (base, index))
    if isinstance(type_, Intrinsic):  # a patch, or the records of a node
        first = type_.arguments[0] if type_.arguments else None
        return from_all(None if isinstance(first, int) else known(first), (base, index))
    if not base.parts:
        if isinstance(type_, Vector) and index.number is not None:
            return part(base, int(index.number))
        element = base.derived(element_type(type_))
        if base.number is not None or base.undefined:
            return element
        return from_all(element.type, (element, index))
    if isinstance(type_, Array) and type_.length is None:  # one part stands for all
        return _indexed_by(base.parts[0], index)
    if index.number is not None:
        return part(base, int(index.number))
    result = base.parts[0]
    for at, other in enumerate(base.parts[1:], 1):
        result = choose(other, result, _is_at(index, at))
    if result.term and result.term.operator == terms.PICK and result not in base.parts:
        result.computed(terms.PICK, index.formula, *[each.formula for each in base.parts])
    return result


def write_index(base: Value, index: Value, value: Value) -> Value:
    if not (parts := split(base)):
        written = (index, value) if base.undefined else (base, index, value)
        return (
            from_all(base.type, written)
            if isinstance(base.type, Array)
            else from_any(base.type, written)
        )
    if index.number is not None:
        return _write_path(base, (int(index.number),), value)
    # An element that was never written must not hide the index, as it may hide a condition.
    olds = [Value(old.type) if old.undefined else old for old in parts]
    news = [choose(convert(value, old.type), old, _is_at(index, at)) for at, old in enumerate(olds)]
    return compose(base.type, news)


def _is_at(index: Value, at: int) -> Choice:
    return Choice(index, terms.apply("==", BOOL, index.formula, terms.constant(at)))


def texel_type(resource: Resource) -> Type | None:
    if resource.element is None and not resource.traits.raw:
        return Vector(FLOAT, 4)
    return known(resource.element)


def _indexed_by(value: Value, index: Value) -> Value:
    if value.parts:
        return compose(value.type, [_indexed_by(each, index) for each in value.parts])
    return from_all(value.type, (value, index))


def _swizzle(name: str) -> tuple[tuple[int, ...], ...]:
    """The path to each component of `xzy` or `_m01_m10`; none if it is neither."""
    for letters in ("xyzw", "rgba"):
        if not name.strip(letters):
            return tuple([(letters.index(letter),) for letter in name])
    return tuple(
        (int(row) - (not zero_based), int(column) - (not zero_based))
        for zero_based, row, column in _MATRIX_ELEMENT.findall(name)
    )


def _read_path(value: Value, path: tuple[int, ...]) -> Value:
    for at in path:
        value = value if isinstance(value.type, Scalar) else part(value, at)
    return value


def _write_path(base: Value, path: tuple[int, ...], value: Value) -> Value:
    if not path or isinstance(base.type, Scalar):
        return convert(value, base.type)
    parts = list(split(base))
    if not 0 <= path[0] < len(parts):
        return from_any(base.type, [base, value])
    parts[path[0]] = _write_path(parts[path[0]], path[1:], value)
    return compose(base.type, parts)
