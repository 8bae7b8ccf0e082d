"""The things that a value can be read from, each with its bit."""

from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.program.types import (
    Array,
    Block,
    Interface,
    Resource,
    Struct,
    Type,
    Variable,
    all_fields,
    innermost,
)
from bindlens.program.usage.scope import Certainty, Global, known
from bindlens.program.usage.values import RUNTIME, Value, compose, part_types

Path = tuple[str | int, ...]  # field names and array indices
_MOST_SOURCES = 4096  # past this, an array's elements are not told apart


class Source(NamedTuple):
    """A resource or a buffer; or, with no path, the loose data of a global."""

    root: Variable
    path: Path | None


class Sources:
    def __init__(self) -> None:
        self.splits_arrays = False
        self._bits: dict[Source, int] = {}
        self._values: dict[Variable, Value] = {}

    def value(self, found: Global) -> Value:
        if (value := self._values.get(found.variable)) is None:
            root, member = found
            if member:
                value = self._expand(member.type, root, (member.name,), ())
            elif isinstance(innermost(root.type), Resource) and not self.splits_arrays:
                value = self._source(root.type, root, ())
            else:
                value = self._expand(root.type, root, (), None)
            self._values[found.variable] = value
        return value

    def judge(self, used: Value) -> dict[Variable, dict[Path | None, Certainty]]:
        """Every source of a value, by global."""
        found: dict[Variable, dict[Path | None, Certainty]] = {}
        for (root, path), bit in self._bits.items():
            if bit & used.maybe:
                certainty = Certainty.YES if bit & used.sure else Certainty.MAYBE
                found.setdefault(root, {})[path] = certainty
        return found

    def _bit(self, source: Source) -> int:
        return self._bits.setdefault(source, RUNTIME << len(self._bits) + 1)

    def _source(self, type_: Type, root: Variable, path: Path) -> Value:
        return Value(type_, self._bit(Source(root, path)), digest=hash((root, path)))

    def _expand(self, type_: Type, root: Variable, path: Path, buffer: Path | None) -> Value:
        """`buffer` leads to the block that holds the plain data here."""
        if not holds_resources(type_):
            return Value(known(type_), self._bit(Source(root, buffer)), digest=hash((root, path)))
        parts: list[Value] = []
        match type_:
            case Block(element=element):
                return self._expand(element, root, path, path)
            case Struct():
                fields = all_fields(type_)
                parts = [self._expand(f.type, root, (*path, f.name), buffer) for f in fields]
            case Array(element):
                count = len(part_types(type_)) if len(self._bits) < _MOST_SOURCES else 0
                if not count or (not path and isinstance(innermost(element), Block)):
                    parts = [self._expand(element, root, path, buffer)]
                    return compose(Array(element, None), parts)
                parts = [self._expand(element, root, (*path, at), buffer) for at in range(count)]
            case _:
                return self._source(type_, root, path)
        return compose(type_, parts)


def holds_resources(type_: Type) -> bool:
    element = innermost(type_)
    if isinstance(element, Struct):
        return _struct_holds_resources(element)
    return isinstance(element, Resource | Block)


@cached_on_owner
def _struct_holds_resources(struct: Struct) -> bool:
    return any(holds_resources(field.type) for field in all_fields(struct))


def is_uniform(parameter: Variable) -> bool:
    """Whether the host, and not the pipeline, supplies a parameter of an entry point."""
    is_object = isinstance(innermost(parameter.type), Resource | Interface)
    return is_object or "uniform" in parameter.modifiers
