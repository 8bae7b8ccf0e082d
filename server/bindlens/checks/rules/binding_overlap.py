"""Two resources share a slot.

The host can bind only one of them there, so the other reads the wrong data. dxc refuses this for
Direct3D and slangc warns; for Vulkan, dxc and glslang say nothing. Register letters mean nothing on
Vulkan and WebGPU, so `t0` and `b0` are one binding:

```hlsl
// dxc -T ps_6_0 -spirv lit.hlsl
Texture2D albedo : register(t0);
cbuffer Fog : register(b0) { float4 fog; };
float4 main(int3 at : AT) : SV_Target { return albedo.Load(at) * fog; }
```

Move one, or remove its binding and let the compiler choose.

The rule also covers repeated constant ids, `u` registers under Direct3D 11's render targets, and
unbounded arrays that leave no room. Between compiles, a clash is a `declaration-mismatch`.
Vulkan allows aliases of one descriptor type, and a texture beside its sampler. These are at most a
hint, as are kernels that reuse a register and never meet. In WGSL, two variables may share a
binding unless one entry point uses both.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bindlens.checks import moves
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact, on_layout
from bindlens.findings import Finding, Severity
from bindlens.invocation import Stage
from bindlens.layout import describe
from bindlens.layout.describe import title
from bindlens.layout.descriptors import COMBINABLE, Descriptor
from bindlens.layout.facts import (
    NoRoom,
    Overlap,
    SharedSpace,
    SupposedOverlap,
    UnderRenderTarget,
    Verdict,
)
from bindlens.layout.model import Binding, Kind, Role, Status, Why


class _View(NamedTuple):
    """What decides whether two resources on one Vulkan binding are views of one descriptor."""

    run: tuple[int | None, int | None]
    descriptor: Descriptor | None
    letter: str | None  # of the `register` that it was placed by


@on_layout
def _overlaps(context: RuleContext) -> Iterator[Finding]:
    """Each resource is reported once, against the partner that matters most."""
    worst: dict[Binding, tuple[Severity, str, Binding]] = {}
    view = cache(_view) if context.api.allows_aliases else lambda _: None
    for fact in sorted(context.facts_of(Overlap), key=_is_across_classes):
        first, second, verdict = fact.first, fact.second, fact.verdict
        if verdict is Verdict.SUPPRESSED or first.doubt or second.doubt:
            continue
        if second.root is None and context.declarer(second) is None:
            first, second = second, first
        rank = worst[second][0].rank if second in worst else len(Severity)
        if verdict is not Verdict.REFUSES and rank <= Severity.WARNING.rank:
            continue
        severity, outcome = _judge(context, fact, _is_alias(view(first), view(second)))
        if severity and severity.rank < rank:
            worst[second] = severity, outcome, first
    for second, (severity, outcome, first) in worst.items():
        shared = max(first.index or 0, second.index or 0)
        slot = describe.slot_at(second.kind, second.space, shared, 1, context.target)
        yield context.report(
            context.place(second),
            severity,
            f"{title(second)} shares {slot} with {title(first)}; {outcome}",
            on=context.declarer(second),
            about=[second.id.path, first.id.path],
            related=[context.note(context.place(first), _bound_here(context, first))],
            fixes=moves.to_free_slot(context, second),
        )


def _is_across_classes(fact: Overlap) -> bool:
    """A shift could part such a pair, so a partner of the same register class matters more."""
    one, other = fact.first.traits, fact.second.traits
    return not (one and other and one.resource_class == other.resource_class)


def _judge(context: RuleContext, fact: Overlap, is_alias: bool) -> tuple[Severity | None, str]:
    if fact.verdict is Verdict.REFUSES:
        return context.severity(fact.verdict), "the compiler refuses this, so move one of them"
    warns = fact.verdict is Verdict.WARNS
    harmless = Severity.HINT if warns else None
    if is_alias or fact.second.kind is Kind.INPUT_ATTACHMENT:
        return harmless, "Vulkan allows this alias, and both read one descriptor"
    if fact.second.kind is Kind.CONSTANT_ID:
        return Severity.WARNING, "the host's value goes to both, so give one another id"
    # A header declares resources for other shaders too; a shader declares them to use them.
    pair = fact.second, fact.first
    own = [binding for binding in pair if context.path(binding) in context.layout.invocation.files]
    if _meet(context, pair, if_unsure=warns or bool(own)):
        return Severity.WARNING, "the host can bind only one of them, so move the other"
    for binding in pair if len(own) == len(pair) else ():
        if binding.root and not context.analysis.is_named(binding.root):
            outcome = f"they will clash once {title(binding)} is used, so move one"
            return Severity.WARNING if warns else Severity.INFO, outcome
    return harmless, "this works while no entry point uses both"


def _view(binding: Binding) -> _View | None:
    """None for a binding that nobody chose."""
    why = binding.reason.why
    if binding.kind is not Kind.BINDING or binding.reason.automatic or binding.role is Role.COUNTER:
        return None
    traits = binding.traits if why is Why.TRANSLATED else None
    letter = traits.resource_class if traits else None
    return _View((binding.index, binding.count), binding.descriptor, letter)


def _is_alias(one: _View | None, other: _View | None) -> bool:
    if one is None or other is None or one.run != other.run:
        return False
    if one.descriptor == other.descriptor and one.letter and other.letter:
        # `t0` and `u0` were written as two slots, though both may be storage buffers.
        return one.letter == other.letter
    return _compatible(one.descriptor, other.descriptor)


def _compatible(one: Descriptor | None, other: Descriptor | None) -> bool:
    return one is None or other is None or one == other or {one, other} <= COMBINABLE


def _meet(context: RuleContext, pair: tuple[Binding, Binding], if_unsure: bool) -> bool:
    if any(binding.dropped for binding in pair):
        return False
    entries = context.layout.entry_points
    if not entries:
        return if_unsure
    # Past a part that could not be read, everything "may" be used.
    used = (
        {Status.USED}
        if context.layout.troubles and not if_unsure
        else {Status.USED, Status.UNDECIDED}
    )
    mentions = context.analysis.mentions
    if any(all(mentions(binding, entry) in used for binding in pair) for entry in entries):
        return True
    # Each Direct3D or Metal stage has slots of its own; a set serves the whole pipeline.
    return pair[0].kind is Kind.BINDING and all(
        any(mentions(binding, shader.entry) in used for shader in context.stages)
        for binding in pair
    )


def _bound_here(context: RuleContext, binding: Binding) -> str:
    kind = binding.descriptor
    return f"{title(binding)} holds {context.slot(binding)}" + (f" ({kind.label})" if kind else "")


@on_fact(NoRoom)
def _no_room(context: RuleContext, fact: NoRoom) -> Iterator[Finding]:
    binding, unbounded = fact.binding, fact.unbounded
    yield context.report(
        context.place(binding),
        context.severity(fact.verdict),
        f"no register is left for {title(binding)}, since {title(unbounded)} is unbounded and "
        "takes the rest; give the array a space of its own",
        on=context.declarer(binding),
        related=[context.note(context.place(unbounded), _bound_here(context, unbounded))],
        fixes=moves.to_free_slot(context, unbounded),
    )


@on_fact(SharedSpace)
def _shared_space(context: RuleContext, fact: SharedSpace) -> Iterator[Finding]:
    if fact.verdict is not Verdict.SUPPRESSED:
        yield context.report(
            fact.annotation,
            context.severity(fact.verdict),
            f"`{fact.block.name}` takes all of {describe.space_name(fact.space, context.target)}, "
            f"which `{fact.first.name}` is also put in; move one of them",
            on=fact.block,
            related=[context.note(fact.first.span, f"`{fact.first.name}` is declared here")],
        )


@on_fact(SupposedOverlap)
def _supposed(context: RuleContext, fact: SupposedOverlap) -> Iterator[Finding]:
    bindings = *context.bindings_of(fact.first), *context.bindings_of(fact.second)
    if fact.verdict in (Verdict.WARNS, Verdict.REFUSES) and not any(b.doubt for b in bindings):
        yield context.report(
            fact.annotation,
            Severity.HINT if fact.verdict is Verdict.WARNS else context.severity(fact.verdict),
            f"the compiler says that `{fact.second.name}` overlaps `{fact.first.name}`, though "
            "they share no slot on this target; renumber one to silence it",
            on=fact.second,
            related=[context.note(fact.first.span, f"`{fact.first.name}` is declared here")],
        )


@on_fact(UnderRenderTarget)
def _under_render_target(context: RuleContext, fact: UnderRenderTarget) -> Iterator[Finding]:
    binding = fact.binding
    shaders = [entry for entry in context.layout.entry_points if entry.stage is Stage.FRAGMENT]
    if not binding.is_placed or not any(context.may_use(binding, entry) for entry in shaders):
        return
    yield context.report(
        context.place(binding),
        context.severity(fact.verdict),
        f"{title(binding)} shares {context.slot(binding)} with a render target, and Direct3D 11 "
        "cannot bind both; number it above the last render target",
        on=binding.root,
        related=[context.note(fact.target.span, "the render target is written here")],
    )
