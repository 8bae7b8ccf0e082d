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

from bindlens.checks.rule import on_layout
from bindlens.checks.subject import Subject
from bindlens.findings import Finding, Severity
from bindlens.invocation import Target

_INLINE_SPIRV = frozenset({"vk::ext_instruction", "vk::ext_type_def"})
_OUTCOMES = {
    "vk::ext_reference": "is a copy, and an atomic or a write never reaches the argument in place",
    "vk::ext_literal": "is a variable, which an instruction cannot take as a literal",
}


@on_layout
def _on_ordinary_functions(subject: Subject) -> Iterator[Finding]:
    if subject.target is not Target.VULKAN or not subject.finds("::ext_(reference|literal)"):
        return
    for function in subject.program.names.all_functions():
        names = function.attribute_names
        if function.body is None or names.isdisjoint(_OUTCOMES) or names & _INLINE_SPIRV:
            continue
        for parameter in function.signature().parameters:
            if attribute := parameter.annotations.attribute(*_OUTCOMES):
                yield subject.report(
                    attribute.span,
                    Severity.WARNING,
                    f"`{attribute.name}` is ignored on an ordinary function, so `{parameter.name}` "
                    f"{_OUTCOMES[attribute.name]}; make `{function.name}` a macro",
                    on=parameter,
                )
