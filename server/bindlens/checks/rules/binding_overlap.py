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

The rule also covers repeated constant ids, `u` registers under Direct3D 11's render targets,
unbounded arrays that leave no room, and two descriptor types on one binding in different stages.
Vulkan allows aliases of one descriptor type, and a texture beside its sampler. These are at most a
hint, as are kernels that reuse a register and never meet.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from bindlens.checks.rule import on_fact, on_layout, on_stages
from bindlens.checks.subject import Shader, Subject, is_placed, title
from bindlens.findings import Finding, Severity
from bindlens.invocation import Stage, Target
from bindlens.layout import describe
from bindlens.layout.describe import Descriptor
from bindlens.layout.facts import NoRoom, Overlap, SharedSpace, UnderRenderTarget, Verdict
from bindlens.layout.model import Binding, Kind, Role, Use, Why

_COMBINABLE = {Descriptor.SAMPLER, Descriptor.SAMPLED_IMAGE, Descriptor.COMBINED}
_CLASH = "the host can bind only one of them, so move the other"


@on_layout
def _overlaps(subject: Subject) -> Iterator[Finding]:
    """Each resource is reported once, against the partner that matters most."""
    worst: dict[Binding, tuple[Severity, str, Binding]] = {}
    for fact in subject.facts_of(Overlap):
        first, second = fact.first, fact.second
        if fact.verdict is Verdict.SUPPRESSED or first.doubt or second.doubt:
            continue
        if subject.declarer(second) is None:
            first, second = second, first
        if second in worst and _rank(worst[second][0]) <= _rank(subject.severity(fact.verdict)):
            continue
        severity, outcome = _judge(subject, first, second, fact.verdict)
        if severity and (second not in worst or _rank(severity) < _rank(worst[second][0])):
            worst[second] = severity, outcome, first
    for second, (severity, outcome, first) in worst.items():
        shared = max(first.index or 0, second.index or 0)
        slot = describe.slot_at(second.kind, second.space, shared, 1, subject.target)
        yield subject.report(
            subject.place(second),
            severity,
            f"{title(second)} shares {slot} with {title(first)}; {outcome}",
            on=subject.declarer(second),
            related=[subject.note(subject.place(first), _bound_here(subject, first))],
            fixes=subject.editor.move(second),
        )


def _judge(
    subject: Subject, first: Binding, second: Binding, verdict: Verdict
) -> tuple[Severity | None, str]:
    if verdict is Verdict.REFUSES:
        return subject.severity(verdict), "the compiler refuses this, so move one of them"
    if second.kind is Kind.CONSTANT_ID:
        return Severity.WARNING, "the host's value goes to both, so give one another id"
    harmless = Severity.HINT if verdict is Verdict.WARNS else None
    if second.kind is Kind.INPUT_ATTACHMENT or (
        subject.target is Target.VULKAN and _is_alias(first, second)
    ):
        return harmless, "Vulkan allows this alias, and both read one descriptor"
    if _meet(subject, first, second):
        return Severity.WARNING, _CLASH
    # A header declares resources for other shaders too; a shader declares them to use them.
    files = subject.layout.invocation.files
    if all(subject.program.locate(subject.name_place(b)).path in files for b in (first, second)):
        for binding in (second, first):
            if binding.root and not subject.names(binding.root):
                return (
                    Severity.WARNING,
                    f"they will clash once {title(binding)} is used, so move one",
                )
    return harmless, "this works while no entry point uses both"


def _is_alias(first: Binding, second: Binding) -> bool:
    """Whether two views of one descriptor were put on one binding on purpose."""
    if second.kind is not Kind.BINDING or (first.index, first.count) != (
        second.index,
        second.count,
    ):
        return False
    for binding in (first, second):
        if binding.reason.automatic or binding.role is Role.COUNTER:
            return False
    one, other = describe.descriptor(first), describe.descriptor(second)
    if one == other and first.reason.why is second.reason.why is Why.TRANSLATED:
        # `t0` and `u0` were written as two slots, though both may be storage buffers.
        return _letter(first) == _letter(second)
    return _compatible(one, other)


def _letter(binding: Binding) -> str | None:
    traits = describe.traits_of(binding)
    return traits.resource_class if traits else None


def _compatible(one: Descriptor | None, other: Descriptor | None) -> bool:
    return one is None or other is None or one == other or {one, other} <= _COMBINABLE


