"""The two ideas that every cache of the preprocessor is built from."""

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")

_VARIANTS = 8


class Recent(Generic[_K, _V]):
    """A bounded map that keeps a few variants for each key, and forgets what is no longer used."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._young: dict[_K, list[_V]] = {}
        self._old: dict[_K, list[_V]] = {}

    def variants(self, key: _K) -> list[_V]:
        """The key's own list, newest first."""
        found = self._young.get(key)
        if found is None:
            found = self._old.pop(key, None) or []
            if len(self._young) >= self.capacity:
                self.age()
            self._young[key] = found
        return found

    def add(self, key: _K, value: _V) -> _V:
        variants = self.variants(key)
        variants[:] = value, *variants[: _VARIANTS - 1]
        return value

    def age(self) -> None:
        """Forget what was not used since the last time."""
        self._young, self._old = {}, self._young


class Assumptions(NamedTuple):
    """What a result assumed about a table: the entries that it found, and those that it did not."""

    present: Mapping[str, object]
    absent: set[str]

    @classmethod
    def about(cls, names: set[str], table: Mapping[str, object]) -> "Assumptions":
        present = {name: table[name] for name in table.keys() & names}
        return cls(present, names.difference(present) if present else names)

    def hold(self, table: Mapping[str, object]) -> bool:
        return self.present.items() <= table.items() and table.keys().isdisjoint(self.absent)
