"""What only OpenGL binds: samplers inside structs, and atomic counters that share a buffer."""

from collections import defaultdict
from collections.abc import Iterator

from bindlens.compilers.glslang.declarations import Global, number, sort_of
from bindlens.compilers.glslang.options import Sort
from bindlens.findings import Doubt
from bindlens.invocation import Language
from bindlens.layout.facts import Overlap, Verdict
from bindlens.layout.model import Binding, Kind, Reason, Why
from bindlens.layout.ranges import overlaps
from bindlens.layout.reflect import declared, new_binding
from bindlens.program.types import Array, Resource, Struct, Type, Variable, element_count, innermost

_KINDS = {
    Sort.UNIFORM_BLOCK: Kind.UNIFORM_BLOCK,
    Sort.STORAGE_BLOCK: Kind.STORAGE_BLOCK,
    Sort.IMAGE: Kind.IMAGE_UNIT,
    Sort.ATOMIC_COUNTER: Kind.ATOMIC_COUNTER,
}
_COUNTER_BYTES = 4


def kind_of(declaration: Global) -> Kind:
    """A binding on anything else, as glslang puts on a struct, can only be a texture unit."""
    if declaration.sort is None or isinstance(innermost(declaration.variable.type), Struct):
        return Kind.TEXTURE_UNIT
    return _KINDS.get(declaration.sort, Kind.TEXTURE_UNIT)


def member_units(root: Variable) -> Iterator[Binding]:
    """A struct's samplers and images. No binding can be written for them, so the host sets it."""
    for name, field, whole in _resources(root.name, root.type, ()):
        kind = _KINDS.get(sort_of(innermost(field.type)) or Sort.COMBINED, Kind.TEXTURE_UNIT)
        binding = new_binding(field, kind, Reason(Why.HOST), None, Language.GLSL)
        binding.name, binding.root = name, declared(root)
        binding.descriptors = count = element_count(whole)
        binding.count = count if isinstance(count, int) else 1
        yield binding


def _resources(
    name: str, type_: Type, around: tuple[Array, ...]
) -> Iterator[tuple[str, Variable, Type]]:
    """Each with its type, inside the dimensions of all the arrays around it."""
    while isinstance(type_, Array):
        around, type_ = (type_, *around), type_.element
    for field in type_.fields if isinstance(type_, Struct) else ():
        if isinstance(innermost(field.type), Resource):
            whole = field.type
            for array in around:
                whole = Array(whole, array.length)
            yield f"{name}.{field.name}", field, whole
        else:
            yield from _resources(f"{name}.{field.name}", field.type, around)


class Counters:
    """Gives atomic counters their offsets. One without follows the last of its binding."""

    def __init__(self) -> None:
        self._next: dict[int, int | Doubt] = defaultdict(int)
        self._runs: dict[int, list[tuple[int, int, Binding]]] = defaultdict(list)

    def set_default(self, statement: Variable) -> None:
        index, offset = number(statement, "binding"), number(statement, "offset")
        if isinstance(index, int) and offset is not None:
            self._next[index] = offset

    def place(self, binding: Binding, declaration: Global) -> None:
        index, count = declaration.binding, declaration.descriptors
        if not isinstance(index, int):
            return
        written = number(declaration.variable, "offset")
        offset = self._next[index] if written is None else written
        if isinstance(offset, Doubt):
            binding.doubt = self._next[index] = offset
        elif isinstance(count, int):
            binding.offset, size = offset, _COUNTER_BYTES * count
            self._next[index] = offset + size
            self._runs[index].append((offset, size, binding))
        else:
            binding.offset, self._next[index] = offset, count or offset

    def overlaps(self) -> Iterator[Overlap]:
        for runs in self._runs.values():
            yield from (Overlap(*pair, Verdict.REFUSES) for pair in overlaps(runs))
