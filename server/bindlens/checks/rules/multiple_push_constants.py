"""An entry point uses two push constant blocks.

Vulkan allows one. dxc and glslang refuse a second. slangc accepts it and starts both at byte 0, and
it makes a block of an entry point's plain `uniform` parameters, which is easy to overlook:

```slang
// slangc -target spirv grow.slang
struct Tick { float seconds; };
[[vk::push_constant]] ConstantBuffer<Tick> tick;
RWStructuredBuffer<float> ages;
[shader("compute")] [numthreads(64, 1, 1)]
void grow(uint i : SV_DispatchThreadID, uniform float rate) { ages[i] += tick.seconds * rate; }
```

Merge the blocks, or make one an ordinary constant buffer.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.repeats import repeated
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding
from bindlens.layout.facts import Repeated
from bindlens.layout.model import Kind


@on_fact(Repeated)
def _second_block(context: RuleContext, fact: Repeated) -> Iterator[Finding]:
    if fact.second.kind is Kind.PUSH_CONSTANT:
        yield from repeated(context, fact, "push constant block")
