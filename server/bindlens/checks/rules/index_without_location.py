"""An output has a blend index but no location.

The index picks one of the two sources of dual-source blending at a location, so it needs one.
Without it slangc ignores the index, and dxc and glslang refuse it.

```slang
// slangc -target spirv glass.slang
struct Output { [[vk::index(1)]] float4 tint : SV_Target0; };
[shader("fragment")] Output main() { return { float4(1) }; }
```

Add `[[vk::location(0)]]`, or `location = 0` in GLSL.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix
from bindlens.layout.facts import IndexWithoutLocation


@on_fact(IndexWithoutLocation)
def _index(context: RuleContext, fact: IndexWithoutLocation) -> Iterator[Finding]:
    yield context.report(
        fact.annotation,
        context.severity(fact.verdict),
        f"`{fact.declaration.name}` has a blend index, which means nothing without a location; "
        "give it the location that it blends at",
        on=fact.declaration,
        fixes=[
            Fix("Add location 0", context.editor.write_location(fact.declaration, 0), safe=False)
        ],
    )
