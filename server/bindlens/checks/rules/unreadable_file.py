"""A shader or an included file cannot be read as text.

It is a folder or a device, holds binary data, is in an encoding that bindlens does not read, or may
not be opened. The message says which.

```hlsl
// dxc -T ps_6_0 lit.hlsl
#include "."
float4 main() : SV_Target { return 1; }
```

Name the right file, or save it as UTF-8.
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
    advice = "name a file that you may read, saved as UTF-8"
    return report_troubles(context, TroubleKind.UNREADABLE, severity, advice)
