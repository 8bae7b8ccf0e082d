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
even `SV_Position`. A pixel shader may add `SV_IsFrontFace`, `SV_ShadingRate` and, unless it follows
a geometry or mesh shader, `SV_PrimitiveID`. A domain shader must declare exactly what the hull
shader writes. After a mesh shader the order is free, but no vector may be shorter. The fix reorders
the inputs and adds those that were skipped, unless a call, a list or a buffer relies on the order.

These must agree as well:

- Patch data is per-patch on both sides.
- A mesh shader's per-primitive output is marked in the fragment shader too: `perprimitiveEXT` in
  GLSL, `[[vk::ext_decorate(5271)]]` under dxc. slangc has no such mark.
- A mesh shader declares the task payload, or its start, as it is sent. This holds on every target.
- An OpenGL driver links by name, unless both stages give a location, and wants the same type on
  both sides. A block goes by its own name, not by that of its instance.
- In WGSL, both sides have the same `@interpolate`, and an input is not at another location than
  the output of its name.
- Metal links by semantic, in any order, and wants the same type on both sides.

Except on Direct3D, an input that no code reads is a hint.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bindlens.analysis.payloads import task_payload
from bindlens.checks import linkage
from bindlens.checks.context import Shader
from bindlens.checks.disagreements import first_conflict, in_words
from bindlens.checks.rule import on_stages
from bindlens.checks.shared_uniforms import links_by_name, other_type
from bindlens.findings import Finding, Severity
from bindlens.invocation import FEEDS, Stage
from bindlens.layout import describe
from bindlens.layout.agreement import values
from bindlens.layout.apis import DIALECTS, Api
from bindlens.layout.model import Direction, Rate, Varying, Why
from bindlens.layout.types import MatrixShape, ScalarShape, VectorShape

_DECLARE_ALIKE = "make the two stages declare the same"
_MOST = 512  # far past what devices offer; it bounds the work of matching each with each
# Their width depends on compiler flags, and a narrow one is often only a precision hint.
_WIDENED = {"half": "float", "min16float": "float", "min16int": "int", "min16uint": "uint"}


@on_stages
def _signatures(shaders: Sequence[Shader]) -> Iterator[Finding]:
    for writer, reader in pairwise(shaders) if shaders[0].context.api.has_registers else ():
        if reader.stage in FEEDS.get(writer.stage, ()):
            yield from linkage.mismatches(writer, reader)


@on_stages
def _links(shaders: Sequence[Shader]) -> Iterator[Finding]:
    api = shaders[0].context.api
    for writer, reader in pairwise(shaders):
        unsure = writer.context.layout.troubles or reader.context.layout.troubles
        if reader.stage not in FEEDS.get(writer.stage, ()) or unsure:
            continue
        if writer.stage is Stage.AMPLIFICATION:
            yield from _by_payload(writer, reader)
        elif api.links_by_location or api.links_by_semantic:
            outputs = writer.varyings(Direction.OUTPUT)
            link = _by_location if api.links_by_location else _by_semantic
            link = _by_name if links_by_name(reader) else link
            if len(outputs) <= _MOST and not any(output.doubt for output in outputs):
                for read in reader.varyings(Direction.INPUT):
                    yield from () if read.doubt else link(writer, outputs, reader, read)


def _by_location(
    writer: Shader, outputs: Sequence[Varying], reader: Shader, read: Varying
) -> Iterator[Finding]:
    if read.index is None:
        return
    written = _written_at(read.index, outputs, read)
    meant = next((o for o in outputs if o.index is not None and _same_meaning(o, read)), None)
    later = range(read.index + 1, read.index + min(read.count, _MOST))
    advice = _DECLARE_ALIKE
    if written is None:
        problem = f", which {writer} does not write"
    elif not _fits(written, read, reader.context.api):
        problem = _as_another_type(writer, written, read)
    elif _other_meaning(written, read, meant):
        problem = f" as {read.semantic}, but {writer} writes {written.semantic} there"
    elif _other_name(written, read, meant, reader):
        problem = f", but {writer} writes `{written.name}` there"
    elif _interpolation(written) != _interpolation(read):
        problem = f" as `{_interpolation(read)}`, but {writer} has `{_interpolation(written)}`"
    elif written.rate is not read.rate:
        problem = f", but {writer} writes it per {written.rate}"
        advice = _marking(reader) if written.rate is Rate.PRIMITIVE else advice
    elif gap := next((at for at in later if _written_at(at, outputs, read) is None), None):
        problem = f", but {writer} does not write location {gap}"
    else:
        return
    if meant and meant.index != read.index:
        advice = f"`{meant.name}` is at {describe.location(meant)}"
    words = f"{describe.location(read)}{problem}; {advice}"
    yield _report(writer, written or meant, reader, read, words)


def _by_name(
    writer: Shader, outputs: Sequence[Varying], reader: Shader, read: Varying
) -> Iterator[Finding]:
    name = _linked_name(read)
    written = next((output for output in outputs if _linked_name(output) == name), None)
    if read.index is not None and (written is None or written.index is not None):
        yield from _by_location(writer, outputs, reader, read)
        return
    if written is None:
        problem = f", which {writer} does not write"
    elif other_type(written.type.name, read.type.name):
        problem = _as_another_type(writer, written, read)
    else:
        return
    words = f"the output `{name}`{problem}; {_DECLARE_ALIKE}"
    yield _report(writer, written, reader, read, words)


