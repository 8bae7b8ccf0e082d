"""A `register` is not of the form `register(t3)` or `register(t3, space1)`.

Its number is missing or too large, its second argument is not a space, or it uses a form that this
compiler or profile lacks. A common cause is a macro pasted onto the letter: `t##SLOT` makes `tSLOT`
unless `SLOT` first passes through another macro.

```hlsl
// dxc -T ps_6_0 decal.hlsl
Texture2D decal : register(t0, spce1);
float4 main(int3 at : AT) : SV_Target { return decal.Load(at); }
```

Write a letter and a number, then `spaceN` if the resource is not in space 0.
"""

from collections.abc import Iterator

from bindlens.checks import registers
from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_fact
from bindlens.findings import Finding, Fix
from bindlens.layout.facts import Malformation, Malformed

_MESSAGES = {
    Malformation.NO_NUMBER: "{} lacks a number; write one, as in `t0` or `space1`",
    Malformation.BAD_SPACE: "{} is not a space; write `space` and a number, as in `space1`",
    Malformation.TOO_LARGE: "{} is too large a number for a register or space; choose a lower one",
    Malformation.UNSUPPORTED: "{} is a form that this compiler or profile lacks; "
    "write a register such as `t0`, with a space only from shader model 5.1",
}
_PASTED = "{} lacks a number; if `{}` is a macro, define it and expand it before `##` pastes it"


@on_fact(Malformed)
def _malformed(context: RuleContext, fact: Malformed) -> Iterator[Finding]:
    word = fact.word
    quoted = f"`{word.text}`" if word and word.text else "this `register`"
    message = _MESSAGES[fact.how].format(quoted)
    fixes = []
    if word and fact.how is Malformation.NO_NUMBER and registers.may_be_macro(fact):
        message = _PASTED.format(quoted, word.text.lstrip("abcdefghijklmnopqrstuvwxyz"))
    if word and fact.how is Malformation.BAD_SPACE and word.number is not None:
        text = f"space{word.number}"
        edits = context.editor.replace(word.span, text)
        fixes.append(Fix(f"Change to `{text}`", edits, safe=False))
    yield context.report(
        word.span if word and word.text else fact.register.span,
        registers.severity(context, fact),
        message,
        on=fact.declaration,
        fixes=fixes,
    )
