"""A `-fvk-*-shift` flag does not reach a resource of its class.

A shift holds for one space unless it is given for `all`. dxc also leaves out resources without a
`register`, unless it has `-fvk-auto-shift-bindings`. The host then adds the shift and binds a slot
that the shader does not read.

```hlsl
// dxc -T ps_6_0 -spirv -fvk-t-shift 16 0 water.hlsl
Texture2D water : register(t0, space2);
float4 main(int3 at : AT) : SV_Target { return water.Load(at); }
```

Give the shift for this space or for `all`, or give the resource a `register`. If the binding is the
intended one, say so with `[[vk::binding]]`.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Severity
from bindlens.layout.describe import title
from bindlens.layout.facts import Unshifted


@on_fact(Unshifted)
def _unshifted(context: RuleContext, fact: Unshifted) -> Iterator[Finding]:
    binding, flag = fact.binding, f"`-fvk-{fact.letter}-shift`"
    if fact.space is None:
        cause = f"{flag} skips resources without a `register`"
        advice = "give it one, or add `-fvk-auto-shift-bindings`"
    else:
        cause = f"{flag} is not given for space {fact.space}"
        advice = "give it for that space, or for `all`"
    yield context.report(
        context.name_place(binding),
        Severity.HINT if not context.may_use(binding) else Severity.WARNING,
        f"{cause}, so {title(binding)} is at {context.slot(binding)}; {advice}",
        on=context.declarer(binding),
    )
