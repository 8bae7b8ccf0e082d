"""Two members of a buffer share bytes.

A `packoffset`, `register(cN)`, `vk::offset` or `layout(offset)` puts one inside another, so both
read the same data. dxc refuses most such buffers; glslang accepts them for Vulkan.

```hlsl
// dxc -T ps_6_0 water.hlsl
cbuffer Water { float4 foam : packoffset(c0); float flow : packoffset(c0.z); };
float4 main() : SV_Target { return foam * flow; }
```

Move the second member past the end of the first, or remove the offsets.

Offsets are fixed before a GLSL shader is specialised. So an array that is sized by a specialisation
constant runs into what follows it once the constant is above its default, and always if its length
is computed, as in `[N * 2]`. Make it the last member, or give the next one an `offset`.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Severity, Span
from bindlens.layout.declaration import Declaration
from bindlens.layout.facts import AfterSpecializedArray, MemberOverlap


@on_fact(MemberOverlap)
def _overlap(context: RuleContext, fact: MemberOverlap) -> Iterator[Finding]:
    first, second = fact.first.declaration, fact.second.declaration
    yield context.report(
        _offset(second),
        context.severity(fact.verdict),
        f"`{second.name}`, at byte {fact.second.offset}, overlaps `{first.name}`, so both "
        "read the same bytes; move one of them",
        on=second,
        related=[context.note(_offset(first), f"`{first.name}` is placed here")],
    )


@on_fact(AfterSpecializedArray)
def _after_specialized(context: RuleContext, fact: AfterSpecializedArray) -> Iterator[Finding]:
    array, follower = fact.array, fact.follower
    what = (
        f"the next element of `{follower.name}`" if fact.is_next_element else f"`{follower.name}`"
    )
    when = "is placed as if that had one element" if fact.counts_one else "stays where it is"
    outcome = "so the two overlap" if fact.counts_one else "so they overlap once the constant grows"
    yield context.report(
        follower.span,
        Severity.WARNING,
        f"a specialisation constant sizes `{array.name}`, but {what} {when}, {outcome}; "
        "put the array last, or give it a fixed length",
        on=follower,
        related=[context.note(array.span, "sized by a specialisation constant")],
    )


def _offset(declaration: Declaration) -> Span:
    written = declaration.annotations
    chosen = written.attribute("vk::offset") or written.qualifier("offset") or written.packoffset
    return (chosen or next(iter(written.registers), declaration)).span
