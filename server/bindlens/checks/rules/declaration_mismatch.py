"""One name is declared differently in two translation units of a program.

slangc makes each `.hlsl` file a unit of its own, and treats equal names in two units as unrelated
parameters. The host usually means one resource, fills it once, and one stage reads it wrongly.

```hlsl
// slangc -target hlsl -profile sm_6_5 vertex.hlsl pixel.hlsl
struct Frame { float4x4 clipFromWorld; float time; };
ConstantBuffer<Frame> frame;
```

```hlsl
// pixel.hlsl
struct Frame { float time; float4x4 clipFromWorld; };
ConstantBuffer<Frame> frame;
```

Declare it once, in a module that both import, or rename one if they are unrelated.
"""

from collections.abc import Iterator

from bindlens.analysis.units import Mismatch, differences
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Severity

_WORDS = {
    Mismatch.TYPE: "`{}` is `{}` here and `{}` there",
    Mismatch.ONLY_HERE: "the field `{}` is only here",
    Mismatch.ONLY_THERE: "the field `{}` is only there",
    Mismatch.ORDER: "the field `{}` stands where `{}` does there",
    Mismatch.SLOT: "it is bound to another slot",
}


@on_layout
def _between_units(context: RuleContext) -> Iterator[Finding]:
    for declaration, (there, here, kind, names) in differences(context.analysis):
        yield context.report(
            here,
            Severity.WARNING,
            f"`{declaration.name}` differs from its namesake in another file: "
            f"{_WORDS[kind].format(*names)}; declare it once, or rename one",
            on=declaration,
            related=[context.note(there, "the other declaration")],
        )
