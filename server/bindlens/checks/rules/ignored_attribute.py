"""`vk::ext_reference` or `vk::ext_literal` is on a parameter of an ordinary function.

Only inline SPIR-V declarations, such as a `vk::ext_instruction`, obey them. Any other function
accepts them silently and gets a copy of its argument, so a write or an atomic acts on a temporary.

```hlsl
// dxc -T cs_6_0 -spirv flags.hlsl
RWStructuredBuffer<uint> flags;
void raise([[vk::ext_reference]] uint flag) { flag = 1; }
[numthreads(1, 1, 1)] void main() { raise(flags[0]); }
```

Call the instruction directly or from a macro, or pass the buffer and an index. `inout` keeps a
plain write, but is no cure for an atomic: the language defines it as a copy in and a copy out.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Severity
from bindlens.layout.reflect import declared

_INLINE_SPIRV = frozenset({"vk::ext_instruction", "vk::ext_type_def"})
_OUTCOMES = {
    "vk::ext_reference": "is a copy, and an atomic or a write never reaches the argument in place",
    "vk::ext_literal": "is a variable, which an instruction cannot take as a literal",
}


@on_layout
def _on_ordinary_functions(context: RuleContext) -> Iterator[Finding]:
    if not context.api.runs_spirv:
        return
    for function in context.analysis.search.with_attribute(*_OUTCOMES):
        if function.body is None or function.attribute_names & _INLINE_SPIRV:
            continue
        for parameter in map(declared, function.signature().parameters):
            if attribute := parameter.annotations.attribute(*_OUTCOMES):
                yield context.report(
                    attribute.span,
                    Severity.WARNING,
                    f"`{attribute.name}` is ignored on an ordinary function, so `{parameter.name}` "
                    f"{_OUTCOMES[attribute.name]}; make `{function.name}` a macro",
                    on=parameter,
                )
