"""A slot is taken by something that the source never names.

Plain globals are gathered in a constant buffer called `$Globals`. On Vulkan, an append or consume
buffer has a second binding for its counter, and a descriptor heap has one too. The host must bind
each of them, and automatic slots after them move up. Likewise a loose resource in an imported
module takes set 0, even if nothing uses it, and moves every parameter block up a set.

```hlsl
// dxc -T ps_6_0 grade.hlsl
float exposure;
float4 main(float4 color : COLOR) : SV_Target { return color * exposure; }
```

Nothing is wrong if the host knows. To choose the slot, put the data in a `cbuffer`, or use
`[[vk::counter_binding]]`, `-fvk-bind-globals` or `-fvk-bind-resource-heap`.
"""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.rule import on_layout
from bindlens.findings import Finding, Place, Severity
from bindlens.layout.facts import BoundByName
from bindlens.layout.model import REGISTERS, Binding, Kind, Role, Why

_MESSAGES = {
    Role.GLOBALS: "`{first}` is a uniform outside any buffer, so the host must bind a hidden "
    "`$Globals` buffer; put it in a `cbuffer` to choose the slot",
    Role.COUNTER: "the counter of `{name}` takes a slot of its own, which the host must bind too",
    Role.HEAP: "`{name}` takes a slot that the source never names, which the host must bind too",
}
_IN_SPACES = REGISTERS | {Kind.BINDING}


@on_layout
def _hidden(context: RuleContext) -> Iterator[Finding]:
    if context.facts_of(BoundByName):
        return
    declared, reported = Role.DECLARED, set()  # A local is quicker to read than an enum's member.
    for binding in [b for b in context.layout.bindings if b.role is not declared]:
        chosen = binding.reason.why in (Why.EXPLICIT, Why.FLAG)
        if binding.role not in _MESSAGES or chosen or binding.index is None or binding.dropped:
            continue
        if binding.id in reported:
            continue
        reported.add(binding.id)
        place, declaration = _place(context, binding), context.declarer(binding)
        yield context.report(
            place,
            Severity.INFO,
            _MESSAGES[binding.role].format(
                name=binding.id.path, first=declaration and declaration.name
            ),
            on=declaration,
            about=[binding.id.path],
            related=[context.note(place, f"on {context.target.label}: {context.slot(binding)}")],
        )


def _place(context: RuleContext, binding: Binding) -> Place:
    """A heap has no declaration, so its first use stands for it."""
    use = context.analysis.search.first_use(binding.name) if binding.role is Role.HEAP else None
    return use or context.name_place(binding)


@on_layout
def _imported_global(context: RuleContext) -> Iterator[Finding]:
    bindings = context.layout.bindings
    blocks = [b for b in bindings if b.space == 1 and b.is_placed and _in_automatic_block(b)]
    if not blocks:
        return
    in_first = [b for b in bindings if b.space == 0 and b.kind in _IN_SPACES]
    declarations = list(map(context.declarer, in_first))
    if not in_first or any(map(_in_automatic_block, in_first)):
        return
    if not context.analysis.imported.issuperset(declarations):
        return
    culprit, block = declarations[0], blocks[0].root
    if culprit and block:
        yield context.report(
            block.span,
            Severity.INFO,
            f"the imported global `{culprit.name}` takes the first set or space, and moves "
            f"`{block.name}` and every later block up by one; put that global in a block",
            on=block,
            related=[context.note(culprit.span, "the imported global")],
        )


def _in_automatic_block(binding: Binding) -> bool:
    root = binding.root
    return root is not None and root.is_parameter_block and binding.reason.automatic
