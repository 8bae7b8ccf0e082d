"""One declaration asks for two different slots of the same kind.

A resource starts at one slot, so the compiler refuses the declaration or obeys only one annotation.

```hlsl
// dxc -T ps_6_0 decal.hlsl
Texture2D decal : register(t1) : register(t2);
float4 main(int3 at : AT) : SV_Target { return decal.Load(at); }
```

Keep the one that the host code binds. A `register` beside a `vk::binding` is no conflict: each
serves its own target.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix
from bindlens.layout.facts import Conflict


@on_fact(Conflict)
def _conflict(context: RuleContext, fact: Conflict) -> Iterator[Finding]:
    yield context.report(
        fact.second,
        context.severity(fact.verdict),
        f"`{fact.declaration.name}` asks for two different slots and can have only one; "
        "remove the one that the host does not bind",
        on=fact.declaration,
        related=[context.note(fact.first, "the other slot is asked for here")],
        fixes=[
            Fix(f"Remove the {which} binding", context.editor.remove(span, ":"), safe=False)
            for which, span in (("second", fact.second), ("first", fact.first))
        ],
    )
