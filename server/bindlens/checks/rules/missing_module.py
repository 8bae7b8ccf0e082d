"""An imported Slang module was not found.

It may declare parameters or types, so automatic slots are shown as unsure. bindlens reads source
only, so a precompiled `.slang-module` does not count. This is an error under a command line that
you gave, and only a note while bindlens is guessing the search paths.

```slang
// slangc -target spirv lit.slang
import scene.lights;
```

Correct the name, or add the folder that holds the module's source with `-I`.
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
    return report_troubles(context, TroubleKind.MISSING_MODULE, severity, advice)
