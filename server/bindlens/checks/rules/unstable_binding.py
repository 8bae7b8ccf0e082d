"""An automatic slot is not the same everywhere that the host expects it to be.

dxc drops unused resources before it hands out Direct3D registers, and every compiler counts only
the declarations that a variant keeps. So a resource without a written slot can differ between the
stages of a pipeline or between variants, and can take the register that an unused resource names:

```hlsl
// dxc -T ps_6_0 scene.hlsl
Texture2D overlay : register(t0);
Texture2D scene;
float4 main(int3 at : AT) : SV_Target { return scene.Load(at); }
```

Write the slot down. A host that reads each compiled shader's reflection is not affected, and can
turn this rule off. The runtime of an effect is such a host, so effects are not checked.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from bindlens.checks import moves
from bindlens.checks.context import RuleContext, Shader
from bindlens.checks.rule import on_alternatives, on_fact, on_stages
from bindlens.findings import Finding, Fix, Severity
from bindlens.layout.declaration import ResourceId
from bindlens.layout.describe import title
from bindlens.layout.facts import BoundByName, Reused
from bindlens.layout.model import UNNUMBERED, Binding, Kind, Role


@on_fact(Reused)
def _reused(context: RuleContext, fact: Reused) -> Iterator[Finding]:
    binding, dropped = fact.binding, fact.dropped
    if not binding.is_placed or context.facts_of(BoundByName):
        return
    # Where the unused one is another shader's, from a shared header, the host does not bind it.
    apart = context.path(binding) != context.path(dropped)
    yield context.report(
        context.name_place(binding),
        Severity.INFO if context.guessed and apart else Severity.WARNING,
        f"{title(binding)} takes {context.slot(binding)}, which the unused {title(dropped)} names, "
        "and will move once that is used; give it a register of its own",
        on=context.declarer(binding),
        related=[context.note(context.place(dropped), f"{title(dropped)} names the register here")],
        fixes=moves.to_free_slot(context, binding),
    )


@on_stages
def _between_stages(shaders: Sequence[Shader]) -> Iterator[Finding]:
    for earlier, later in combinations(shaders, 2):
        if earlier.context is later.context:
            continue
        pairs = [
            (before, after)
            for before, after in _moved(earlier.context, later.context)
            if earlier.may_use(before) and later.may_use(after)
        ]
        if pairs:
            yield _report(earlier.context, later.context, pairs, f"in {earlier}", f"in {later}")
        else:
            yield from _shared(earlier, later)


@on_alternatives
def _between_variants(contexts: Sequence[RuleContext]) -> Iterator[Finding]:
    firsts: dict[object, RuleContext] = {}
    reported: set[ResourceId] = set()
    for context in contexts:
        invocation = context.layout.invocation
        first = firsts.setdefault(
            (invocation.compiler, invocation.target, invocation.options), context
        )
        if first is context:
            continue
        pairs = [
            (before, after)
            for before, after in _moved(first, context)
            if after.id not in reported and first.may_use(before) and context.may_use(after)
        ]
        if pairs:
            reported.update(after.id for _, after in pairs)
            yield _report(first, context, pairs, _variant(first, context), _variant(context, first))


def _resources(context: RuleContext) -> dict[tuple[ResourceId, Kind, Role], Binding]:
    """`$Globals` and `$Params` are left out: those of two shaders are unrelated."""
    if context.facts_of(BoundByName):
        return {}
    return {
        (binding.id, binding.kind, binding.role): binding
        for binding in context.layout.bindings
        if binding.role is not Role.GLOBALS and not binding.entry and binding.kind not in UNNUMBERED
    }


def _moved(first: RuleContext, second: RuleContext) -> Iterator[tuple[Binding, Binding]]:
    earlier = _resources(first)
    for key, after in _resources(second).items():
        before = earlier.get(key)
        if before is None or (before.space, before.index) == (after.space, after.index):
            continue
        automatic = before.reason.automatic or after.reason.automatic
        if automatic and before.is_placed and after.is_placed:
            yield before, after


def _shared(earlier: Shader, later: Shader) -> Iterator[Finding]:
    """Two resources that both stages declare, and that each stage's compile put in one slot."""
    theirs, ours = _resources(earlier.context), _resources(later.context)
    both = [(theirs[key], ours[key]) for key in ours if key in theirs]
    holders = {(b.kind, b.space, b.index): b for b, own in both if own.dropped and b.is_placed}
    for other, binding in both:
        holder = holders.get((binding.kind, binding.space, binding.index))
        if holder and other.dropped and binding.reason.automatic and binding.is_placed:
            context = later.context
            yield context.report(
                context.name_place(binding),
                Severity.INFO if context.paired else Severity.WARNING,
                f"{context.slot(binding)} is {title(binding)} in {later} but {title(holder)} in "
                f"{earlier}, since each drops what it does not use; write their slots down",
                on=context.declarer(binding),
                related=[earlier.context.note(earlier.context.name_place(holder), f"in {earlier}")],
            )
            return


def _report(
    first: RuleContext,
    second: RuleContext,
    pairs: Sequence[tuple[Binding, Binding]],
    there: str,
    here: str,
) -> Finding:
    """Only the first that moves: the others usually follow from it."""
    before, after = pairs[0]
    more = f", and {len(pairs) - 1} more move with it" if len(pairs) > 1 else ""
    fixes = []
    if before.root and before.reason.automatic:
        pin = f"Pin `{before.root.name}` at {first.slot(before)}"
        fixes.append(Fix(pin, first.editor.pin(before.root), safe=False))
    return second.report(
        second.name_place(after),
        Severity.INFO if second.paired else Severity.WARNING,
        f"{title(after)} is at {first.slot(before)} {there} but at {second.slot(after)} {here}"
        f"{more}; write its slot down",
        on=second.declarer(after),
        related=[first.note(first.name_place(before), f"at {first.slot(before)} {there}")],
        fixes=fixes,
    )


def _variant(context: RuleContext, other: RuleContext) -> str:
    own, others = (dict(s.layout.invocation.defines) for s in (context, other))
    if differing := [
        f"`{name}={value}`" for name, value in own.items() if others.get(name) != value
    ]:
        return f"with {', '.join(differing)}"
    missing = [f"`{name}`" for name in others if name not in own]
    return f"without {', '.join(missing)}" if missing else "in one build"
