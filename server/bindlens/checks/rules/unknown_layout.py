"""A slot or an offset cannot be known.

bindlens gives the compiler's answer or says that it has none. The message names the cause, such as
an undefined macro that sizes an array, an unresolved type, an `#error`, or a resource that only the
optimiser can tell is unused. Only the numbers that the cause could move are marked as unsure.

```slang
// slangc -target hlsl -profile sm_6_5 grids.slang
Texture3D grids[GRID_COUNT];
Texture2D sky;
```

Give bindlens the command line that your build uses, with its `-D` and `-I` flags.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Severity
from bindlens.layout.facts import Malformed, UnknownClass
from bindlens.source.expansion import TroubleKind

_WITHOUT_A_RULE = (TroubleKind.ERROR_DIRECTIVE, TroubleKind.MALFORMED)
_HIDE_DECLARATIONS = (
    TroubleKind.MISSING_INCLUDE,
    TroubleKind.MISSING_MODULE,
    TroubleKind.UNREADABLE,
    TroubleKind.TOO_LARGE,
)


@on_layout
def _doubts(context: RuleContext) -> Iterator[Finding]:
    troubles = context.layout.troubles
    if any(trouble.kind in _HIDE_DECLARATIONS for trouble in troubles):
        return  # its own rule says so, and the names that are unknown probably follow from it
    said = {trouble.cause for trouble in troubles if trouble.kind not in _WITHOUT_A_RULE}
    # A bad word in a `register` is marked by its own rule.
    marked = {fact.word.span for fact in context.facts_of(Malformed) if fact.word}
    marked |= {fact.word.span for fact in context.facts_of(UnknownClass)}
    for doubt in context.layout.doubts:
        if doubt.cause not in said and doubt.place not in marked:
            said.add(doubt.cause)
            about = doubt.kind.name, doubt.name
            message = f"the layout is unsure: it depends on {doubt.cause}"
            yield context.report(doubt.place or context.top, Severity.INFO, message, about=about)
