"""A file includes itself without end.

The compiler gives up at its limit on depth. bindlens cuts the cycle and lays out the rest.

```hlsl
// dxc -T ps_6_0 loop.hlsl
#include "loop.hlsl"
float4 main() : SV_Target { return 1; }
```

Start the header with `#pragma once`, or remove one of the includes.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.checks.troubles import report_troubles
from bindlens.findings import Finding
from bindlens.layout.facts import Verdict
from bindlens.source.expansion import TroubleKind


@on_layout
def _report(context: RuleContext) -> Iterator[Finding]:
    severity = context.severity(Verdict.REFUSES)
    advice = "add `#pragma once` or an include guard"
    return report_troubles(context, TroubleKind.INCLUDE_CYCLE, severity, advice)
