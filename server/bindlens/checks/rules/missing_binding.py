"""A GLSL resource has no `binding`.

For Vulkan, glslang refuses a block, sampler, texture or image without one. In SPIR-V for OpenGL,
blocks and atomic counters need one. In source for an OpenGL driver, only atomic counters do.

```glsl
// glslang -V paint.frag
#version 450
uniform sampler2D paint;
layout(location = 0) out vec4 color;
void main() { color = texture(paint, vec2(0)); }
```

Add `layout(binding = N)`, or compile with `--auto-map-bindings`.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.edits import Slot
from bindlens.checks.rule import on_fact
from bindlens.findings import Claim, Finding, Fix, Severity
from bindlens.layout.facts import MissingBinding
from bindlens.layout.model import Kind


@on_fact(MissingBinding)
def _missing(context: RuleContext, fact: MissingBinding) -> Iterator[Finding]:
    declaration = fact.declaration
    yield context.report(
        declaration.span,
        context.severity(fact.verdict, if_guessed=Severity.INFO),
        f"`{declaration.name}` has no binding, which the compiler refuses; add one, or "
        "compile with `--auto-map-bindings`",
        on=declaration,
        fixes=_add_binding(context, fact),
    )


def _add_binding(context: RuleContext, fact: MissingBinding) -> Iterator[Fix]:
    written = fact.declaration.annotations.qualifier("set")
    if isinstance(space := written.number() if written else 0, int):
        held = context.bindings_of(fact.declaration)
        kind, count = (held[0].kind, held[0].count) if held else (Kind.BINDING, 1)
        index = next(context.editor.free_slots(kind, space, count), 0)
        edits = context.editor.write(fact.declaration, [Slot(kind, space, index)])
        takes = Claim(context.target, kind, space, index, count, fact.declaration.path)
        yield Fix(f"Add `binding = {index}`", edits, safe=False, takes=takes)
