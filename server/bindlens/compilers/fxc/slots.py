"""fxc: what is its own in how it gives out registers."""

from collections.abc import Iterable
from enum import IntEnum

from bindlens.compilers.hlsl.allocator import HlslAllocator
from bindlens.compilers.hlsl.assigner import Assigner, Claim, by_class_and_space
from bindlens.doubts import DoubtKind
from bindlens.layout import facts
from bindlens.layout.facts import Verdict
from bindlens.layout.model import Binding, Direction, Kind, SemanticKind, Status


class Rank(IntEnum):
    FIRST = 0  # up to shader model 5.0: texture buffers, and the textures of old samplers
    PLAIN = 1
    # At 5.1: texture buffers, and arrays whose first element is not used. Up to 5.0: the constant
    # buffers that only a patch constant function uses.
    LAST = 2


def assign(allocator: HlslAllocator, claims: Iterable[Claim], *, has_ranges: bool) -> None:
    for (kind, _), group in by_class_and_space(claims).items():
        assigner = (_Ranges if has_ranges else _Slots)(allocator, group)
        if kind is Kind.U and isinstance(assigner, _Slots):
            assigner.skip_render_targets()
        assigner.assign()


class _Ranges(Assigner):
    """Shader model 5.1, which is much like dxc."""

    # fxc finds these equal when it sorts, and its sort is not stable.
    unordered = Rank.LAST, DoubtKind.UNSTABLE_SORT


class _Slots(Assigner):
    """Up to shader model 5.0."""

    # The optimiser cuts a patch constant function into phases, and each places its buffers.
    unordered = Rank.LAST, DoubtKind.HULL_PHASES

    def skip_render_targets(self) -> None:
        """The `u` registers of a pixel shader are numbered on from its highest render target."""
        outputs = [
            (varying.index + varying.count, varying)
            for varying in self._allocator.layout.varyings
            if varying.direction is Direction.OUTPUT and varying.index is not None
            if varying.element and varying.element.kind is SemanticKind.TARGET
        ]
        end, highest = max(outputs, key=lambda output: output[0], default=(0, None))
        if highest is None:
            return
        self._ranges.claim(0, end, highest.semantic or "")
        if doubt := next(filter(None, (varying.doubt for _, varying in outputs)), None):
            self._unsettle(-1, doubt)
        for binding in self._written:
            if (binding.index or 0) < end:
                is_sure = binding.count == 1 and self._allocator.usage.of(binding) is Status.USED
                verdict = Verdict.REFUSES if is_sure else Verdict.SILENT
                self._facts.append(facts.UnderRenderTarget(binding, highest.declaration, verdict))

    def _finds_overlap(self, first: Binding, second: Binding) -> bool:
        """Of an array, only the elements that are used count."""
        return first.count == second.count == 1

    def _claim_written(self, binding: Binding) -> None:
        """Its registers stay taken even if it is unused."""
        self._take(binding, Status.USED)
