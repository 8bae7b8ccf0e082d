"""A uniform has a default value, which is dropped.

A global without `static` is a uniform even if it is `const`, and so is every member of a `cbuffer`.
The shader reads what the host put in the buffer, usually zero, and never the value in the source.
slangc refuses the `const` and `uniform` forms.

```hlsl
// dxc -T ps_6_0 gamma.hlsl
const float kGamma = 2.2;
float4 main(float4 color : COLOR) : SV_Target { return pow(abs(color), kGamma); }
```

Write `static const` for a constant. For a value that the host sets, remove the default.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix, Severity
from bindlens.layout.facts import IgnoredInitializer, Verdict


@on_fact(IgnoredInitializer)
def _initializer(context: RuleContext, fact: IgnoredInitializer) -> Iterator[Finding]:
    declaration, editor = fact.declaration, context.editor
    advice, fixes = "remove it and set the value in the host", []
    if not fact.in_buffer and "uniform" not in declaration.modifiers:
        advice = "add `static` to keep it"
        if not declaration.annotations.attributes:
            fixes.append(Fix("Add `static`", editor.prefix(declaration, "static "), safe=False))
    elif declaration.initializer:
        fixes.append(
            Fix("Remove the default value", editor.remove(declaration.initializer, "="), safe=False)
        )
    matters = fact.verdict is Verdict.REFUSES or context.analysis.is_named(declaration)
    if declaration in context.of_undefined_types:  # the type may be a macro for `static float`
        matters, fixes = False, []
    yield context.report(
        declaration.span,
        context.severity(fact.verdict) if matters else Severity.HINT,
        f"`{declaration.name}` is a uniform, so it holds what the host uploads and its default "
        f"value is dropped; {advice}",
        on=declaration,
        fixes=fixes,
    )
