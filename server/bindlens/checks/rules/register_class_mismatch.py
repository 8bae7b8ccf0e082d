"""A resource is given a register of another class.

Constant buffers take `b`, read-only resources `t`, writable ones `u` and samplers `s`. The compiler
refuses a wrong letter, for Vulkan too, or ignores the register and places the resource itself.

```hlsl
// dxc -T cs_6_0 occlusion.hlsl
RWTexture2D<float> occlusion : register(t3);
[numthreads(8, 8, 1)] void main(uint2 at : SV_DispatchThreadID) { occlusion[at] = 1; }
```

Correct the letter, or the type if that is what is wrong.
"""

from collections.abc import Iterator

from bindlens.checks import registers
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Severity
from bindlens.layout.facts import Verdict, WrongClass

_CLASSES = {
    "b": "a constant buffer",
    "t": "read-only",
    "u": "writable",
    "s": "a sampler",
    "c": "plain data",
}


@on_fact(WrongClass)
def _mismatch(context: RuleContext, fact: WrongClass) -> Iterator[Finding]:
    # For Vulkan, a register that the compiler accepts keeps its number whatever its letter.
    works = fact.verdict is Verdict.SILENT and context.api.has_sets
    yield context.report(
        fact.word.span,
        Severity.INFO if works else registers.severity(context, fact),
        f"`{fact.declaration.name}` is {_CLASSES.get(fact.expected, 'of another class')} and "
        f"cannot have `{fact.word.text}`; use a `{fact.expected}` register",
        on=fact.declaration,
        fixes=registers.right_class(context, fact),
    )
