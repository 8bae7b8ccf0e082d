"""Words for what the allocators recorded: declarations, runs of slots, and their reasons."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from bindlens.analysis import Analysis
from bindlens.invocation import Target
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.model import REGISTERS, UNNUMBERED, Binding, Kind, Role, Status, Why

HIDDEN_SLOTS = {
    Role.GLOBALS: "the buffer of loose uniforms",
    Role.PARAMS: "the buffer of entry-point uniforms",
    Role.COUNTER: "counter",
    Role.HEAP: "descriptor heap",
}


def labels(some: Collection[str]) -> str:
    return ("; " if any("," in label for label in some) else ", ").join(some)


def at_most(words: Sequence[str], limit: int) -> Sequence[str]:
    """An ellipsis stands for the rest."""
    return words if len(words) <= limit else [*words[:limit], "…"]


def binding_name(binding: Binding) -> str:
    name = binding.id.path
    return f"{name} (counter)" if binding.role is Role.COUNTER else name


def is_unused(bindings: Sequence[Binding], analysis: Analysis) -> bool:
    return all(analysis.status(binding) is Status.UNUSED for binding in bindings)


def summary(bindings: Sequence[Binding], analysis: Analysis) -> str:
    """The slots of one declaration, as in "b0 t0-t2 s0, space1" or "set 1, bindings 0-3"."""
    text = _slots(bindings, analysis.layout.invocation.target)
    return f"{text} (unused)" if is_unused(bindings, analysis) else text


def _slots(bindings: Sequence[Binding], target: Target) -> str:
    if len(bindings) == 1:
        return describe.slot(bindings[0], target)
    numbered = [b for b in bindings if b.index is not None and b.kind not in UNNUMBERED]
    words = []
    registers: dict[int, list[str]] = {}
    for kind, space, index, count in _runs(numbered):
        if kind in REGISTERS:
            registers.setdefault(space, []).append(describe.slot_at(kind, 0, index, count, target))
        else:
            words.append(describe.slot_at(kind, space, index, count, target))
    for space, runs in registers.items():
        words.append(" ".join(runs) + (f", {describe.space_name(space, target)}" if space else ""))
    others = [b for b in bindings if b.kind in UNNUMBERED] if numbered else bindings
    words += dict.fromkeys(describe.slot(binding, target) for binding in others)
    text = "; ".join(at_most(words, 3))
    return f"{text} (unsure)" if numbered and any(binding.doubt for binding in bindings) else text


def reason(binding: Binding, analysis: Analysis) -> str:
    """Why it is where it is, as in "automatic: after `albedo`"."""
    why = binding.reason
    source = f"`{analysis.written(why.annotation)}`" if why.annotation else "its annotation"
    text = {
        Why.EXPLICIT: f"written: {source}",
        Why.TRANSLATED: f"read from {source}",
        Why.FLAG: f"placed by `{why.flag}`",
        Why.FIRST_FREE: f"automatic: {_neighbour(binding)}",
        Why.NEW_SPACE: _new_space(binding),
        Why.INHERITED: f"follows from {source} on `{binding.root.name if binding.root else ''}`",
        Why.UNBOUND: _unbound(binding),
        Why.HOST: f"no binding is written, so {why.flag or 'the host'} sets it",
    }[why.why]
    return f"{text}, shifted by {why.shift} (`{why.flag}`)" if why.shift and why.flag else text


def caveats(bindings: Sequence[Binding], analysis: Analysis) -> Iterator[str]:
    """That a declaration is unused, and what its slots depend on."""
    layout, first = analysis.layout, bindings[0]
    if all(binding.dropped for binding in bindings):
        automatic = first.reason.automatic
        outcome = "and this is the slot it would take" if automatic else "so it holds no slot"
        yield f"unused: {layout.invocation.compiler} drops it, {outcome}"
    elif is_unused(bindings, analysis):
        # The file may have other entry points, and a header other includers.
        names = [f"`{entry.name}`" for entry in layout.entry_points]
        users = " and ".join(names) if 1 <= len(names) <= 2 else "all that this build compiles"
        yield f"unused by {users}"
    if APIS[layout.invocation.target].has_automatic_layouts and first.kind is Kind.BINDING:
        yield from _left_out(bindings, analysis)
    yield from (f"depends on {binding.doubt.cause}" for binding in bindings if binding.doubt)


def _left_out(bindings: Sequence[Binding], analysis: Analysis) -> Iterator[str]:
    """A bind group that has an entry for what its layout leaves out is refused."""
    entries = analysis.layout.entry_points
    idle = [e for e in entries if all(analysis.status(b, e) is Status.UNUSED for b in bindings)]
    if idle:
        names = ", ".join(at_most([f"`{entry.name}`" for entry in idle], 4))
        which = "every pipeline" if len(idle) == len(entries) else f"a pipeline of only {names}"
        yield (
            'an automatic layout (`layout: "auto"`) leaves out what its entry points do not use, '
            f"so {which} goes without this"
        )


def _neighbour(binding: Binding) -> str:
    after = binding.reason.after
    if after is None:
        return "the first free slot"
    is_inside = binding.name.startswith(f"{after}.")
    return f"after `{after}`'s own buffer" if is_inside else f"after `{after}`"


def _new_space(binding: Binding) -> str:
    taker = "the unbounded array" if binding.count is None else "the block"
    space = f"{taker} takes the first free space"
    return (
        f"automatic: {_neighbour(binding)}; {space}"
        if binding.reason.after
        else f"automatic: {space}"
    )


def _unbound(binding: Binding) -> str:
    if binding.index is not None:
        return f"none is written or chosen, so the compiler writes {binding.index}"
    if binding.type and binding.type.is_generic:
        return "its type is open, and it takes slots once that is specialised"
    if binding.root and binding.root.is_parameter_block:
        return f"reached through the argument buffer of `{binding.root.name}`"
    return "the compiler leaves it without a slot"


def _runs(bindings: Iterable[Binding]) -> list[tuple[Kind, int, int, int | None]]:
    """Touching slots, joined."""
    kinds = list(Kind)
    runs: list[tuple[Kind, int, int, int | None]] = []
    for binding in sorted(bindings, key=lambda b: (b.space, kinds.index(b.kind), b.index)):
        kind, space, index, count = binding.kind, binding.space, binding.index or 0, binding.count
        if runs and runs[-1][:2] == (kind, space):
            _, _, start, length = runs[-1]
            if length is not None and start + length == index:
                runs[-1] = (kind, space, start, None if count is None else length + count)
                continue
        runs.append((kind, space, index, count))
    return runs
