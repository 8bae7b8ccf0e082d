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

from bindlens.checks.rule import on_stages
from bindlens.checks.subject import Shader
from bindlens.findings import Finding, Severity
from bindlens.invocation import Target
from bindlens.layout.model import Kind, Member, Role
from bindlens.program.types import Matrix, Variable, Vector, innermost


class _Value(NamedTuple):
    variable: Variable
    start: int
    end: int
    private: bool  # an entry point's parameter: no other stage can mean it by another name


@on_stages
def _between_stages(shaders: Sequence[Shader]) -> Iterator[Finding]:
    if shaders[0].subject.target is not Target.VULKAN:
        return
    pushed = [(shader, list(_values(shader))) for shader in shaders]
    for (earlier, theirs), (later, ours) in combinations(pushed, 2):
        clashes = (
            (other, own)
            for own in ours
            for other in theirs
            if _disagree(other, own)
            and earlier.subject.names(other.variable)
            and later.subject.names(own.variable)
        )
        if clash := next(clashes, None):
            other, own = clash
            yield later.subject.report(
                own.variable.span,
                Severity.WARNING,
                f"push constant byte {max(other.start, own.start)} is in `{own.variable.name}` "
                f"here but in {earlier}'s `{other.variable.name}`, which is not the same; share "
                "one block, or give the stages separate offsets",
                on=own.variable,
                related=[earlier.subject.note(other.variable.span, f"read by {earlier}")],
            )


def _values(shader: Shader) -> Iterator[_Value]:
    subject = shader.subject
    for binding in subject.layout.bindings:
        if binding.kind is Kind.PUSH_CONSTANT:
            buffer = subject.buffer(binding)
            if buffer and not buffer.doubt and shader.uses(binding):
                yield from _leaves(buffer.members, 0, binding.role is Role.PARAMS)


def _leaves(members: Sequence[Member], base: int, private: bool) -> Iterator[_Value]:
    for member in members:
        start = base + member.offset
        if member.members and member.stride is None:
            yield from _leaves(member.members, start, private)
        elif start < _LARGEST:
            yield _Value(member.variable, start, start + member.size, private)


def _disagree(one: _Value, other: _Value) -> bool:
    if one.variable is other.variable or one.end <= other.start or other.end <= one.start:
        return False
    if one.start != other.start or _scalar(one) != _scalar(other):
        return True
    renamed = one.variable.name.lower() != other.variable.name.lower()
    return renamed and (one.end != other.end or one.private or other.private)


def _scalar(value: _Value) -> object:
    type_ = innermost(value.variable.type)
    type_ = type_.element if isinstance(type_, Vector | Matrix) else type_
    name = getattr(type_, "name", "")
    return "int" if name in ("uint", "bool") else name


# Far past what devices offer. It bounds the work of comparing each member with each.
_LARGEST = 1024
