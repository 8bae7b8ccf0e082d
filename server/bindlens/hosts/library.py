"""The types of well-known libraries, whose source is never read."""

import re
from collections.abc import Mapping

from bindlens.hosts.model import HostType
from bindlens.layout.packing import round_up
from bindlens.layout.types import MatrixShape, ScalarShape, VectorShape

_SIZES = {
    1: "bool int8_t uint8_t",
    2: "int16_t uint16_t float16_t",
    4: "int uint float",
    8: "int64_t uint64_t double",
}
SCALARS = {
    name: HostType(size, size, ScalarShape(name, size))
    for size, names in _SIZES.items()
    for name in names.split()
}
SCALARS |= {"half": SCALARS["float16_t"], "int32_t": SCALARS["int"], "uint32_t": SCALARS["uint"]}
_DESCRIPTION = re.compile(rf"({'|'.join(SCALARS)})(?:([1-4])(?:x([1-4]))?)?")


def vector(component: HostType, length: int, alignment: int = 0) -> HostType:
    """With an alignment, its size is rounded up to that."""
    if not isinstance(component.shape, ScalarShape):
        return HostType(component.size * length, component.alignment, doubt=component.doubt)
    alignment, size = alignment or component.alignment, component.size * length
    return HostType(round_up(size, alignment), alignment, VectorShape(component.shape, length))


def matrix(line: HostType, count: int, *, row_major: bool) -> HostType:
    """So many rows, or else columns, each of which is the vector `line`."""
    shape = None
    if isinstance(line.shape, VectorShape):
        scalar, length = line.shape
        rows, columns = (count, length) if row_major else (length, count)
        shape = MatrixShape(scalar, rows, columns, row_major, line.size)
    return HostType(line.size * count, line.alignment, shape, line.doubt)


def described(text: str, size: int | None = None, alignment: int | None = None) -> HostType | None:
    """A type that is spelled as in HLSL and tightly packed: `uint`, `float3`, `float3x4`.

    An empty text is so many opaque bytes. None means that the description makes no sense.
    """
    match = _DESCRIPTION.fullmatch(text)
    if not match and (text or not size):
        return None
    kind = SCALARS[match[1]] if match else HostType(0)
    if match and match[3]:
        kind = matrix(vector(kind, int(match[3])), int(match[2]), row_major=True)
    elif match and match[2]:
        kind = vector(kind, int(match[2]))
    alignment = kind.alignment if alignment is None else alignment
    if alignment <= 0 or alignment & alignment - 1:
        return None
    size = round_up(kind.size, alignment) if size is None else size
    return None if size < kind.size or size % alignment else HostType(size, alignment, kind.shape)


def table(rows: Mapping[str, str], prefix: str = "") -> dict[str, HostType]:
    """Each row has a description and the names that it describes, as in "float4 @16": "A B".

    A matrix with a `^` before it is transposed: `^float4x3` is four columns of three.
    """
    types: dict[str, HostType] = {}
    for description, names in rows.items():
        text, _, alignment = description.partition(" @")
        kind = described(text.lstrip("^"), alignment=int(alignment) if alignment else None)
        assert kind, description
        if text[0] == "^" and isinstance(shape := kind.shape, MatrixShape):
            shape = shape._replace(rows=shape.columns, columns=shape.rows, row_major=False)
            kind = kind._replace(shape=shape)
        types |= dict.fromkeys([prefix + name for name in names.split()], kind)
    return types
