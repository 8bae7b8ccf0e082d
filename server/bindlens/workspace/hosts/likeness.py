"""Whether a host struct is a copy of a shader's, and not just about the same things."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from bindlens.hosts import HostArray, HostType
from bindlens.layout.types import PointerShape, TypeLayout

ENOUGH = 3  # shared names; two will do if they are most of the smaller side
_COMMONPLACE = frozenset(
    {"position", "pos", "color", "colour", "normal", "tangent", "uv", "texcoord"}
    | {"width", "height", "depth", "x", "y", "z", "w"}
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_OWNERS = (  # how the names of types start that keep their data elsewhere
    *(f"std::{name}" for name in ("vector", "string", "wstring", "map", "unordered_", "function")),
    *(f"std::{name}_ptr" for name in ("unique", "shared", "weak")),
    *("ComPtr<", "Microsoft::WRL::", "Vec<", "String", "string", "Box<", "List<"),
)


def is_copy(shader: Sequence[str], host: Sequence[str], *, is_near: bool) -> bool:
    """Both are the keys of members in order. A struct from a distant header needs more."""
    shared = [key for key in shader if key in host]
    if len(shared) < 2:
        return False
    if len(shared) < ENOUGH and min(len(shader), len(host)) > ENOUGH:
        return False
    if not is_near and 2 * len(shared) <= max(len(shader), len(host)):
        return False
    places = [host.index(key) for key in shared]
    if len(shared) < ENOUGH and places[0] > places[1] and max(len(shader), len(host)) > ENOUGH:
        return False
    # Either side may go on after the other ends, but up to there they must be mostly the same.
    longest = max(shader.index(shared[-1]), *places) + 1
    return 2 * len(shared) >= longest and 2 * _in_order(places) >= len(shared)


def is_chance(shared: Iterable[str], struct: str, names: Iterable[str]) -> bool:
    """A vertex has a position and a color, and so has a light. Then the types' names decide."""
    return _COMMONPLACE.issuperset(shared) and not is_named_alike(struct, names)


def is_named_alike(struct: str, names: Iterable[str]) -> bool:
    return not _words(struct).isdisjoint(_words(" ".join(names)))


def _words(name: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(name)}


def is_plain_data(host: HostType, shader: TypeLayout) -> bool:
    """A struct with a vtable, pointers or containers is not copied to a GPU."""
    members = host.members
    if not members or members[0].offset:
        return False
    if any(member.written.type.startswith(_OWNERS) for member in members):
        return False
    has_pointers = any(isinstance(one.type.shape, PointerShape) for one in shader.members)
    return has_pointers or not any(_is_pointer(member.type) for member in members)


def _is_pointer(type_: HostType) -> bool:
    shape = type_.shape
    return (
        _is_pointer(shape.element)
        if isinstance(shape, HostArray)
        else isinstance(shape, PointerShape)
    )


def _in_order(places: Sequence[int]) -> int:
    """The length of the longest rising run, which need not be contiguous."""
    ends: list[int] = []
    for place in places:
        at = bisect_left(ends, place)
        ends[at : at + 1] = [place]
    return len(ends)
