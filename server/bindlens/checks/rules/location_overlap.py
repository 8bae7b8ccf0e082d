"""Two inputs, or two outputs, share a location.

One overwrites the other. Matrices, arrays and structs take several locations, which is the usual
cause. slangc does not check, and glslang does not check what `--auto-map-locations` chooses.

```glsl
// glslang -V frame.vert
#version 450
layout(location = 2) out mat3 frame;
layout(location = 3) out vec2 uv;
void main() { frame = mat3(1); uv = vec2(0); }
```

Move the second past the end of the first, and the next stage's input with it.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding
from bindlens.layout import describe
from bindlens.layout.facts import LocationOverlap


@on_fact(LocationOverlap)
def _overlap(context: RuleContext, fact: LocationOverlap) -> Iterator[Finding]:
    first, second = fact.first, fact.second
    if first.doubt or second.doubt or first.index is None or second.index is None:
        return
    holds = f"`{first.name}` holds {describe.location(first)}"
    yield context.report(
        second.reason.annotation or second.declaration.span,
        context.severity(fact.verdict),
        f"`{second.name}` shares {second.direction} location {max(first.index, second.index)} with "
        f"`{first.name}`, and a location carries one value; move one of them",
        on=second.declaration,
        about=[second.name, first.name],
        related=[context.note(first.reason.annotation or first.declaration.span, holds)],
        fixes=context.editor.relocate(second.declaration),
    )
