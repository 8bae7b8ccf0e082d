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

from bindlens.checks.edits import is_parameter_block
from bindlens.checks.rule import on_layout
from bindlens.checks.subject import Subject, is_placed
from bindlens.findings import Finding, Place, Severity
from bindlens.layout import describe
from bindlens.layout.model import Binding, Kind, Role, Why

_MESSAGES = {
    Role.GLOBALS: "`{variable}` is a uniform outside any buffer, so the host must bind a hidden "
    "`$Globals` buffer; put it in a `cbuffer` to choose the slot",
    Role.COUNTER: "the counter of `{name}` takes a slot of its own, which the host must bind too",
    Role.HEAP: "`{name}` takes a slot that the source never names, which the host must bind too",
}
_IN_SPACES = describe.REGISTERS | {Kind.BINDING}


@on_layout
def _hidden(subject: Subject) -> Iterator[Finding]:
    declared, reported = Role.DECLARED, set()
    for binding in [b for b in subject.layout.bindings if b.role is not declared]:
        chosen = binding.reason.why in (Why.EXPLICIT, Why.FLAG)
        if binding.role not in _MESSAGES or chosen or binding.index is None or binding.dropped:
            continue
        if binding.name in reported:
            continue
        reported.add(binding.name)
        place, variable = _place(subject, binding), subject.declarer(binding)
        yield subject.report(
            place,
            Severity.INFO,
            _MESSAGES[binding.role].format(name=binding.name, variable=variable and variable.name),
            on=variable,
            related=[subject.note(place, f"on {subject.target.label}: {subject.slot(binding)}")],
        )


def _place(subject: Subject, binding: Binding) -> Place:
    """A heap has no declaration, so its first use stands for it."""
    if binding.role is Role.HEAP:
        for function in subject.program.names.functions_containing(binding.name):
            if function.body and function.body_span:
                start = function.body.index(binding.name)
                return function.body_span.part(start, start + len(binding.name))
    return subject.name_place(binding)


@on_layout
def _imported_global(subject: Subject) -> Iterator[Finding]:
    modules, bindings = subject.program.modules, subject.layout.bindings
    if not modules or not modules[-1].imported:
        return
    blocks = [b for b in bindings if b.space == 1 and is_placed(b) and _in_automatic_block(b)]
    if not blocks:
        return
    imported = {v for module in modules if module.imported for v in module.variables}
    lodgers = [b for b in bindings if b.space == 0 and b.kind in _IN_SPACES]
    variables = [subject.declarer(binding) for binding in lodgers]
    if not lodgers or not imported.issuperset(variables) or any(map(_in_automatic_block, lodgers)):
        return
    culprit, block = variables[0], blocks[0].root
    if culprit and block:
        yield subject.report(
            block.span,
            Severity.INFO,
            f"the imported global `{culprit.name}` takes the first set or space, and moves "
            f"`{block.name}` and every later block up by one; put that global in a block",
            on=block,
            related=[subject.note(culprit.span, "the imported global")],
        )


def _in_automatic_block(binding: Binding) -> bool:
    root = binding.root
    return root is not None and is_parameter_block(root) and binding.reason.automatic