def _linked_name(varying: Varying) -> str:
    if not varying.block:
        return varying.name
    return ".".join((varying.block, *varying.name.split(".")[1:]))


def _by_semantic(
    writer: Shader, outputs: Sequence[Varying], reader: Shader, read: Varying
) -> Iterator[Finding]:
    """The compiler makes up names for fields without a semantic, and for those that repeat one."""
    named = {
        output.semantic: output for output in outputs if output.declaration.annotations.semantic
    }
    plain = [output for output in outputs if not (output.semantic or "").startswith("SV_")]
    if not read.declaration.annotations.semantic or (read.semantic or "SV_").startswith("SV_"):
        return
    if any(named.get(output.semantic) is not output or output.count > 1 for output in plain):
        return
    if (written := named.get(read.semantic)) is None:
        problem = f", which {writer} does not write"
    elif not _fits(written, read, reader.context.api):
        problem = _as_another_type(writer, written, read)
    else:
        return
    words = f"{read.semantic}{problem}; {_DECLARE_ALIKE}"
    yield _report(writer, written, reader, read, words)


def _as_another_type(writer: Shader, written: Varying, read: Varying) -> str:
    return f" as `{read.type.name}`, but {writer} writes `{written.type.name}`"


def _report(
    writer: Shader, source: Varying | None, reader: Shader, read: Varying, words: str
) -> Finding:
    context = reader.context
    notes = [writer.context.note(source.declaration.span, f"written by {writer}")] if source else ()
    return context.report(
        read.declaration.span,
        Severity.WARNING if context.analysis.is_named(read.declaration) else Severity.HINT,
        f"`{read.name}` reads {words}",
        on=read.declaration,
        related=notes,
    )


def _marking(reader: Shader) -> str:
    mark = DIALECTS[reader.context.layout.language].per_primitive
    return f"mark it `{mark}`" if mark else "an input cannot be so marked, so pass it per vertex"


def _by_payload(writer: Shader, reader: Shader) -> Iterator[Finding]:
    context = reader.context
    got = task_payload(context.analysis, reader.entry)
    sent = got and got.type and task_payload(writer.context.analysis, writer.entry)
    if not (got and got.type and got.declaration and sent):
        return
    if not context.analysis.is_named(got.declaration) or (sent.type and sent.type.doubt):
        return
    here, there = got.span, sent.span
    if sent.type is None:
        words = "that stage declares none"
    elif conflict := first_conflict(writer, sent.type, reader, got.type):
        here, there = conflict.second.declaration.span, conflict.first.declaration.span
        words = in_words(conflict)
    elif beyond := [
        one.declaration
        for one in values(got.type)
        if one.start >= sent.type.size and context.analysis.reaches(one.declaration, reader.entry)
    ]:
        here, words = beyond[0].span, f"`{beyond[0].name}` lies past its {sent.type.size} bytes"
    else:
        return
    yield context.report(
        here,
        Severity.WARNING,
        f"`{got.declaration.name}` is not the payload that {writer} sends: {words}; share one "
        "struct between the stages",
        on=got.declaration,
        related=[writer.context.note(there, f"in {writer}")],
    )


def _written_at(location: int, outputs: Sequence[Varying], read: Varying) -> Varying | None:
    """If several outputs overlap there, the one that best serves the input."""
    covering = (
        output
        for output in outputs
        if output.index is not None and output.index <= location < output.index + output.count
        if output.component <= read.component
    )
    return max(covering, key=lambda one: (one.rate is read.rate, one.component), default=None)


def _fits(written: Varying, read: Varying, api: Api) -> bool:
    source, wanted = _components(written), _components(read)
    if source is None or wanted is None:
        return True
    spare = written.component + source[1] - read.component - wanted[1]
    return source[0] == wanted[0] and (spare == 0 or (spare > 0 and api.allows_shorter_inputs))


def _components(varying: Varying) -> tuple[str, int] | None:
    """What one location holds. None for an array of matrices, or a matrix of doubles."""
    match varying.type.innermost.shape:
        case ScalarShape(name):
            return _WIDENED.get(name, name), 1
        case VectorShape(ScalarShape(name), length):
            return _WIDENED.get(name, name), length
        case MatrixShape(ScalarShape(name), rows, columns) if not varying.type.dimensions:
            if name != "double" and varying.count in (rows, columns):
                return _WIDENED.get(name, name), rows * columns // varying.count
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


def _other_name(written: Varying, read: Varying, meant: Varying | None, reader: Shader) -> bool:
    names_agree = DIALECTS[reader.context.layout.language].names_agree
    return names_agree and meant is not None and not _same_meaning(written, read)


def _interpolation(varying: Varying) -> str:
    """With the defaults written out. It is the same for all in a language that lacks this."""
    written = varying.declaration.annotations.attribute("interpolate")
    kind, *rest = [one.text for one in (written.arguments if written else ())] or ["perspective"]
    sampling = rest[0] if rest else "first" if kind == "flat" else "center"
    return f"@interpolate({kind}, {sampling})"
