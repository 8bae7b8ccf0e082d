"""A struct in C, C++, Rust or C# does not match the buffer that it fills.

The host copies its struct's bytes, and the shader reads other values than were meant. No compiler
or validation layer sees both sides.

```hlsl
// dxc -T ps_6_0 lamp.hlsl
cbuffer Lamp : register(b0) { float2 cone; float3 color; };  // `color` is at byte 16
float4 main() : SV_Target { return float4(color, cone.x); }
```

```cpp
// draw.cpp
struct Lamp { DirectX::XMFLOAT2 cone; DirectX::XMFLOAT3 color; };  // but here at byte 8
const wchar_t* path = L"lamp.cso";
```

The warning stands at the first member that the shader reads wrongly: at another offset, as another
kind or size of scalar, with another stride, or past the end of the host's struct. A difference in
what the shader never reads is an info. Nothing is said from the first type that is unknown.

Add padding or alignment, use a four-byte integer for a `bool`, or bring the members into one
order. If the struct is not meant for this buffer, write `// bindlens: unpaired` above it.

A `// bindlens: pair[...]` comment whose pair cannot be made is reported under this rule too.
"""

from collections.abc import Iterator

from bindlens.analysis.reads import is_indexed, is_reinterpreted, reads
from bindlens.checks.context import RuleContext
from bindlens.checks.hosts.compare import Comparison, Difference, Fault
from bindlens.checks.hosts.pair import Pair, Twins, fields
from bindlens.checks.rule import on_host_pair
from bindlens.findings import Edit, Finding, Fix, Related, Severity
from bindlens.hosts import HostArray, HostLanguage, HostType, edits
from bindlens.layout.packing import ROW, round_up
from bindlens.layout.types import MatrixShape, TypeLayout, VectorShape


@on_host_pair
def _host_mismatch(argument: tuple[RuleContext, Pair, Comparison]) -> Iterator[Finding]:
    context, pair, comparison = argument
    differences = list(_judged(context, comparison))
    harmful = (one for one in differences if not one.may_be_meant)
    if read := next((one for one in harmful if _is_read(context, pair, one)), None):
        yield _report(context, pair, read, Severity.WARNING)
    elif differences:
        yield _report(context, pair, differences[0], Severity.INFO)


def _judged(context: RuleContext, comparison: Comparison) -> Iterator[Difference]:
    """With those excused that the shader's code, or a flag that we do not know of, explains."""
    rests_on_a_guess = False
    for one in comparison.differences:
        rests_on_a_guess |= context.guessed and _fits_in_the_other_order(one)
        is_of_kind = one.fault is Fault.SCALAR and one.host == one.shader
        is_cast = is_of_kind and is_reinterpreted(context.analysis, one.path[-1].name)
        yield one._replace(may_be_meant=True) if is_cast or rests_on_a_guess else one


def _fits_in_the_other_order(difference: Difference) -> bool:
    if difference.fault is not Fault.MATRIX_STRIDE:
        return False
    matrix = difference.path[-1].type.innermost.shape
    return isinstance(matrix, MatrixShape) and max(matrix.rows, matrix.columns) == 4


def _is_read(context: RuleContext, pair: Pair, difference: Difference) -> bool:
    analysis, (buffer, path, _) = context.analysis, pair.part
    if difference.fault is Fault.ELEMENT_STRIDE and buffer.pointers is not None and not path:
        return is_indexed(analysis, buffer)
    return reads(analysis, buffer, (*path, *difference.path))


def _report(
    context: RuleContext, pair: Pair, difference: Difference, severity: Severity
) -> Finding:
    part, struct, buffer = pair.part, pair.struct, pair.part.buffer
    members = (*part.path, *difference.path)
    declaration = members[-1].declaration if members else buffer.declaration
    declaration = declaration or (buffer.pointers or [buffer.members[0].declaration])[0]
    places = (struct.place, *(member.written.name_place for member in difference.host_path))
    host = [place for place in places if place.path == struct.place.path][-1]
    message = _words(pair, difference)
    if severity is Severity.INFO and not difference.may_be_meant:
        message += "; this shader does not read it"
    return Finding(
        "",
        severity,
        host,
        message,
        (Related(context.analysis.locate(declaration.span), "the shader's side"),),
        tuple(_fixes(pair, difference)),
        declaration=context.analysis.locate(declaration.extent),
        about=(struct.qualified_name, part.name),
    )


