"""The entry point that the command line names is not defined.

Without it there are no inputs and outputs, and no telling which resources are used. It is never an
error, since it also happens while the function is being typed.

```hlsl
// dxc -T ps_6_0 -E shade lit.hlsl
float4 main() : SV_Target { return 1; }
```

Correct `-E` or `-entry`, or define the macro that the function depends on.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.checks.troubles import report_troubles
from bindlens.findings import Finding, Severity
from bindlens.source.expansion import TroubleKind


@on_layout
def _report(context: RuleContext) -> Iterator[Finding]:
    severity = (
        Severity.INFO if context.guessed or len(context.layout.troubles) > 1 else Severity.WARNING
    )
    advice = "correct the name in the command line or in the source"
    return report_troubles(context, TroubleKind.MISSING_ENTRY, severity, advice)
