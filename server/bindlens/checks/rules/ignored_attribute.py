"""An attribute or a matrix order is accepted in silence, and has no effect.

Only inline SPIR-V declarations, such as a `vk::ext_instruction`, obey `vk::ext_reference` and
`vk::ext_literal`. Any other function gets a copy of its argument, so a write or an atomic acts on a
temporary.

```hlsl
// dxc -T cs_6_0 -spirv flags.hlsl
RWStructuredBuffer<uint> flags;
void raise([[vk::ext_reference]] uint flag) { flag = 1; }
[numthreads(1, 1, 1)] void main() { raise(flags[0]); }
```

Call the instruction directly or from a macro, or pass the buffer and an index. `inout` keeps a
plain write, but is no cure for an atomic: the language defines it as a copy in and a copy out.

For DXIL, dxc also drops the order of a matrix that is the whole element of a structured buffer, as
in `StructuredBuffer<row_major float3x4>`, whether a modifier, a `typedef` or `#pragma pack_matrix`
gives it. Only `-Zpr` counts there. Put the matrix in a struct, where its order is kept.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact, on_layout
from bindlens.findings import Finding, Severity
from bindlens.layout.describe import title
from bindlens.layout.facts import IgnoredMatrixOrder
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


@on_fact(IgnoredMatrixOrder)
def _on_bare_matrices(context: RuleContext, fact: IgnoredMatrixOrder) -> Iterator[Finding]:
    written, stored = ("row", "column") if fact.row_major else ("column", "row")
    if context.may_use(fact.binding):
        yield context.report(
            context.name_place(fact.binding),
            Severity.INFO if context.guessed else Severity.WARNING,  # the build may pass `-Zpr`
            f"`{written}_major` is ignored on a structured buffer's element, so "
            f"{title(fact.binding)} is read {stored} by {stored}; put the matrix in a struct",
            on=context.declarer(fact.binding),
        )
