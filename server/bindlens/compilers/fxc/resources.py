"""The claims that one global makes on fxc's registers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from bindlens.analysis.usage import Usage
from bindlens.compilers.fxc.command_line import Options
from bindlens.compilers.fxc.slots import Rank
from bindlens.compilers.hlsl.allocator import HlslAllocator, leaf_binding
from bindlens.compilers.hlsl.assigner import KINDS, Claim
from bindlens.compilers.hlsl.leaves import leaves
from bindlens.compilers.hlsl.registers import Slot
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.model import FIRST_FREE, Binding, Kind, Reason, Status, Why
from bindlens.layout.reflect import declared, new_binding
from bindlens.program.types import Array, Block, Resource, Variable, element_count, innermost
from bindlens.program.usage import Optimiser

_SHAPES = ("1D", "2D", "3D", "CUBE")
_OLD_READS = frozenset(
    f"tex{shape}{how}" for shape in _SHAPES for how in ("", "bias", "grad", "lod", "proj")
)
_SAMPLER_METHODS = ("Sample", "Gather", "CalculateLevelOfDetail")
_MOST_SAMPLERS = 16


class Resources:
    def __init__(self, allocator: HlslAllocator, options: Options, optimiser: Optimiser) -> None:
        self._allocator, self._options, self._optimiser = allocator, options, optimiser

    def of_resource(self, variable: Variable, root: Variable, slots: Sequence[Slot]) -> list[Claim]:
        """For a resource, a buffer or an array of them. `root` may be the `cbuffer` around it."""
        element = innermost(variable.type)
        assert isinstance(element, Resource | Block)
        binding = new_binding(variable, KINDS[element.traits.resource_class], FIRST_FREE)
        if root is not variable:
            binding.root = declared(root)
            binding.steps = (variable.name,)
        binding.descriptors = length = element_count(variable.type)
        if isinstance(length, Doubt):
            binding.doubt = self._allocator.doubt(length)
        else:
            binding.count = length
        texture = list(self._texture_of(binding, element, slots)) if binding.kind is Kind.S else []
        _obey(binding, slots)
        if isinstance(element, Resource) and element.traits.strided and element.element:
            self._allocator.add_contents(binding, element.element, self._allocator.storage)
        rank: int = self._rank(binding, variable)
        if binding.kind is Kind.S and binding.index is None and not self._options.has_ranges:
            rank = _longest_first(binding)
            if 1 < (binding.count or 0) <= _MOST_SAMPLERS:
                self._end_at_last_used(binding, list(_elements(binding, variable)))
        return [Claim(binding, rank), *texture]

    def of_struct(self, variable: Variable, root: Variable, slots: Sequence[Slot]) -> list[Claim]:
        """Its resources of one class, element by element, are placed as one run."""
        found, doubt = leaves(variable, variable.name, split_arrays=True)
        if found and self._options.has_ranges:  # fxc gives them all one register, or crashes.
            doubt = Doubt(DoubtKind.NOT_MODELLED, f"{variable.name} at shader model 5.1")
        runs: dict[Kind, list[Binding]] = {}
        for leaf in found:
            assert isinstance(leaf.type, Resource | Block)
            binding = leaf_binding(leaf, root, KINDS[leaf.type.traits.resource_class], FIRST_FREE)
            binding.steps = leaf.steps if root is variable else (variable.name, *leaf.steps)
            runs.setdefault(binding.kind, []).append(binding)
            if isinstance(leaf.type, Resource) and leaf.type.traits.strided and leaf.type.element:
                self._allocator.add_contents(binding, leaf.type.element, self._allocator.storage)
        # A type that is not known may hold resources of any class, or of those written on it.
        named = [kind for kind in KINDS.values() if any(slot.letter == kind for slot in slots)]
        claims = []
        for kind in dict.fromkeys([*runs, *((named or KINDS.values()) if doubt else ())]):
            parts = runs.get(kind, [])
            whole = new_binding(root, kind, FIRST_FREE)
            whole.count, whole.doubt = len(parts), doubt and self._allocator.doubt(doubt)
            if parts:
                _obey(whole, slots)
            rank: int = Rank.PLAIN if parts or not named else Rank.FIRST
            if kind is Kind.S and whole.index is None and parts:
                rank = _longest_first(whole)
                self._end_at_last_used(whole, parts)
            claims.append(Claim(whole, rank, parts))
        return claims

    def _rank(self, binding: Binding, variable: Variable) -> Rank:
        if binding.kind is Kind.T and isinstance(innermost(variable.type), Block):
            return Rank.LAST if self._options.has_ranges else Rank.FIRST
        is_array = isinstance(variable.type, Array) and binding.kind is not Kind.B
        if not (is_array and self._options.has_ranges and binding.index is None):
            return Rank.PLAIN
        if binding.count is None:  # Anywhere else, it would leave no room for those after it.
            return Rank.LAST
        first = self._by_element.of(next(_elements(binding, variable)))
        if first is Status.UNDECIDED and self._allocator.usage.of(binding) is not Status.UNUSED:
            self._doubt_elements(binding)
        return Rank.LAST if first is Status.UNUSED else Rank.PLAIN

    def _end_at_last_used(self, whole: Binding, parts: Sequence[Binding]) -> None:
        """The samplers after the last one that is used get no registers."""
        for count in range(len(parts), 0, -1):
            if (use := self._by_element.of(parts[count - 1])) is not Status.UNUSED:
                whole.count = count
                if use is Status.UNDECIDED and count > 1:
                    self._doubt_elements(whole)
                return

    def _doubt_elements(self, binding: Binding) -> None:
        place = binding.declaration.span if binding.declaration else None
        doubt = Doubt(DoubtKind.ELEMENTS_IN_USE, binding.name, place)
        binding.doubt = binding.doubt or self._allocator.doubt(doubt)

    @cached_property
    def _by_element(self) -> Usage:
        optimiser = self._optimiser._replace(splits_arrays=True)
        return Usage(self._allocator.program, optimiser=optimiser)

    def _texture_of(
        self, sampler: Binding, type_: Resource | Block, slots: Sequence[Slot]
    ) -> Iterator[Claim]:
        """A sampler that `tex2D` or its like reads, as in Direct3D 9, is a texture too."""
        words = self._allocator.usage.reach().words if self._may_be_old else frozenset()
        if _OLD_READS.isdisjoint(words):
            return
        texture = replace(sampler, kind=Kind.T)
        _obey(texture, slots)
        is_shaped = isinstance(type_, Resource) and type_.name.endswith(_SHAPES)
        if not is_shaped and any(word.startswith(_SAMPLER_METHODS) for word in words):
            doubt = Doubt(DoubtKind.OLD_SAMPLER, sampler.name)
            texture.doubt = texture.doubt or self._allocator.doubt(doubt)
        yield Claim(texture, Rank.FIRST)

    @cached_property
    def _may_be_old(self) -> bool:
        names = self._allocator.program.names
        return any(names.functions_containing(f"tex{shape}") for shape in _SHAPES)


def _longest_first(samplers: Binding) -> int:
    """The rank of samplers up to shader model 5.0. One of unknown length may be the longest."""
    return -(_MOST_SAMPLERS if samplers.doubt else (samplers.count or 1) - 1) + Rank.PLAIN


def _obey(binding: Binding, slots: Sequence[Slot]) -> None:
    for slot in slots:
        if slot.letter == binding.kind:
            binding.index, binding.space = slot.number, slot.space or 0
            binding.reason = Reason(Why.EXPLICIT, slot.span)


def _elements(array: Binding, variable: Variable) -> Iterator[Binding]:
    """Bindings for its elements, of which to ask whether they are used."""
    lengths, type_ = [], variable.type
    while isinstance(type_, Array):
        lengths.append(type_.length if isinstance(type_.length, int) else 1)
        type_ = type_.element
    for number in range(max(array.count or 1, 1)):
        indices, rest = [], number
        for length in reversed(lengths):
            rest, index = divmod(rest, max(length, 1))
            indices.append(index)
        yield replace(array, steps=(*array.steps, *reversed(indices)))
