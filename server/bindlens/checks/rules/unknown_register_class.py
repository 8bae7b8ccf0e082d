"""A `register` starts with a letter that names no class.

The classes are `b` for constant buffers, `t` for read-only resources, `u` for writable ones and `s`
for samplers. The compiler refuses any other.

```hlsl
// dxc -T ps_6_0 decal.hlsl
Texture2D decal : register(q0);
float4 main(int3 at : AT) : SV_Target { return decal.Load(at); }
```

Use the letter of the resource's class. If the word is meant to be a macro, define it.
"""

from collections.abc import Iterator

from bindlens.checks import registers
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding
from bindlens.layout.facts import UnknownClass


@on_fact(UnknownClass)
def _unknown(context: RuleContext, fact: UnknownClass) -> Iterator[Finding]:
    word, name = fact.word, fact.declaration.name
    advice = f"`{name}` needs a `{fact.expected}` register" if fact.expected else "use b, t, u or s"
    if registers.may_be_macro(fact):
        advice = "if it is a macro, define it"
    yield context.report(
        word.span,
        registers.severity(context, fact),
        f"`{word.text}` is in no register class; {advice}",
        on=fact.declaration,
        fixes=registers.right_class(context, fact),
    )
