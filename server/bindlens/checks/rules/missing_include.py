"""An included file was not found.

It may declare resources or define macros, so automatic slots are shown as unsure. This is an error
under a command line that you gave, and only a note while bindlens is guessing the include paths.

```hlsl
// dxc -T ps_6_0 lit.hlsl
#include "lights.hlsli"
float4 main() : SV_Target { return 1; }
```

Correct the name, or add the folder to the command line with `-I`.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.checks.troubles import report_troubles
from bindlens.findings import Finding, Severity
from bindlens.layout.facts import Verdict
from bindlens.source.expansion import TroubleKind


@on_layout
def _report(context: RuleContext) -> Iterator[Finding]:
    severity = context.severity(Verdict.REFUSES, if_guessed=Severity.INFO)
    advice = "correct the name, or add its folder with `-I`"
    return report_troubles(context, TroubleKind.MISSING_INCLUDE, severity, advice)
