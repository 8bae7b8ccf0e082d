"""A parameter block is given a binding other than 0.

A block takes a whole descriptor set and numbers its contents from 0, so only the set can be chosen.

```slang
// slangc -target spirv material.slang
struct Material { Texture2D albedo; };
[[vk::binding(2, 1)]] ParameterBlock<Material> material;
```

Write `[[vk::binding(0, N)]]` to put the block in set N.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix
from bindlens.layout.facts import WholeSpace


@on_fact(WholeSpace)
def _whole_space(context: RuleContext, fact: WholeSpace) -> Iterator[Finding]:
    declaration, annotations = fact.declaration, fact.declaration.annotations
    written = annotations.attribute("vk::binding") or annotations.qualifier("binding")
    fixes = []
    if written and written.arguments:
        edits = context.editor.replace(written.arguments[0].span, "0")
        fixes.append(Fix("Change the binding to 0", edits, safe=False))
    yield context.report(
        fact.annotation,
        context.severity(fact.verdict),
        f"`{declaration.name}` takes a whole set, so its binding must be 0; choose only the set",
        on=declaration,
        fixes=fixes,
    )
