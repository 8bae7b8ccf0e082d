"""A GLSL or WGSL input or output has no `location`.

SPIR-V links stages by location and not by name, so glslang refuses it.

```glsl
// glslang -V tint.frag
#version 450
in vec4 tint;
layout(location = 0) out vec4 color;
void main() { color = tint; }
```

Add `layout(location = N)` here and in the neighbouring stage, or compile with
`--auto-map-locations`. WGSL needs `@location` or `@builtin` on every one.
"""

from collections.abc import Iterator

from bindlens.checks import moves
from bindlens.checks.context import RuleContext
from bindlens.checks.device import HostHabit
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Severity
from bindlens.layout.apis import DIALECTS
from bindlens.layout.facts import MissingLocation


@on_fact(MissingLocation)
def _missing(context: RuleContext, fact: MissingLocation) -> Iterator[Finding]:
    declaration = fact.declaration
    has_flag = not DIALECTS[context.layout.language].has_at_attributes
    if not has_flag and HostHabit.NUMBERS_WGSL in context.device.habits:
        return
    other = "compile with `--auto-map-locations`" if has_flag else "a `@builtin`"
    yield context.report(
        declaration.span,
        context.severity(fact.verdict, if_guessed=Severity.INFO if has_flag else Severity.WARNING),
        f"`{declaration.name}` has no location, which the compiler refuses; add one, or {other}",
        on=declaration,
        fixes=moves.to_free_location(context, declaration),
    )
