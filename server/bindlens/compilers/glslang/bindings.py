"""Descriptor bindings: as written, shifted, or chosen by `--auto-map-bindings`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bindlens.compilers.glslang.declarations import Global
from bindlens.compilers.glslang.options import Client, Options, Shift, Sort
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Language, Stage
from bindlens.layout.facts import MissingBinding, Overlap, Verdict
from bindlens.layout.model import Binding, Fact, Kind, Reason, Status, Why
from bindlens.layout.ranges import Ranges, overlapping_bindings
from bindlens.layout.reflect import declared, new_binding
from bindlens.program.types import Struct, innermost

_IMAGES = (Sort.SAMPLER, Sort.TEXTURE, Sort.COMBINED, Sort.IMAGE)
# Without a binding, these are refused. The other sorts quietly get binding 0.
_MUST_BE_BOUND = {
    Client.VULKAN: {Sort.UNIFORM_BLOCK, Sort.STORAGE_BLOCK, Sort.ATOMIC_COUNTER, *_IMAGES},
    Client.OPENGL: {Sort.UNIFORM_BLOCK, Sort.STORAGE_BLOCK, Sort.ATOMIC_COUNTER},
    Client.NONE: {Sort.ATOMIC_COUNTER},
}


class BindingRequest(NamedTuple):
    """A binding to fill in, with what was written for it."""

    binding: Binding
    declaration: Global


def unplaced_binding(declaration: Global) -> Binding:
    binding = new_binding(
        declaration.variable, Kind.BINDING, declaration.reason, None, Language.GLSL
    )
    binding.descriptors = declaration.descriptors
    return binding


class Binder:
    """Binds the resources of one stage."""

    def __init__(
        self,
        options: Options,
        stage: Stage | None,
        is_live: Callable[[Binding], Status],
        *,
        heaps: bool,
    ) -> None:
        """With `heaps`, the shader has asked for `GL_EXT_descriptor_heap`."""
        self.facts: list[Fact] = []
        self.doubt: Doubt | None = None  # something that may take a binding in any set
        self._options = options
        self._is_live = is_live
        self._must_be_bound = set() if heaps else _MUST_BE_BOUND[options.client]
        self._shifts = _shifts_of(options.shifts, stage)
        defaults = [default for default in options.default_sets if default.stage in (None, stage)]
        self._default_set = defaults[0] if len(defaults) == 1 else None
        # A resource that is left on binding 0 does no harm there if it is unused, if the host can
        # move it (OpenGL), or if it is read from a heap.
        self._zero_is_harmless = heaps or options.client is not Client.VULKAN
        self._harmless: set[Binding] = set()
        self._taken: dict[tuple[Sort | None, int], Ranges] = defaultdict(Ranges)

    def bind(self, requests: Sequence[BindingRequest]) -> None:
        implicit = []
        for request in requests:
            self._choose_set_and_count(*request)
            if request.declaration.binding is None:
                implicit.append(request)
            else:
                self._bind_written(*request)
        # Those that name their set go first.
        for request in sorted(implicit, key=lambda request: request.declaration.set is None):
            self._bind_implicit(*request)
        self.facts += self._overlaps(requests)

    def _choose_set_and_count(self, binding: Binding, declaration: Global) -> None:
        written = declaration.set
        if isinstance(written, int):
            binding.space = written
        elif written:
            binding.doubt = self.doubt = written
            binding.unknown_space = True
        elif self._default_set and self._options.client is Client.VULKAN:
            binding.space = self._default_set.number
            binding.reason = binding.reason._replace(flag=self._default_set.flag)
        if (
            self._options.client is not Client.VULKAN
            and declaration.sort is not Sort.ATOMIC_COUNTER
        ):
            count = binding.descriptors  # in OpenGL each element has a binding of its own
            if isinstance(count, int):
                binding.count = count
            elif count:  # glslang gives an unbounded array a single binding.
                binding.doubt = count

    def _ranges(self, declaration: Global) -> Ranges:
        """Slots are counted in the set that was written, even if a flag then moves them."""
        sort = declaration.sort if self._options.number_sorts_apart else None
        return self._taken[sort, _written_set(declaration)]

    def _shift(self, binding: Binding, declaration: Global) -> int:
        if not self._shifts:
            return 0
        sort = declaration.sort
        if sort is None:
            doubt = Doubt(DoubtKind.SHIFT_BY_TYPE, binding.name, declaration.variable.span)
            binding.doubt = binding.doubt or doubt
            return 0
        for_its_set = self._shifts.get((sort, _written_set(declaration)))
        shift = for_its_set or self._shifts.get((sort, None))
        if shift is None or not shift.amount:
            return 0
        binding.reason = binding.reason._replace(flag=shift.flag, shift=shift.amount)
        return shift.amount

    def _bind_written(self, binding: Binding, declaration: Global) -> None:
        if isinstance(declaration.binding, int):
            binding.index = declaration.binding + self._shift(binding, declaration)
        else:
            binding.doubt = declaration.binding
        if self._options.map_bindings and declaration.sort is not Sort.ATOMIC_COUNTER:
            ranges = self._ranges(declaration)
            ranges.doubt = ranges.doubt or binding.doubt
            if binding.index is not None:
                ranges.claim(binding.index, binding.count, binding.name)

    def _bind_implicit(self, binding: Binding, declaration: Global) -> None:
        variable, sort = declaration.variable, declaration.sort
        plain_struct = isinstance(innermost(variable.type), Struct) and binding.root is not None
        excused = plain_struct or variable.annotations.qualifier("buffer_reference")
        if plain_struct and self._options.client is not Client.VULKAN:
            self._harmless.add(binding)  # glslang may number it, but nothing is bound to a struct
        if self._options.map_bindings and sort is not Sort.ATOMIC_COUNTER:
            use = self._is_live(binding)
            if use is not Status.UNUSED:
                self._map(binding, declaration, use)
                return
            self._harmless.add(binding)
        elif not self._options.map_bindings and sort in self._must_be_bound and not excused:
            self.facts.append(MissingBinding(declared(variable), Verdict.REFUSES))
            return
        if self._options.client is Client.NONE:
            binding.reason = Reason(Why.HOST)
        elif not plain_struct:
            binding.index = 0
            if self._zero_is_harmless:
                self._harmless.add(binding)

    def _map(self, binding: Binding, declaration: Global, use: Status) -> None:
        ranges = self._ranges(declaration)
        index = ranges.first_fit(binding.count, self._shift(binding, declaration))
        assert index is not None  # no run is unbounded
        binding.index = index
        binding.reason = binding.reason._replace(
            why=Why.FIRST_FREE, after=ranges.owner_below(index)
        )
        ranges.claim(index, binding.count, binding.name)
        if use is Status.UNDECIDED and not binding.doubt:
            doubt = Doubt(DoubtKind.MAYBE_USED, binding.name, declaration.variable.span)
            binding.doubt = ranges.doubt or doubt
        ranges.doubt = binding.doubt = binding.doubt or ranges.doubt or self.doubt

    def _overlaps(self, requests: Sequence[BindingRequest]) -> Iterator[Overlap]:
        groups: dict[Sort | None, list[Binding]] = defaultdict(list)
        apart = self._options.client is Client.VULKAN and self._options.number_sorts_apart
        for binding, declaration in requests:
            # Atomic counters share their bindings by design.
            if binding not in self._harmless and declaration.sort is not Sort.ATOMIC_COUNTER:
                groups[declaration.sort if apart else None].append(binding)
        for group in groups.values():
            yield from (Overlap(*pair, Verdict.SILENT) for pair in overlapping_bindings(group))


def _written_set(declaration: Global) -> int:
    return declaration.set if isinstance(declaration.set, int) else 0


def _shifts_of(
    shifts: Sequence[Shift], stage: Stage | None
) -> dict[tuple[Sort, int | None], Shift]:
    """For every set the last flag wins. For one set the first does, and 0 means none."""
    own = [shift for shift in shifts if shift.stage in (None, stage)]
    by_set = {(shift.sort, shift.set): shift for shift in reversed(own) if shift.set is not None}
    table: dict[tuple[Sort, int | None], Shift]
    table = {(shift.sort, None): shift for shift in own if shift.set is None}
    return table | {key: shift for key, shift in by_set.items() if shift.amount}
