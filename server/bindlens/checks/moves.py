"""The fixes that move a declaration to a place that nothing else holds."""

from collections.abc import Iterator

from bindlens.checks.context import RuleContext
from bindlens.checks.edits import Slot
from bindlens.findings import Claim, Fix
from bindlens.layout import describe
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import Binding, Direction
from bindlens.layout.ranges import Ranges
from bindlens.layout.reflect import declared

_COUNTER_BYTES = 4


def to_free_slot(context: RuleContext, binding: Binding) -> Iterator[Fix]:
    """Moves its declaration to the next slot where all of it fits."""
    declaration, kind, editor = binding.root, binding.kind, context.editor
    if declaration is None or declaration.is_parameter_block:
        return
    if binding.offset is not None:
        yield _past_other_counters(context, binding, declaration)
        return
    held = editor.bindings_under(declaration)
    counts = [one.count for one in held if (one.kind, one.space) == (kind, binding.space)]
    count = None if None in counts else sum(filter(None, counts))
    if found := context.free_slots.next_for(binding, count):
        space, index = found
        slot = describe.slot_at(kind, space, index, 1, context.target)
        edits = editor.write(declaration, [Slot(kind, space, index)])
        takes = Claim(context.target, kind, space, index, count, declaration.path)
        yield Fix(f"Move `{declaration.name}` to {slot}", edits, safe=False, takes=takes)


def to_free_location(context: RuleContext, declaration: Declaration) -> Iterator[Fix]:
    """Puts an input or output at the first locations that no other one holds."""
    varyings = context.layout.varyings
    own = [v for v in varyings if declaration is v.declaration] or [
        v for v in varyings if v.name.partition(".")[0] == declaration.name
    ]
    if not own:
        return
    whole = own[0].name.partition(".")[0]
    if own[0].direction is Direction.UNIFORM and whole != declaration.name:
        # A struct's member cannot have a location of its own.
        holder = next(one for one in context.analysis.program.globals if one.name == whole)
        yield from to_free_location(context, declared(holder))
        return
    beside = [v for v in varyings if (v.direction, v.entry) == (own[0].direction, own[0].entry)]
    taken = Ranges()
    for other in beside:
        if other.index is not None and other not in own:
            taken.claim(other.index, other.count, other.name)
    index = taken.first_fit(sum(v.count for v in beside if v in own)) or 0
    edits = context.editor.write_location(declaration, index)
    yield Fix(f"Put `{declaration.name}` at location {index}", edits, safe=False)


def _past_other_counters(context: RuleContext, binding: Binding, declaration: Declaration) -> Fix:
    """An atomic counter stays in its buffer, since a device may have only one."""
    end = max(
        other.offset + _COUNTER_BYTES * (other.descriptors if type(other.descriptors) is int else 1)
        for other in context.layout.bindings
        if other.offset is not None and other.index == binding.index and other is not binding
    )
    edits = context.editor.qualify(declaration, offset=end)
    return Fix(f"Move `{declaration.name}` to offset {end}", edits, safe=False)
