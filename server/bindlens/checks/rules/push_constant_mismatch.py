"""Two stages of a pipeline read the same push constant bytes as different things.

A pipeline has one range of push constants, and each stage's block starts at byte 0 of it unless its
members have offsets. slangc does the same with each entry point's `uniform` parameters:

```slang
// slangc -target spirv sprite.slang
[shader("vertex")]
float4 place(float2 at : POSITION, uniform float2 scroll) : SV_Position
{
    return float4(at + scroll, 0, 1);
}
[shader("fragment")] float4 fill(uniform float4 ink) : SV_Target { return ink; }
```

Declare one block for all stages, or give the later stage's members offsets past the earlier one's.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from bindlens.checks.context import Shader
from bindlens.checks.rule import on_stages
from bindlens.findings import Finding, Severity
from bindlens.layout.agreement import values
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Buffer, Kind, Role

# Far past what devices offer. It bounds the work of comparing each member with each.
_LARGEST = 1024


class _Value(NamedTuple):
    declaration: Declaration
    scalar: str
    start: int
    end: int
    private: bool  # an entry point's parameter: no other stage can mean it by another name


@on_stages
def _between_stages(shaders: Sequence[Shader]) -> Iterator[Finding]:
    if shaders[0].context.api.push_constant_bytes is None:
        return
    pushed = [(shader, list(_values(shader))) for shader in shaders]
    for (earlier, theirs), (later, ours) in combinations(pushed, 2):
        clashes = (
            (other, own)
            for own in ours
            for other in theirs
            if _disagree(other, own)
            and earlier.context.analysis.is_named(other.declaration)
            and later.context.analysis.is_named(own.declaration)
        )
        if clash := next(clashes, None):
            other, own = clash
            yield later.context.report(
                own.declaration.span,
                Severity.WARNING,
                f"push constant byte {max(other.start, own.start)} is in `{own.declaration.name}` "
                f"here but in {earlier}'s `{other.declaration.name}`, which is not the same; share "
                "one block, or give the stages separate offsets",
                on=own.declaration,
                related=[earlier.context.note(other.declaration.span, f"read by {earlier}")],
            )


def _values(shader: Shader) -> Iterator[_Value]:
    context = shader.context
    for binding in context.layout.bindings:
        if binding.kind is Kind.PUSH_CONSTANT:
            buffer = context.layout.buffer_of(binding)
            if buffer and not buffer.doubt and shader.may_use(binding):
                yield from _leaves(buffer, binding.role is Role.PARAMS)


def _leaves(buffer: Buffer, private: bool) -> Iterator[_Value]:
    for one in values(buffer.type):
        if one.start < _LARGEST and not one.type.members:
            yield _Value(one.declaration, one.scalar, one.start, one.end, private)


def _disagree(one: _Value, other: _Value) -> bool:
    if one.declaration is other.declaration or one.end <= other.start or other.end <= one.start:
        return False
    if one.start != other.start or one.scalar != other.scalar:
        return True
    renamed = one.declaration.name.lower() != other.declaration.name.lower()
    return renamed and (one.end != other.end or one.private or other.private)
