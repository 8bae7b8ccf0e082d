"""A root signature is misspelt, or breaks a rule of Direct3D 12.

dxc refuses it, but names only the first fault and not its place in the string. slangc does not
check, and the root signature fails to be created.

```hlsl
// dxc -T ps_6_0 mixed.hlsl
[RootSignature("DescriptorTable(SRV(t0), Sampler(s0))")]
float4 main() : SV_Target { return 1; }
```

Correct the marked part. These are checked, in an attribute, in the macro of `-rootsig-define` or
`-T rootsig_1_1`, and in a `GlobalRootSignature` or `LocalRootSignature` subobject:

| Part | Must be |
|---|---|
| Words | known keywords in any letter case, registers in lower case, and only spaces between them |
| Numbers | decimal and at most 32 bits; a sampler's levels and bias may be written as `1.e+3f` |
| Settings | given once, with no `flags` in version 1.0 and no space from 4294967280 up |
| A table | not empty, and either all samplers or none |
| A range | not empty, within 32 bits, and given an `offset` if it follows an unbounded one |
| Flags | at most one `DATA_*`, none on a sampler, and not `DATA_STATIC` with `DESCRIPTORS_VOLATILE` |
| A static sampler | `mipLODBias` from -16 to 15.99, `maxAnisotropy` up to 16, and a comparison for a comparison filter |
| Its place | `LOCAL_ROOT_SIGNATURE` only in a local signature, and no attribute on a ray-tracing shader |

A root signature whose text bindlens does not know, for want of a macro or an include, gets an info.
"""  # noqa: E501

from collections.abc import Iterator

from bindlens.analysis.signature_sources import Fault, FaultKind
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Severity


@on_layout
def _faults(context: RuleContext) -> Iterator[Finding]:
    sources = context.analysis.signature_sources
    for doubt in sources.unread:
        message = f"the root signature is not checked: it depends on {doubt.cause}"
        yield context.report(doubt.place or context.top, Severity.INFO, message)
    for signature in sources.written:
        yield from (_invalid(context, fault) for fault in signature.violations)
        if (fault := signature.fault) and _may_lack_a_macro(context, fault):
            message = f"the root signature is not checked: {fault.message}, not `{fault.found}`"
            yield context.report(context.written(fault.span), Severity.INFO, message)
        elif fault:
            yield _invalid(context, fault)


def _invalid(context: RuleContext, fault: Fault) -> Finding:
    verdict = context.signature_verdict(by_validator=fault.kind is FaultKind.EMPTY_TABLE)
    message = f"the root signature is invalid: {fault.message}"
    return context.report(context.written(fault.span), context.severity(verdict), message)


def _may_lack_a_macro(context: RuleContext, fault: Fault) -> bool:
    """Whether the unexpected word may be the name of a macro that bindlens has not been given.

    Such a name gets into the text through `#`, or by standing outside the quotes.
    """
    if not (context.guessed or context.layout.troubles) or not fault.found.isidentifier():
        return False
    path, start, end = context.written(fault.span)
    content = context.analysis.texts[path].content
    in_quotes = content.count('"', content.rfind("\n", 0, start) + 1, start) % 2 == 1
    return not (in_quotes and content[start:end] == fault.found)
