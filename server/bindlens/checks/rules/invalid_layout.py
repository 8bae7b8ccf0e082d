"""A member of a buffer breaks a layout constraint of WGSL or GLSL.

WGSL lays a type out alike in every address space, and refuses what does not fit. In a uniform
buffer, a struct or an array must start on a multiple of 16 bytes, so must the member after a
struct, and an array's stride must be such a multiple.

```wgsl
// tint blur.wgsl
struct Blur { radius: f32, weights: array<f32, 8> }
@group(0) @binding(0) var<uniform> blur: Blur;
```

Add `@align(16)`, and use `vec4f` for the elements of arrays. Tint accepts such a buffer, since it
has the language extension `uniform_buffer_standard_layout`, and compilers without it do not. If
all your users have it, write `requires uniform_buffer_standard_layout;`.

Every compiler refuses these in a buffer: a `bool`; an atomic outside `read_write` storage; a
runtime-sized array anywhere but at the end of a storage buffer; a `@size` below the type's size;
and an `@align` that is below the type's alignment or no power of two.

glslang refuses a scalar or vector whose `offset` is no multiple of its alignment, in a block that
names its packing or is a push constant.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix
from bindlens.layout.facts import Constraint, UnmetConstraint

_ROWS = "which a uniform buffer allows only with `uniform_buffer_standard_layout`"
_MESSAGES = {
    Constraint.ROW_START: f"starts at byte {{value}}, {_ROWS}; move it to byte {{needed}}",
    Constraint.ROW_AFTER_STRUCT: (
        f"shares its 16 bytes with the struct before it, {_ROWS}; move it to byte {{needed}}"
    ),
    Constraint.ROW_STRIDE: (
        f"has a stride of {{value}} bytes, {_ROWS}; make its elements {{needed}} bytes long"
    ),
    Constraint.ALIGN_ATTRIBUTE: (
        "has `@align({value})`, which the compiler refuses; it must be a power of two, and at "
        "least the type's own alignment"
    ),
    Constraint.SIZE_ATTRIBUTE: (
        "has `@size({value})`, which the compiler refuses; its type takes {needed} bytes"
    ),
    Constraint.BOOLEAN: "holds a `bool`, which has no bytes that a host can fill; use `u32`",
    Constraint.ATOMIC: "holds an atomic, which a buffer can only as `var<storage, read_write>`",
    Constraint.RUNTIME_ARRAY: (
        "is a runtime-sized array, which only the end of a storage buffer can be; give it a length"
    ),
    Constraint.OFFSET_QUALIFIER: (
        "has `offset = {value}`, which the compiler refuses, since its type cannot start there; "
        "the next offset that would do is {needed}"
    ),
}
# The attribute that cures each, and its value where that is not the one which the fact needs.
_CURES = {
    Constraint.ROW_START: ("align", 16),
    Constraint.ROW_AFTER_STRUCT: ("align", 16),
    Constraint.ALIGN_ATTRIBUTE: ("align", None),
    Constraint.SIZE_ATTRIBUTE: ("size", None),
}


@on_fact(UnmetConstraint)
def _unmet(context: RuleContext, fact: UnmetConstraint) -> Iterator[Finding]:
    declaration = fact.declaration
    problem = _MESSAGES[fact.constraint].format(value=fact.value, needed=fact.needed)
    yield context.report(
        declaration.span,
        context.severity(fact.verdict),
        f"`{declaration.name}` {problem}",
        on=declaration,
        about=[fact.constraint.name],
        fixes=_cure(context, fact),
    )


def _cure(context: RuleContext, fact: UnmetConstraint) -> Iterator[Fix]:
    if cure := _CURES.get(fact.constraint):
        name, value = cure[0], cure[1] or fact.needed
        edits = context.editor.attribute(fact.declaration, name, str(value))
        yield Fix(f"Give `{fact.declaration.name}` `@{name}({value})`", edits, safe=False)
