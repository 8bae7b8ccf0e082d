"""A GLSL or WGSL resource has no binding.

For Vulkan, glslang refuses a block, sampler, texture or image without one. In SPIR-V for OpenGL,
blocks and atomic counters need one. In source for an OpenGL driver, only atomic counters do.

```glsl
// glslang -V paint.frag
#version 450
uniform sampler2D paint;
layout(location = 0) out vec4 color;
void main() { color = texture(paint, vec2(0)); }
```

Add `layout(binding = N)`, or compile with `--auto-map-bindings`. WGSL needs both `@group` and
`@binding` on every resource, except in a project that uses Blade, which adds them.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.device import HostHabit
from bindlens.checks.edits import Slot
from bindlens.checks.rule import on_fact
from bindlens.findings import Claim, Finding, Fix, Severity
from bindlens.layout import describe
from bindlens.layout.apis import DIALECTS
from bindlens.layout.declaration import Declaration
from bindlens.layout.facts import MissingBinding
from bindlens.layout.model import Kind


@on_fact(MissingBinding)
def _missing(context: RuleContext, fact: MissingBinding) -> Iterator[Finding]:
    declaration = fact.declaration
    if DIALECTS[context.layout.language].has_at_attributes:  # No flag could make up for them.
        if HostHabit.NUMBERS_WGSL in context.device.habits:
            return
        message = (
            f"`{declaration.name}` needs both `@group` and `@binding`, or the compiler refuses it"
        )
        severity, fixes = context.severity(fact.verdict), _add_attributes(context, declaration)
        yield context.report(declaration.span, severity, message, on=declaration, fixes=fixes)
        return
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
        index = next(context.free_slots.fitting(kind, space, count), 0)
        edits = context.editor.write(fact.declaration, [Slot(kind, space, index)])
        takes = Claim(context.target, kind, space, index, count, fact.declaration.path)
        yield Fix(f"Add `binding = {index}`", edits, safe=False, takes=takes)


def _add_attributes(context: RuleContext, declaration: Declaration) -> Iterator[Fix]:
    """What is written stays, unless that slot is taken."""
    written = (declaration.annotations.attribute(name) for name in ("group", "binding"))
    space, lowest = (attribute.number() if attribute else 0 for attribute in written)
    if isinstance(space, int) and isinstance(lowest, int):
        index = context.free_slots.first_from(Kind.BINDING, space, lowest)
        edits = context.editor.write(declaration, [Slot(Kind.BINDING, space, index)])
        slot = describe.slot_at(Kind.BINDING, space, index, 1, context.target)
        takes = Claim(context.target, Kind.BINDING, space, index, 1, declaration.path)
        yield Fix(f"Put `{declaration.name}` at {slot}", edits, safe=False, takes=takes)