def _meet(subject: Subject, first: Binding, second: Binding) -> bool:
    if first.dropped or second.dropped:
        return False
    entries = subject.program.entry_points
    if not entries or any(
        Use.NO not in (subject.use(first, entry), subject.use(second, entry)) for entry in entries
    ):
        return True
    # Each Direct3D or Metal stage has slots of its own; a set serves the whole pipeline.
    return second.kind is Kind.BINDING and all(
        any(shader.uses(binding) for shader in subject.stages) for binding in (first, second)
    )


def _rank(severity: Severity) -> int:
    return list(Severity).index(severity)


def _bound_here(subject: Subject, binding: Binding) -> str:
    kind = describe.descriptor(binding)
    return f"{title(binding)} holds {subject.slot(binding)}" + (f" ({kind})" if kind else "")


@on_fact(NoRoom)
def _no_room(subject: Subject, fact: NoRoom) -> Iterator[Finding]:
    binding, unbounded = fact.binding, fact.unbounded
    yield subject.report(
        subject.place(binding),
        subject.severity(fact.verdict),
        f"no register is left for {title(binding)}, since `{unbounded.name}` is unbounded and "
        "takes the rest; give the array a space of its own",
        on=subject.declarer(binding),
        related=[subject.note(subject.place(unbounded), _bound_here(subject, unbounded))],
        fixes=subject.editor.move(unbounded),
    )


@on_fact(SharedSpace)
def _shared_space(subject: Subject, fact: SharedSpace) -> Iterator[Finding]:
    if fact.verdict is not Verdict.SUPPRESSED:
        yield subject.report(
            fact.annotation,
            subject.severity(fact.verdict),
            f"`{fact.block.name}` takes all of {describe.space_name(fact.space, subject.target)}, "
            f"which `{fact.first.name}` is also put in; move one of them",
            on=fact.block,
            related=[subject.note(fact.first.span, f"`{fact.first.name}` is declared here")],
        )


@on_fact(UnderRenderTarget)
def _under_render_target(subject: Subject, fact: UnderRenderTarget) -> Iterator[Finding]:
    binding = fact.binding
    shaders = [entry for entry in subject.program.entry_points if entry.stage is Stage.FRAGMENT]
    if not is_placed(binding) or all(subject.use(binding, entry) is Use.NO for entry in shaders):
        return
    yield subject.report(
        subject.place(binding),
        Severity.WARNING,
        f"`{binding.name}` shares {subject.slot(binding)} with a render target, and Direct3D 11 "
        "cannot bind both; number it above the last render target",
        on=binding.root,
        related=[subject.note(fact.target.span, "the render target is written here")],
    )


@on_stages
def _across_stages(shaders: Sequence[Shader]) -> Iterator[Finding]:
    for earlier, later in combinations(shaders, 2):
        if earlier.subject is later.subject:
            continue  # the allocator saw both
        holders: dict[tuple[int, int | None], list[Binding]] = {}
        for binding in _descriptors(earlier):
            holders.setdefault((binding.space, binding.index), []).append(binding)
        for binding in _descriptors(later):
            others = holders.get((binding.space, binding.index), ())
            if other := _other_type(later, binding, earlier, others):
                yield _stage_clash(later, binding, earlier, other)


def _descriptors(shader: Shader) -> Iterator[Binding]:
    bindings = shader.subject.layout.bindings
    return (binding for binding in bindings if binding.kind is Kind.BINDING and is_placed(binding))


def _other_type(
    shader: Shader, binding: Binding, earlier: Shader, others: Sequence[Binding]
) -> Binding | None:
    for other in others:
        one, two = describe.descriptor(binding), describe.descriptor(other)
        fits = _compatible(one, two) if shader.subject.target is Target.VULKAN else one == two
        if not fits and shader.uses(binding) and earlier.uses(other):
            return other
    return None


def _stage_clash(shader: Shader, binding: Binding, earlier: Shader, other: Binding) -> Finding:
    subject = shader.subject
    return subject.report(
        subject.place(binding),
        Severity.WARNING,
        f"{title(binding)} ({describe.descriptor(binding)}) shares {subject.slot(binding)} with "
        f"{earlier}'s {title(other)} ({describe.descriptor(other)}); a binding has one type in "
        "the whole pipeline, so move one of them",
        on=subject.declarer(binding),
        related=[earlier.subject.note(earlier.subject.place(other), f"bound here in {earlier}")],
    )
