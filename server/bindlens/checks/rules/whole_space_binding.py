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

from bindlens.checks.rule import on_fact
from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Fix
from bindlens.layout.facts import WholeSpace


@on_fact(WholeSpace)
def _whole_space(subject: Subject, fact: WholeSpace) -> Iterator[Finding]:
    variable = fact.variable
    written = variable.annotations.attribute("vk::binding") or variable.annotations.qualifier(
        "binding"
    )
    fixes = []
    if written and written.arguments:
        edits = subject.editor.replace(written.arguments[0].span, "0")
        fixes.append(Fix("Change the binding to 0", edits, safe=False))
    yield subject.report(
        fact.annotation,
        subject.severity(fact.verdict),
        f"`{variable.name}` takes a whole set, so its binding must be 0; choose only the set",
        on=variable,
        fixes=fixes,
    )
