"""Words for what the allocators recorded: declarations, runs of slots, and their reasons."""

import re
from collections.abc import Collection, Iterable, Sequence

from bindlens.checks.edits import is_parameter_block
from bindlens.findings import Span
from bindlens.invocation import Language, Target
from bindlens.layout import describe
from bindlens.layout.model import Binding, Kind, Layout, Role, Why
from bindlens.layout.root_signature import Supply
from bindlens.program.types import Block, BlockKind, Open, Type, Variable, innermost, spell
from bindlens.syntax.root_signature import Form

_DIMENSIONS = re.compile(r"((?:\[[\d?]*\])*)$")
_BLOCK_KEYWORDS = {BlockKind.CONSTANT: "cbuffer", BlockKind.TEXTURE: "tbuffer"}
HIDDEN_SLOTS = {
    Role.GLOBALS: "the buffer of loose uniforms",
    Role.PARAMS: "the buffer of entry-point uniforms",
    Role.COUNTER: "counter",
    Role.HEAP: "descriptor heap",
}


def type_name(type_: Type, layout: Layout) -> str:
    return spell(type_, "glsl" if layout.program.language is Language.GLSL else "hlsl")


def declared_type(variable: Variable, layout: Layout) -> str:
    if variable.transparent and isinstance(variable.type, Block):
        if layout.program.language is Language.GLSL or variable.type.kind is BlockKind.STORAGE:
            return "buffer" if variable.type.kind is BlockKind.STORAGE else "uniform"
        return _BLOCK_KEYWORDS.get(variable.type.kind, "")
    return type_name(variable.type, layout)


def declaration(type_: str, name: str) -> str:
    """With array dimensions after the name, where the user wrote them."""
    element, dimensions = _DIMENSIONS.split(type_, maxsplit=1)[:2]
    return f"{element} {name}{dimensions}"


def labels(some: Collection[str]) -> str:
    return ("; " if any("," in label for label in some) else ", ").join(some)


def binding_name(binding: Binding) -> str:
    return f"{binding.name} (counter)" if binding.role is Role.COUNTER else binding.name


def written(span: Span, layout: Layout) -> str:
    """What the user typed there, on one line."""
    path, start, end = layout.program.locate(span)
    text = layout.program.texts.get(path)
    return " ".join(text.content[start:end].split()) if text else ""


def summary(bindings: Sequence[Binding], target: Target) -> str:
    """The slots of one declaration, as in "b0 t0-t2 s0, space1" or "set 1, bindings 0-3"."""
    return _slots(bindings, target) + " (unused)" * all(binding.dropped for binding in bindings)


def _slots(bindings: Sequence[Binding], target: Target) -> str:
    if len(bindings) == 1:
        return describe.slot(bindings[0], target)
    numbered = [b for b in bindings if b.index is not None and b.kind not in describe.UNNUMBERED]
    words = []
    registers: dict[int, list[str]] = {}
    for kind, space, index, count in _runs(numbered):
        if kind in describe.REGISTERS:
            registers.setdefault(space, []).append(describe.slot_at(kind, 0, index, count, target))
        else:
            words.append(describe.slot_at(kind, space, index, count, target))
    for space, runs in registers.items():
        words.append(" ".join(runs) + (f", {describe.space_name(space, target)}" if space else ""))
    others = [b for b in bindings if b.kind in describe.UNNUMBERED] if numbered else bindings
    words += dict.fromkeys(describe.slot(binding, target) for binding in others)
    text = "; ".join(words[:3]) + "; …" * (len(words) > 3)
    return f"{text} (unsure)" if numbered and any(binding.doubt for binding in bindings) else text


def reason(binding: Binding, layout: Layout) -> str:
    """Why it is where it is, as in "automatic: after `albedo`"."""
    why = binding.reason
    source = f"`{written(why.annotation, layout)}`" if why.annotation else "its annotation"
    text = {
        Why.EXPLICIT: f"written: {source}",
        Why.TRANSLATED: f"read from {source}",
        Why.FLAG: f"placed by `{why.flag}`",
        Why.FIRST_FREE: f"automatic: {_neighbour(binding)}",
        Why.NEW_SPACE: _new_space(binding),
        Why.INHERITED: f"follows from {source} on `{binding.root.name if binding.root else ''}`",
        Why.UNBOUND: _unbound(binding),
    }[why.why]
    return f"{text}, shifted by {why.shift} (`{why.flag}`)" if why.shift and why.flag else text


def caveats(binding: Binding, layout: Layout) -> list[str]:
    notes = []
    if binding.dropped:
        outcome = (
            "and this is the slot it would take"
            if binding.reason.automatic
            else "so it holds no slot"
        )
        notes.append(f"unused: {layout.invocation.compiler} drops it, {outcome}")
    if binding.doubt:
        notes.append(f"depends on {binding.doubt.cause}")
    return notes


def supply(served: Supply, binding: Binding) -> str:
    """As in "root parameter 2, table offset 5"."""
    parameter, offset = served.parameter, served.table_offset(binding)
    if parameter.form is Form.STATIC_SAMPLER:
        return f"static sampler {parameter.index}"
    how = {
        Form.CONSTANTS: f"{parameter.constants} root constants",
        Form.DESCRIPTOR: "a root descriptor",
        Form.TABLE: "a table" if offset is None else f"table offset {offset}",
    }[parameter.form]
    return f"root parameter {parameter.index}, {how}"


def _neighbour(binding: Binding) -> str:
    after = binding.reason.after
    if after is None:
        return "the first free slot"
    return f"after `{after}`" + "'s own buffer" * binding.name.startswith(f"{after}.")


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
    if binding.type and isinstance(innermost(binding.type), Open):
        return "its type is open, and it takes slots once that is specialised"
    if binding.root and is_parameter_block(binding.root):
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
