"""The project's declared pipeline layout does not serve a resource that the shader uses.

The slot is not in the layout or not visible to this stage, or it has another descriptor type, too
few descriptors or too few bytes. No compiler checks this: the pipeline fails to be created, or the
shader reads past its data.

```toml
# bindlens.toml
version = 1
[pipeline-layout]
descriptors = [{ set = 0, binding = 0, type = "combined_image_sampler", count = 2 }]
```

```glsl
// glslang -V layers.frag
#version 450
layout(set = 0, binding = 0) uniform sampler2D layers[4];
layout(location = 0) out vec4 color;
void main() { color = texture(layers[3], vec2(0)); }
```

Change the shader, or the host and `[pipeline-layout]` together. It is only a hint if the resource
may be unused, if only the end of an array is left out, or if a ray-tracing shader could get it from
a local root signature. A shader that carries its own root signature is held to that one instead.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bindlens.analysis.root_signature import GapCause
from bindlens.checks.context import RuleContext
from bindlens.checks.pipeline_layout import DescriptorBinding, PipelineLayout, PushConstantRange
from bindlens.checks.root_signatures import word_gap
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Severity
from bindlens.invocation import RAY_STAGES, Stage
from bindlens.layout.declaration import EntryPoint
from bindlens.layout.describe import title
from bindlens.layout.descriptors import COMBINABLE, Descriptor
from bindlens.layout.model import Binding, Kind, Status
from bindlens.layout.types import ArrayShape, Member


class _Problem(NamedTuple):
    words: str  # they follow the resource's name
    certain: bool = True


@on_layout
def _descriptor_sets(context: RuleContext) -> Iterator[Finding]:
    declared = context.device.pipeline_layout
    if declared is None or not context.api.has_descriptor_types:
        return
    for binding in context.layout.bindings:
        if binding.is_placed and binding.count != 0:
            for entry in context.layout.entry_points:
                if binding.entry in (None, entry):
                    problem = _problem(context, declared, binding, entry)
                    yield from _report(context, binding, entry, problem)


@on_layout
def _root_signature(context: RuleContext) -> Iterator[Finding]:
    declared = context.device.pipeline_layout
    if declared is None or declared.root_signature is None:
        return
    for coverage in context.analysis.held_against(declared.root_signature):
        entry = coverage.entry
        for gap in coverage.gaps:
            may_be_local = gap.cause is GapCause.ABSENT and entry and entry.stage in RAY_STAGES
            words = word_gap(gap, entry, "the declared root signature")
            if not gap.binding.doubt:
                problem = _Problem(words, gap.certain and not may_be_local)
                yield from _report(context, gap.binding, entry, problem)
        for binding, (parameter, *_), _ in coverage.too_few_constants:
            given = f"{parameter.constants} root constants"
            short = _outside(context, binding, entry, [range(4 * parameter.constants)], given)
            yield from _report(context, binding, entry, short)


def _problem(
    context: RuleContext, declared: PipelineLayout, binding: Binding, entry: EntryPoint
) -> _Problem | None:
    if binding.kind is Kind.PUSH_CONSTANT and declared.push_constants is not None:
        visible = [one for one in declared.push_constants if _is_visible(one, entry.stage)]
        if not visible:
            return _Problem(f"has no declared push-constant range for `{entry.name}`")
        ranges = [range(one.offset, one.offset + one.size) for one in visible]
        spans = " and ".join(f"{one.start} to {one.stop - 1}" for one in ranges)
        return _outside(context, binding, entry, ranges, f"push-constant bytes {spans}")
    if binding.kind is not Kind.BINDING or declared.descriptors is None:
        return None
    if given := declared.descriptors.get((binding.space, binding.index or 0)):
        return _mismatch(context, binding, given, entry)
    if binding.space in declared.open_sets:
        return None
    return _Problem("is not in the declared pipeline layout; add it, or its set to `open-sets`")


def _mismatch(
    context: RuleContext, binding: Binding, given: DescriptorBinding, entry: EntryPoint
) -> _Problem | None:
    needed, count = binding.descriptor, binding.descriptors
    is_combined = given.descriptor is Descriptor.COMBINED and needed in COMBINABLE
    if needed and given.descriptor and needed is not given.descriptor and not is_combined:
        return _Problem(f"needs the type `{needed}`, but is declared as `{given.descriptor}`")
    if isinstance(count, int) and given.length is not None and count > given.length:
        return _Problem(f"needs {count} descriptors, but is declared with {given.length}")
    if not _is_visible(given, entry.stage):
        return _Problem(f"is not declared for the {entry.stage} stage; add that to its `stages`")
    if given.size is None:
        return None
    return _outside(context, binding, entry, [range(given.size)], f"{given.size} bytes")


def _is_visible(declared: DescriptorBinding | PushConstantRange, stage: Stage | None) -> bool:
    return not declared.stages or stage is None or stage in declared.stages


def _outside(
    context: RuleContext,
    binding: Binding,
    entry: EntryPoint | None,
    ranges: Sequence[range],
    given: str,
) -> _Problem | None:
    """About the first member that the entry point names and that lies in none of these ranges."""
    buffer = context.layout.buffer_of(binding)
    for member, _, start, _ in buffer.walk(Member.is_struct) if buffer and not buffer.doubt else ():
        end = start + member.size
        if member.is_struct() or any(one.start <= start and end <= one.stop for one in ranges):
            continue
        if context.analysis.reaches(member.declaration, entry):
            # The shader may keep to the first elements of an array.
            is_cut_array = isinstance(member.type.shape, ArrayShape) and any(
                start in one for one in ranges
            )
            where = f"`{member.name}` at bytes {start} to {end - 1}"
            return _Problem(f"has {where}, outside the declared {given}", not is_cut_array)
    return None


def _report(
    context: RuleContext, binding: Binding, entry: EntryPoint | None, problem: _Problem | None
) -> Iterator[Finding]:
    if problem and (status := context.analysis.status(binding, entry)) is not Status.UNUSED:
        condition = "" if status is Status.USED else ", if it is used,"
        slot = "" if binding.kind is Kind.PUSH_CONSTANT else f" ({context.slot(binding)})"
        yield context.report(
            context.place(binding),
            Severity.WARNING if problem.certain and status is Status.USED else Severity.HINT,
            f"{title(binding)}{slot}{condition} {problem.words}",
            on=context.declarer(binding),
            about=[binding.id.path],
        )
