"""A stage reads a location that the stage before does not write, or fills with something else.

Vulkan and WebGPU link stages by location and never by semantic or name. Automatic locations follow
the order of declaration, so leaving out or reordering one input shifts the rest.

```slang
// slangc -target spirv glow.slang
struct Sent { float4 clip : SV_Position; float3 facing : NORMAL; float3 glow : COLOR; };
[shader("vertex")] Sent emit(float3 at : POSITION) { return { float4(at, 1), at, at }; }
[shader("fragment")] float4 receive(float3 glow : COLOR) : SV_Target { return float4(glow, 1); }
```

Share one struct between the stages, or write the locations on both sides. An input may be a shorter
vector than its output on Vulkan, and semantics may differ where both locations are written.

Direct3D wants each semantic in the same register and components on both sides, with the same type.
So a stage may leave out the last outputs or read a shorter vector, but not skip or reorder any, not
even `SV_Position`; the fix reorders the inputs and adds those that were skipped. A pixel shader may
add `SV_IsFrontFace`, `SV_ShadingRate` and, unless it follows a geometry or mesh shader,
`SV_PrimitiveID`. A domain shader must declare exactly what the hull shader writes. After a mesh
shader the order is free, but no vector may be shorter.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bindlens.checks import linkage
from bindlens.checks.context import Shader
from bindlens.checks.rule import on_stages
from bindlens.findings import Finding, Severity
from bindlens.invocation import Stage
from bindlens.layout import describe
from bindlens.layout.apis import Api
from bindlens.layout.model import Direction, Varying, Why
from bindlens.layout.types import ScalarShape, TypeLayout, VectorShape

_FEEDS = {
    Stage.MESH: {Stage.FRAGMENT},
    Stage.VERTEX: {Stage.HULL, Stage.GEOMETRY, Stage.FRAGMENT},
    Stage.HULL: {Stage.DOMAIN},
    Stage.DOMAIN: {Stage.GEOMETRY, Stage.FRAGMENT},
    Stage.GEOMETRY: {Stage.FRAGMENT},
}
_MOST = 512  # far past what devices offer; it bounds the work of matching each with each
# Their width depends on compiler flags, and a narrow one is often only a precision hint.
_WIDENED = {"half": "float", "min16float": "float", "min16int": "int", "min16uint": "uint"}


@on_stages
def _signatures(shaders: Sequence[Shader]) -> Iterator[Finding]:
    for writer, reader in pairwise(shaders) if shaders[0].context.api.has_registers else ():
        if reader.stage in _FEEDS.get(writer.stage, ()):
            yield from linkage.mismatches(writer, reader)


@on_stages
def _links(shaders: Sequence[Shader]) -> Iterator[Finding]:
    if not shaders[0].context.api.links_by_location:
        return
    for writer, reader in pairwise(shaders):
        outputs, inputs = _varyings(writer, Direction.OUTPUT), _varyings(reader, Direction.INPUT)
        unsure = writer.context.layout.troubles or reader.context.layout.troubles
        if reader.stage not in _FEEDS.get(writer.stage, ()) or unsure:
            continue
        if len(outputs) <= _MOST and not any(output.doubt for output in outputs):
            for read in inputs:
                if read.index is not None and not read.doubt:
                    yield from _link(writer, outputs, reader, read)


def _varyings(shader: Shader, direction: Direction) -> list[Varying]:
    return [
        varying
        for varying in shader.context.layout.varyings
        if varying.direction is direction and varying.entry == shader.entry
    ]


def _link(
    writer: Shader, outputs: Sequence[Varying], reader: Shader, read: Varying
) -> Iterator[Finding]:
    covering = [output for output in outputs if _covers(output, read)]
    written = max(covering, key=lambda output: output.component, default=None)
    meant = next((o for o in outputs if o.index is not None and _same_meaning(o, read)), None)
    if written is None:
        problem = f", which {writer} does not write"
    elif not _fits(written, read, reader.context.api):
        problem = f" as `{read.type.name}`, but {writer} writes `{written.type.name}`"
    elif _other_meaning(written, read, meant):
        problem = f" as {read.semantic}, but {writer} writes {written.semantic} there"
    else:
        return
    advice = "make the two stages declare the same"
    if meant and meant.index != read.index:
        advice = f"`{meant.name}` is at {describe.location(meant)}"
    context, source = reader.context, written or meant
    yield context.report(
        read.declaration.span,
        Severity.WARNING if context.analysis.is_named(read.declaration) else Severity.HINT,
        f"`{read.name}` reads {describe.location(read)}{problem}; {advice}",
        on=read.declaration,
        related=[writer.context.note(source.declaration.span, f"written by {writer}")]
        if source
        else (),
    )


def _covers(output: Varying, read: Varying) -> bool:
    if output.index is None or read.index is None:
        return False
    within = output.index <= read.index < output.index + output.count
    return within and output.component <= read.component


def _fits(written: Varying, read: Varying, api: Api) -> bool:
    source, wanted = _components(written.type), _components(read.type)
    if source is None or wanted is None:
        return True
    spare = written.component + source[1] - read.component - wanted[1]
    return source[0] == wanted[0] and (spare == 0 or (spare > 0 and api.allows_shorter_inputs))


def _components(type_: TypeLayout) -> tuple[str, int] | None:
    """What one location holds. None for a matrix, whose answer depends on its order."""
    match type_.innermost.shape:
        case ScalarShape(name):
            return _WIDENED.get(name, name), 1
        case VectorShape(ScalarShape(name), length):
            return _WIDENED.get(name, name), length
    return None


def _same_meaning(output: Varying, read: Varying) -> bool:
    if output.semantic and read.semantic:
        return output.semantic.upper() == read.semantic.upper()
    return output.declaration.name == read.declaration.name


def _other_meaning(written: Varying, read: Varying, meant: Varying | None) -> bool:
    if not (written.semantic and read.semantic) or _same_meaning(written, read):
        return False
    if written.reason.why is read.reason.why is Why.EXPLICIT:
        return False
    return meant is not None or written.declaration.name != read.declaration.name
