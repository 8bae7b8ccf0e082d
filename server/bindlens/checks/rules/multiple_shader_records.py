"""A ray-tracing shader has two shader records.

The shader binding table holds one record for each shader, so Vulkan allows one such block.

```slang
// slangc -target spirv hit.slang
struct Tint { float4 color; };
[[vk::shader_record]] ConstantBuffer<Tint> front;
[[vk::shader_record]] ConstantBuffer<Tint> back;
```

Merge the blocks into one.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.repeats import repeated
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding
from bindlens.layout.facts import Repeated
from bindlens.layout.model import Kind


@on_fact(Repeated)
def _second_record(context: RuleContext, fact: Repeated) -> Iterator[Finding]:
    if fact.second.kind is Kind.SHADER_RECORD:
        yield from repeated(context, fact, "shader record")
