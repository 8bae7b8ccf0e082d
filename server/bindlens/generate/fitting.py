"""Fits structs to a host's compiler, which aligns each type and would move what is misaligned."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import gcd

from bindlens.generate.libraries import Library
from bindlens.generate.model import Array, Field, Named, Record, Scalar, Type, arrays_in, innermost
from bindlens.layout.packing import ROW


def fit(records: Sequence[Record], library: Library) -> None:
    """Pack the records that need it, and use the library's types wherever they move nothing.

    Each record comes after those that it holds.
    """
    # For each record, the largest alignment that every place at which it is held has.
    allowed = defaultdict[Record, int](lambda: ROW)
    for record in reversed(records):
        allowed[record] = gcd(allowed[record], record.size)
        too_wide = (
            alignment
            for field in record.fields
            if isinstance(scalar := innermost(field.type), Scalar)
            if (alignment := _allowed(field, allowed[record])) < scalar.size
        )
        record.pack = min(too_wide, default=None)
        most = record.pack or allowed[record]
        for field in record.fields:
            if isinstance(inner := innermost(field.type), Record):
                allowed[inner] = gcd(allowed[inner], _allowed(field, most))
        ends = [field.offset for field in record.fields[1:]] + [record.size]
        record.fields = tuple(
            _with_library(field, end, most, library)
            for field, end in zip(record.fields, ends, strict=False)
        )
        if tail := record.tail:
            record.tail = _with_library(tail, tail.end, ROW, library)


def _allowed(field: Field, most: int) -> int:
    """The alignment that a field and each of its elements have."""
    return gcd(most, field.offset, *(array.stride for array in arrays_in(field.type)))


def _with_library(field: Field, end: int, most: int, library: Library) -> Field:
    def fitted(type_: Type, room: int, alignment: int) -> Type:
        if named := _named(type_, room, alignment, library):
            return named
        if not isinstance(type_, Array):
            return type_
        last_row = min(type_.stride, room - type_.stride * (type_.length - 1))
        return replace(type_, element=fitted(type_.element, last_row, gcd(alignment, type_.stride)))

    return replace(field, type=fitted(field.type, end - field.offset, gcd(most, field.offset)))


def _named(type_: Type, room: int, alignment: int, library: Library) -> Named | None:
    """A matrix with gaps is a library's matrix of longer vectors, if its last gap is free too."""
    match type_:
        case Scalar():
            scalar, key, size = type_, type_.name, type_.size
        case Array(Scalar() as scalar, length, _, "vector"):
            key, size = f"{scalar.name}{length}", type_.size
        case Array(Array(Scalar() as scalar), length, stride) if type_.is_matrix:
            key, size = f"{scalar.name}{length}x{stride // scalar.size}", length * stride
        case _:
            return None
    wanted = ROW if key in library.aligned else scalar.size
    fits = key in library.types and size <= room and wanted <= alignment
    return Named(library.types[key], size, wanted) if fits else None
