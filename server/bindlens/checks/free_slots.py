"""Where in a layout there is room for a resource."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count as numbers

from bindlens.findings import Claim
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import REGISTERS, Binding, Kind, Layout
from bindlens.layout.ranges import Ranges


class FreeSlots:
    def __init__(self, layout: Layout, held_elsewhere: Iterable[Claim] = ()) -> None:
        """`held_elsewhere` has the slots that other shaders and variants take."""
        target = layout.invocation.target
        self._api = APIS[target]
        self._bindings: dict[tuple[Kind, int], list[Binding]] = defaultdict(list)
        self._claims: dict[tuple[str, int], list[Claim]] = defaultdict(list)
        self._taken: dict[tuple[Kind, int], Ranges] = {}
        for binding in layout.bindings:
            self._bindings[binding.kind, binding.space].append(binding)
        for claim in held_elsewhere:
            if claim.target is target:
                self._claims[claim.kind, claim.space].append(claim)

    def fitting(
        self, kind: Kind, space: int, count: int | None = 1, without: Declaration | None = None
    ) -> Iterator[int]:
        """In rising order, where a run of `count` would fit. `without` gives up its own slots."""
        others = (b for b in self._bindings[kind, space] if b.root is not without)
        claims = (c for c in self._claims[kind, space] if without and c.owner != without.path)
        taken = _ranges(others, claims) if without else self._ranges(kind, space)
        index = taken.first_fit(count)
        while index is not None and self._exists(kind, index, count):
            yield index
            index = taken.first_fit(count, index + 1)

    def first_from(self, kind: Kind, space: int, lowest: int) -> int:
        return self._ranges(kind, space).first_fit(1, lowest) or 0

    def next_for(self, binding: Binding, count: int | None) -> tuple[int, int] | None:
        """The space and index of a run after the binding, or else before it or in a new space."""
        kind, space = binding.kind, binding.space
        taken = self._ranges(kind, space)
        index = taken.first_fit(count, binding.index or 0)
        if index is None or not self._exists(kind, index, count):
            index = taken.first_fit(count)
        if index is not None and not self._exists(kind, index, count):
            return None
        if index is None or (count is None and kind in REGISTERS and binding.index is None):
            space, index = next(n for n in numbers(space) if self._is_empty(kind, n)), 0
        return (space, index) if space == binding.space or self._api.has_register_spaces else None

    def _exists(self, kind: Kind, index: int, count: int | None) -> bool:
        """Whether some device can have this run of slots."""
        limit = self._api.slots.get(kind)
        return not limit or limit.by_device or index + (count or 1) <= limit.most

    def _is_empty(self, kind: Kind, space: int) -> bool:
        return not (self._bindings[kind, space] or self._claims[kind, space])

    def _ranges(self, kind: Kind, space: int) -> Ranges:
        key = kind, space
        if key not in self._taken:
            self._taken[key] = _ranges(self._bindings[key], self._claims[key])
        return self._taken[key]


def _ranges(bindings: Iterable[Binding], claims: Iterable[Claim]) -> Ranges:
    """An unused resource keeps the slot that is written on it, but not one that it would take."""
    taken = Ranges()
    for binding in bindings:
        if binding.index is not None and not (binding.dropped and binding.reason.automatic):
            taken.claim(binding.index, binding.count, binding.name)
    for claim in claims:
        taken.claim(claim.first, claim.length, claim.owner)
    return taken
