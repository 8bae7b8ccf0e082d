"""The input is past one of the limits of bindlens.

The limits on file size, include depth, macro expansion and type nesting are far above real use, so
this usually means a macro or a type that multiplies itself. The rest is still laid out.

```hlsl
// dxc -T ps_6_0 huge.hlsl
#define TEN(x) x x x x x x x x x x
#define MILLION(x) TEN(TEN(TEN(TEN(TEN(TEN(x))))))
MILLION(TEN(;))
float4 main() : SV_Target { return 1; }
```

Make the input smaller. The message says which limit it passed.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.checks.troubles import report_troubles
from bindlens.findings import Finding, Severity
from bindlens.source.expansion import TroubleKind


@on_layout
def _report(context: RuleContext) -> Iterator[Finding]:
    severity = Severity.WARNING
    advice = "look for a macro, include or type that runs away"
    return report_troubles(context, TroubleKind.TOO_LARGE, severity, advice)
