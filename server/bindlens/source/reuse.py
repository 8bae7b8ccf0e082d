"""How the preprocessor decides that an earlier result still holds.

The same text expands differently under different macros. So a cache keeps several variants for
each key, and each variant records what it assumed about the macros.
"""

import sys
from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

_K = TypeVar("_K")
_V = TypeVar("_V")

_VARIANTS = 8


def add_variant(variants: list[_V], newest: _V, most: int = _VARIANTS) -> _V:
    """Put a variant first in its list, and drop the oldest if there are too many."""
    variants[:] = newest, *variants[: most - 1]
    return newest


class VersionCache(Generic[_K, _V]):
    """The results that this version of a file, or the version before it, has used.

    An LRU would not do here: it would fill up with old versions of the lines that are being typed.
    """

    def __init__(self) -> None:
        self.capacity = 0  # the number of keys at which older results are dropped without an edit
        self._current: dict[_K, list[_V]] = {}
        self._previous: dict[_K, list[_V]] = {}

    def variants(self, key: _K) -> list[_V]:
        """The key's own list, newest first."""
        found = self._current.get(key)
        if found is None:
            found = self._previous.pop(key, None) or []
            if len(self._current) >= self.capacity:
                self.next_version()
            self._current[key] = found
        return found

    def add(self, key: _K, value: _V) -> _V:
        return add_variant(self.variants(key), value)

    def next_version(self) -> None:
        """Forget the results that were not used since the last call."""
        self._current, self._previous = {}, self._current


class Assumptions(NamedTuple):
    """What a result assumed about a table: the entries that it found, and those that it did not."""

    present: Mapping[str, object]
    absent: tuple[str, ...]  # interned, since the same words stand in every version of some lines

    @classmethod
    def about(cls, names: set[str], table: Mapping[str, object]) -> "Assumptions":
        present = {name: table[name] for name in table.keys() & names}
        return cls(present, tuple(map(sys.intern, names.difference(present))))

    def hold(self, table: Mapping[str, object]) -> bool:
        return self.present.items() <= table.items() and table.keys().isdisjoint(self.absent)