def _words(pair: Pair, difference: Difference) -> str:
    fault, path, host_path, host, shader, _, scalars = difference
    struct, part, packing = f"`{pair.struct.name}`", pair.part, pair.part.buffer.packing
    name = "`" + ".".join(member.name for member in path) + "`"
    theirs = "`" + ".".join(member.name for member in host_path) + "`"
    buffer = f"the shader's `{part.name}`"
    match fault:
        case Fault.OFFSET:
            places = f"at byte {host} in {struct}, but at byte {shader} in {buffer}"
            return f"{name} is {places}: {_why_moved(pair, difference)}"
        case Fault.SCALAR if scalars:
            held = f"{theirs} holds a {host}-byte `{scalars[0].name}` in {struct}"
            read = "it as" if name == theirs else f"those bytes as {name},"
            return f"{held}, but {buffer} reads {read} a {shader}-byte `{scalars[1].name}`"
        case Fault.ARRAY_STRIDE:
            strides = f"{host} bytes apart in {struct}, but {shader} in {buffer}"
            cause = f"{packing} pads each element" if host < shader else "the host's are larger"
            return f"the elements of {name} are {strides}: {cause}"
        case Fault.MATRIX_STRIDE:
            shape = path[-1].type.innermost.shape
            line = "row" if isinstance(shape, MatrixShape) and shape.row_major else "column"
            strides = f"{host} bytes apart in {struct}, but {shader} in {buffer}"
            return f"the {line}s of {name} are {strides}: {packing} pads each {line}"
        case Fault.ELEMENT_STRIDE:
            is_padded = host < shader and host >= max(one.end for one in part.type.members)
            cause = f"{packing} pads each element" if is_padded else "one side has more members"
            sizes = f"{host} bytes, but the elements of {buffer} are {shader} bytes apart"
            return f"{struct} is {sizes}: {cause}"
        case Fault.PAST_END:
            return f"{struct} ends at byte {host}, but {buffer} has {name} at byte {shader}"
        case Fault.UNFILLED:
            return f"{struct} has only padding at byte {host}, where {buffer} has {name}"
        case _:
            return f"{name} is {host} bytes in {struct}, but {shader} in {buffer}"


def _why_moved(pair: Pair, difference: Difference) -> str:
    member, twin = difference.path[-1], difference.host_path[-1]
    ours, theirs = _holders(pair, difference)
    twins, in_order = Twins(theirs), [one for one, _ in fields(ours)]
    matched = {twins.of(one): one for one in in_order}
    before = in_order[: in_order.index(member)]
    host_before = theirs.members[: theirs.members.index(twin)]
    for other in host_before:
        if other in matched and matched[other] not in before:
            return f"the host has `{other.name}` before it, and the shader after it"
    for one in before:
        if (other_twin := twins.of(one)) and other_twin not in host_before:
            return f"the shader has `{one.name}` before it, and the host after it"
    if member.explicit:
        return "the shader places it by hand"
    end = max((one.end for one in before), default=0)
    if difference.host > difference.shader:
        extra = [one for one in host_before if one not in matched]
        if extra:
            return f"only the host has `{extra[-1].name}`"
        return "the host pads before it, or has a larger member there"
    if twin.offset >= end and member.offset > end:
        type_, packing = member.type, pair.part.buffer.packing
        straddles = twin.offset // ROW != (twin.offset + type_.size - 1) // ROW
        if isinstance(type_.shape, VectorShape) and straddles and type_.alignment < ROW:
            return f"a `{type_.name}` cannot straddle {ROW} bytes"
        return f"under {packing}, a `{type_.name}` cannot start at byte {difference.host}"
    if missing := [one for one in before if not twins.of(one)]:
        return f"only the shader has `{missing[-1].name}`"
    return f"`{before[-1].name}` takes more room in the shader" if before else "they start apart"


def _holders(pair: Pair, difference: Difference) -> tuple[TypeLayout, HostType]:
    """The shader's struct and the host's that list the member."""
    ours = difference.path[-2].type if difference.path[1:] else pair.part.type
    theirs = difference.host_path[-2].type if difference.host_path[1:] else pair.struct.layout
    assert isinstance(theirs, HostType)
    while isinstance(theirs.shape, HostArray):
        theirs = theirs.shape.element
    return ours.innermost, theirs


def _fixes(pair: Pair, difference: Difference) -> Iterator[Fix]:
    """Each moves bytes that other host code may rely on, so none is safe."""
    return (Fix(title, (edit,), safe=False) for title, edit in _edits(pair, difference) if edit)


def _edits(pair: Pair, difference: Difference) -> Iterator[tuple[str, Edit | None]]:
    struct, (fault, path, host_path, host, shader, _, _) = pair.struct, difference
    missing = shader - host
    if fault is Fault.SCALAR and shader == 4:
        yield f"Make `{host_path[-1].name}` four bytes", edits.widen_bool(struct, host_path[-1])
    elif fault is Fault.OFFSET and missing > 0 and _is_gap(pair, difference):
        member = host_path[-1]
        if alignment := _alignment(member.offset, member.offset + missing):
            title = f"Align `{member.name}` to {alignment} bytes"
            yield title, edits.align_member(struct, member, alignment)
        title = f"Add {missing} bytes of padding before `{member.name}`"
        yield title, edits.pad_before(struct, member, missing)
    elif fault is Fault.ELEMENT_STRIDE and missing > 0 and not path:
        yield f"Add {missing} bytes of padding to `{struct.name}`", edits.pad_end(struct, missing)
        # bytemuck refuses padding that is not written out.
        if struct.language is HostLanguage.CPP and (alignment := _alignment(host, shader)):
            title = f"Align `{struct.name}` to {alignment} bytes"
            yield title, edits.align_struct(struct, alignment)


def _is_gap(pair: Pair, difference: Difference) -> bool:
    """Padding is no cure for members that are out of order."""
    ours, theirs = _holders(pair, difference)
    twins, twin = Twins(theirs), difference.host_path[-1]
    return all(
        (other.offset < twin.offset) == (one.offset < difference.path[-1].offset)
        for one, _ in fields(ours)
        if (other := twins.of(one))
    )


def _alignment(start: int, wanted: int) -> int | None:
    return next((size for size in (16, 8, 32) if round_up(start, size) == wanted), None)
