"""A struct contains itself.

It would have no end, so neither its size nor the slots after it can be known.

```slang
// slangc -target spirv list.slang
struct Node { float weight; Node next; };
ConstantBuffer<Node> list;
```

Refer to the next element by an index or a pointer.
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
    advice = "hold an index or a pointer instead"
    return report_troubles(context, TroubleKind.RECURSIVE_TYPE, severity, advice)
