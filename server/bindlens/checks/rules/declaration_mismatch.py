"""Two stages declare one binding differently, or two translation units one name.

On Vulkan and WebGPU all stages of a pipeline read the same descriptor at a binding, so they must
agree on its type, its count and its bytes. A stage may declare only the start of a block, rename
its members, or read a combined image sampler as a texture or a sampler. Members that neither stage
reads do not matter. Direct3D's stages may have registers of their own, so there the bytes are
compared only if a root signature gives both stages one range.

The stages of an OpenGL program share its units and bindings, so the same holds there. A driver also
takes uniforms and blocks of one name for one, and refuses to link them if their types, bindings or
locations differ.

slangc also makes each `.hlsl` file a unit of its own, and treats equal names in two units as
unrelated parameters. The host usually means one resource, fills it once, and one stage reads it
wrongly.

```hlsl
// slangc -target hlsl -profile sm_6_5 vertex.hlsl pixel.hlsl
struct Frame { float4x4 clipFromWorld; float time; };
ConstantBuffer<Frame> frame;
```

```hlsl
// pixel.hlsl
struct Frame { float time; float4x4 clipFromWorld; };
ConstantBuffer<Frame> frame;
```

Declare it once, in a header or module that both use. If they are unrelated, move or rename one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from bindlens.analysis.units import Mismatch, differences, foreign_to, has_fixed_count
from bindlens.checks import shared_uniforms
from bindlens.checks.context import RuleContext, Shader
from bindlens.checks.disagreements import first_conflict, in_words
from bindlens.checks.rule import on_layout, on_stages
from bindlens.findings import Finding, Place, Severity
from bindlens.layout import describe
from bindlens.layout.describe import title
from bindlens.layout.descriptors import COMBINABLE, Descriptor
from bindlens.layout.facts import Overlap
from bindlens.layout.model import UNITS, Binding, Kind, Why

_WORDS = {
    Mismatch.TYPE: "`{}` is `{}` here and `{}` there",
    Mismatch.ONLY_HERE: "the field `{}` is only here",
    Mismatch.ONLY_THERE: "the field `{}` is only there",
    Mismatch.ORDER: "the field `{}` stands where `{}` does there",
    Mismatch.SLOT: "it is bound to another slot",
}
_MOST_PAIRS = 64  # A binding with more views than that is bindless, and each stage picks its own.


@on_layout
def _between_units(context: RuleContext) -> Iterator[Finding]:
    for declaration, (there, here, kind, names) in differences(context.analysis):
        yield context.report(
            here,
            Severity.WARNING,
            f"`{declaration.name}` differs from its namesake in another file: "
            f"{_WORDS[kind].format(*names)}; declare it once, or rename one",
            on=declaration,
            related=[context.note(there, "the other declaration")],
        )


class _Held(NamedTuple):
    """A binding, as one stage declares it."""

    shader: Shader
    binding: Binding

    @property
    def context(self) -> RuleContext:
        return self.shader.context

    def __str__(self) -> str:
        return f"{self.shader}'s {title(self.binding)}"


class _Clash(NamedTuple):
    words: str
    here: Place
    there: Place


_Slots = dict[tuple[Kind, int, int | None], list[_Held]]


@on_stages
def _between_stages(shaders: Sequence[Shader]) -> Iterator[Finding]:
    reported: set[Binding] = set()
    for theirs, ours in combinations(map(_shared_slots, shaders), 2):
        for slot in filter(theirs.__contains__, ours):
            if found := _on_one_slot(theirs[slot], ours[slot]):
                earlier, later, clash = found
                if later.binding not in reported:
                    reported.add(later.binding)
                    yield _report(earlier, later, clash)


@on_stages
def _between_namesakes(shaders: Sequence[Shader]) -> Iterator[Finding]:
    for earlier, later in combinations(filter(shared_uniforms.links_by_name, shaders), 2):
        if earlier.context is later.context:
            continue  # They are units of one program.
        for one in shared_uniforms.differences(earlier, later):
            yield later.context.report(
                one.here,
                one.severity,
                f"`{one.name}` is also a uniform of {earlier}: {one.words}; declare it once, or "
                "rename one",
                on=one.declaration,
                related=[earlier.context.note(one.there, f"as {earlier} declares it")],
            )


def _shared_slots(shader: Shader) -> _Slots:
    """The slots at which the host may give this stage and others the same thing."""
    context, slots = shader.context, defaultdict(list)
    if context.api.has_sets:
        bindings = [one for one in context.layout.bindings if one.kind is Kind.BINDING]
    elif context.api.has_units:  # The host moves those that were left on unit 0.
        units = (one for one in context.layout.bindings if one.kind in UNITS)
        bindings = [one for one in units if one.reason.why is not Why.UNBOUND]
    else:
        coverages = context.analysis.root_signatures if context.api.has_root_signatures else ()
        bindings = [
            binding
            for coverage in coverages
            if coverage.entry == shader.entry
            for binding, supply in coverage.served.items()
            if supply.is_for_all_stages
        ]
    foreign = foreign_to(context.analysis, shader.entry)
    for binding in bindings:
        is_own = binding.root not in foreign and binding.entry in (None, shader.entry)
        if is_own and binding.is_placed and binding.count != 0:
            slots[binding.kind, binding.space, binding.index].append(_Held(shader, binding))
    return slots


def _on_one_slot(
    theirs: Sequence[_Held], ours: Sequence[_Held]
) -> tuple[_Held, _Held, _Clash] | None:
    """A stage may have several views of one descriptor, so one pair that agrees is enough."""
    if len(theirs) * len(ours) > _MOST_PAIRS:
        return None
    clashes = [(*pair, _clash(*pair, theirs, ours)) for pair in product(theirs, ours)]
    if not any(clash for _, _, clash in clashes):
        return None  # Only now is it worth asking what the code uses.
    used = [
        (earlier, later, clash)
        for earlier, later, clash in clashes
        if earlier.shader.may_use(earlier.binding) and later.shader.may_use(later.binding)
    ]
    found = [(earlier, later, clash) for earlier, later, clash in used if clash]
    if not found or len(found) < len(used):
        return None
    return None if _is_told_elsewhere(*found[0][:2]) else found[0]


def _is_told_elsewhere(earlier: _Held, later: _Held) -> bool:
    """One compile has both stages, and its own checks report the pair."""
    if earlier.context is not later.context:
        return False
    one, other, context = earlier.binding, later.binding, later.context
    if any(
        declaration in (one.root, other.root) for declaration, _ in differences(context.analysis)
    ):
        return True
    return one.descriptor != other.descriptor and any(
        {fact.first, fact.second} == {one, other} for fact in context.facts_of(Overlap)
    )


def _clash(
    earlier: _Held, later: _Held, theirs: Sequence[_Held], ours: Sequence[_Held]
) -> _Clash | None:
    one, other = earlier.binding, later.binding
    if one is other:
        return None
    if other.kind is Kind.BINDING and (words := _other_descriptor(earlier, later)):
        return _Clash(words, later.context.place(other), earlier.context.place(one))
    if other.kind is Kind.TEXTURE_UNIT and (words := _other_texture(one, other)):
        return _Clash(words, later.context.place(other), earlier.context.place(one))
    # The elements of a bindless array are different things, and a shared header may declare
    # several views of one storage buffer.
    is_alias = min(len(theirs), len(ours)) > 1 and other.descriptor is Descriptor.STORAGE_BUFFER
    if is_alias or (one.descriptors, other.descriptors) != (1, 1):
        return None
    return _other_bytes(earlier, later)


def _other_descriptor(earlier: _Held, later: _Held) -> str | None:
    one, other = earlier.binding, later.binding
    if one.descriptor is None or other.descriptor is None:
        return None
    if one.descriptor != other.descriptor:
        if later.context.api.allows_aliases and {one.descriptor, other.descriptor} <= COMBINABLE:
            return None
        return f"its type is {other.descriptor.label} here, but {one.descriptor.label} there"
    counts = _count(later), _count(earlier)
    if None not in counts and counts[0] != counts[1]:
        return "its descriptor count is {} here, but {} there".format(*counts)
    return _other_shape(one, other) if counts == (1, 1) else None


def _other_texture(one: Binding, other: Binding) -> str | None:
    """Namesakes that differ are reported as such."""
    return None if one.name == other.name else _other_shape(one, other)


def _other_shape(one: Binding, other: Binding) -> str | None:
    if one.traits and other.traits and one.traits.dimension:
        shapes = describe.shape(other.traits), describe.shape(one.traits)
        if shapes[0] != shapes[1]:
            return "it is a {} here, but a {} there".format(*shapes)
    return None


def _count(held: _Held) -> int | None:
    """None if the stage leaves it to the host."""
    count, declaration = held.binding.descriptors, held.binding.declaration
    is_fixed = declaration is None or has_fixed_count(held.context.analysis, declaration)
    return count if is_fixed and isinstance(count, int) else None


def _other_bytes(earlier: _Held, later: _Held) -> _Clash | None:
    one, other = (held.context.layout.buffer_of(held.binding) for held in (earlier, later))
    if one is None or other is None:
        return None
    if conflict := first_conflict(earlier.shader, one.type, later.shader, other.type):
        places = conflict.second.declaration.span, conflict.first.declaration.span
        return _Clash(in_words(conflict), *places)
    is_known = one.members and other.members and not (one.doubt or other.doubt)
    if is_known and one.stride and other.stride and one.stride != other.stride:
        return _Clash(
            f"its elements are {other.stride} bytes apart here, but {one.stride} there",
            later.context.name_place(later.binding),
            earlier.context.name_place(earlier.binding),
        )
    return None


def _report(earlier: _Held, later: _Held, clash: _Clash) -> Finding:
    context, binding = later.context, later.binding
    return context.report(
        clash.here,
        Severity.WARNING,
        f"{title(binding)} shares {context.slot(binding)} with {earlier}: {clash.words}; "
        "declare it once, or move one",
        on=context.declarer(binding),
        related=[earlier.context.note(clash.there, f"as {earlier.shader} declares it")],
    )
