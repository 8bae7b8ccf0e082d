"""Two inputs, two outputs or two loose uniforms share a location.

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

In OpenGL a loose uniform takes a location for each member and element, and all stages of a program
share those locations. glslang counts a whole struct as one, and looks at one stage at a time.

Patch constants share locations with a hull shader's control points. For SPIR-V, slangc puts each
one that has a semantic at location 0, even if it has a `vk::location`. Without a semantic it takes
the first location at which no other output starts.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from bindlens.checks import moves, shared_uniforms
from bindlens.checks.context import RuleContext, Shader
from bindlens.checks.rule import on_fact, on_stages
from bindlens.findings import Finding, Severity
from bindlens.layout import describe
from bindlens.layout.apis import DIALECTS
from bindlens.layout.facts import LocationOverlap
from bindlens.layout.model import Rate


@on_fact(LocationOverlap)
def _overlap(context: RuleContext, fact: LocationOverlap) -> Iterator[Finding]:
    first, second = fact.first, fact.second
    if first.doubt or second.doubt or first.index is None or second.index is None:
        return
    holds = f"`{first.name}` holds {describe.location(first)}"
    # slangc ignores a location on a patch constant, so there is no fix.
    is_forced = second.rate is Rate.PATCH and second.reason.automatic
    is_forced &= not DIALECTS[context.layout.language].has_qualifiers
    advice = "pass it with each control point instead" if is_forced else "move one of them"
    yield context.report(
        second.reason.annotation or second.declaration.span,
        context.severity(fact.verdict),
        f"`{second.name}` shares {second.direction} location {max(first.index, second.index)} with "
        f"`{first.name}`, and a location carries one value; {advice}",
        on=second.declaration,
        about=[second.name, first.name],
        related=[context.note(first.reason.annotation or first.declaration.span, holds)],
        fixes=() if is_forced else moves.to_free_location(context, second.declaration),
    )


@on_stages
def _across_stages(shaders: Sequence[Shader]) -> Iterator[Finding]:
    for earlier, later in combinations(shaders, 2) if shaders[0].context.api.has_units else ():
        for first, second in shared_uniforms.rivals(earlier, later):
            shared = max(first.index or 0, second.index or 0)
            holds = f"`{first.name}` holds {describe.location(first)}"
            yield later.context.report(
                second.reason.annotation or second.declaration.span,
                Severity.WARNING,
                f"`{second.name}` shares uniform location {shared} with {earlier}'s "
                f"`{first.name}`, and all stages have the same locations; move one of them",
                on=second.declaration,
                about=[second.name, first.name],
                related=[earlier.context.note(first.declaration.span, holds)],
            )
