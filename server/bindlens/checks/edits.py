"""Edits that put a declaration at a slot, in the syntax of its language and target.

Quick fixes and the editor's own actions share them. An edit never touches text that a macro
produced: where it would have to, there are no edits at all.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count as numbers
from typing import NamedTuple

from bindlens.findings import Edit, Fix, Location, Span
from bindlens.invocation import Language, Target
from bindlens.layout import describe
from bindlens.layout.model import Binding, Kind, Layout, Role, Why
from bindlens.layout.ranges import Ranges
from bindlens.program.annotations import Register
from bindlens.program.types import Block, BlockKind, Variable, innermost

Edits = tuple[Edit, ...]
_DECLARATION_END = re.compile(r"(?P<end>\s*;)(?:[ \t]*(?://[^\r\n]*)?(?P<newline>\r\n?|\n))?")
_METAL_KINDS = (Kind.BUFFER, Kind.TEXTURE, Kind.SAMPLER)


class Slot(NamedTuple):
    kind: Kind
    space: int
    index: int  # type: ignore[assignment]  # hides `tuple.index`


class BindingEditor:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._target = layout.invocation.target
        self._glsl = layout.program.language is Language.GLSL
        self._held: dict[Variable | None, list[Binding]] = defaultdict(list)
        self._spaces: dict[tuple[Kind, int], list[Binding]] = defaultdict(list)
        self._taken: dict[tuple[Kind, int], Ranges] = {}
        for binding in layout.bindings:
            self._held[binding.root].append(binding)
            self._spaces[binding.kind, binding.space].append(binding)

    def free_slots(
        self, kind: Kind, space: int, count: int | None = 1, without: Variable | None = None
    ) -> Iterator[int]:
        """In rising order, where a run of `count` would fit. `without` gives up its own slots."""
        others = (b for b in self._spaces[kind, space] if b.root is not without)
        taken = _ranges(others) if without else self._ranges(kind, space)
        index = taken.first_fit(count)
        while index is not None:
            yield index
            index = taken.first_fit(count, index + 1)

    def relocate(self, variable: Variable) -> Iterator[Fix]:
        """The fix that puts an input or output at the first locations that no other one holds."""
        varyings = self._layout.varyings
        own = [v for v in varyings if variable is v.variable] or [
            v for v in varyings if v.name.partition(".")[0] == variable.name
        ]
        if not own:
            return
        taken = Ranges()
        for other in varyings:
            beside = (other.direction, other.entry) == (own[0].direction, own[0].entry)
            if beside and other.index is not None and other not in own:
                taken.claim(other.index, other.count, other.name)
        count = sum(
            v.count for v in own if (v.direction, v.entry) == (own[0].direction, own[0].entry)
        )
        index = taken.first_fit(count) or 0
        edits = self.write_location(variable, index)
        yield Fix(f"Put `{variable.name}` at location {index}", edits, safe=False)

    def move(self, binding: Binding) -> Iterator[Fix]:
        """The fix that moves its declaration to the next slot where all of it fits."""
        variable, kind, space = binding.root, binding.kind, binding.space
        if variable is None or is_parameter_block(variable):
            return
        run = [b for b in self._held[variable] if (b.kind, b.space) == (kind, space)]
        counts = [b.count for b in run if b.count is not None]
        count = sum(counts) if len(counts) == len(run) else None
        taken = self._ranges(kind, space)
        index = taken.first_fit(count, binding.index or 0)
        if index is None:
            index = taken.first_fit(count)
        if index is None or (
            count is None and kind in describe.REGISTERS and binding.index is None
        ):
            space, index = next(n for n in numbers(space) if not self._spaces[kind, n]), 0
        if space == binding.space or self._target is Target.D3D12:
            slot = describe.slot_at(kind, space, index, 1, self._target)
            edits = self.write(variable, [Slot(kind, space, index)])
            yield Fix(f"Move `{variable.name}` to {slot}", edits, safe=False)

    def pin(self, variable: Variable) -> Edits:
        """Write down the slots that it has now."""
        held = self._held[variable]
        if not held or any(binding.index is None or binding.doubt for binding in held):
            return ()
        firsts: dict[Kind, Slot] = {}
        for slot in sorted(Slot(b.kind, b.space, b.index or 0) for b in held):
            firsts.setdefault(slot.kind, slot)
        if is_parameter_block(variable) and self._target is Target.D3D12:
            text = f"register(space{min(slot.space for slot in firsts.values())})"
            return () if variable.annotations.registers else self._append(variable, text)
        firsts.pop(Kind.INPUT_ATTACHMENT, None)
        return self.write(variable, list(firsts.values()))

    def write(self, variable: Variable, slots: Sequence[Slot]) -> Edits:
        """Write or rewrite its annotations so that it starts at these slots, one of each kind."""
        parts = [self._write(variable, slot) for slot in slots]
        return _joined(parts) if all(parts) else ()

    def write_location(self, variable: Variable, index: int) -> Edits:
        if self._glsl or variable.annotations.qualifier("location"):
            return self._qualify(variable, location=index)
        return self.attribute(variable, "vk::location", str(index))

    def attribute(self, variable: Variable, name: str, arguments: str) -> Edits:
        if variable.shares_declaration:
            return ()
        if written := variable.annotations.attribute(name):
            if not written.arguments:
                return ()
            first, last = written.arguments[0].span, written.arguments[-1].span
            return self.replace(first._replace(end=last.end), arguments)
        return self.prefix(variable, f"[[{name}({arguments})]] ")

    def replace(self, span: Span, text: str) -> Edits:
        location, _, editable = self._layout.program.origin(span)
        return (Edit(location, text),) if editable else ()

    def prefix(self, variable: Variable, text: str) -> Edits:
        """Not before a macro that declares it: that may declare something else first."""
        if variable.shares_declaration or not self._layout.program.origin(variable.span).editable:
            return ()
        return self.replace(variable.declaration.part(0, 0), text)

    def declare_after(self, variable: Variable, text: str) -> Edits:
        """Add a declaration after this one: on a line of its own, if this one has one."""
        (path, start, end), _, editable = self._layout.program.origin(variable.declaration)
        source = self._layout.program.texts[path]
        rest = _DECLARATION_END.match(source.content, end)
        if not editable or rest is None:
            return ()
        lead = source.content[start - source.position(start)[1] : start]
        if rest["newline"] and not lead.strip():
            return (Edit(Location(path, rest.end(), rest.end()), lead + text + rest["newline"]),)
        return (Edit(Location(path, rest.end("end"), rest.end("end")), f" {text}"),)

    def remove(self, span: Span, separator: str) -> Edits:
        """Delete an annotation or initialiser, with the `:` or `=` that leads it."""
        location, _, editable = self._layout.program.origin(span)
        content = self._layout.program.texts[location.path].content
        line = content[content.rfind("\n", 0, location.start) + 1 : location.start]
        if not editable or not line.rstrip().endswith(separator):
            return ()
        lead = len(line) - len(line.rstrip().removesuffix(separator).rstrip())
        return (Edit(location._replace(start=location.start - lead), ""),)

    def _write(self, variable: Variable, slot: Slot) -> Edits:
        if slot.kind in describe.REGISTERS:
            return self._register(variable, slot.kind, slot.space, slot.index)
        if slot.kind is Kind.BINDING:
            return self._binding(variable, slot)
        if slot.kind is Kind.CONSTANT_ID:
            if self._glsl or variable.annotations.qualifier("constant_id"):
                return self._qualify(variable, constant_id=slot.index)
            return self.attribute(variable, "vk::constant_id", str(slot.index))
        held = next((b for b in self._held[variable] if b.kind is slot.kind), None)
        if held and slot.kind in _METAL_KINDS and (letter := _metal_letter(held)):
            return self._register(variable, letter, 0, slot.index)
        return ()

    def _binding(self, variable: Variable, slot: Slot) -> Edits:
        held = next((b for b in self._held[variable] if b.role is Role.DECLARED), None)
        shift = held.reason.shift if held else 0
        if slot.index < shift or (held and held.reason.why is Why.FLAG):
            return ()
        if self._glsl or variable.annotations.qualifier("binding"):
            if slot.space or variable.annotations.qualifier("set"):
                return self._qualify(variable, set=slot.space, binding=slot.index - shift)
            return self._qualify(variable, binding=slot.index - shift)
        if shift and held and (traits := describe.traits_of(held)):
            # A shifted class is numbered by `register`; slangc even ignores `vk::binding` on it.
            return self._register(variable, traits.resource_class, slot.space, slot.index - shift)
        return self.attribute(variable, "vk::binding", f"{slot.index}, {slot.space}")

    def _register(self, variable: Variable, letter: str, space: int, index: int) -> Edits:
        text = f"register({letter}{index}{f', space{space}' if space else ''})"
        for register in variable.annotations.registers:
            if _is_for(register, letter):
                return self.replace(register.span, text)
        return self._append(variable, text)

    def _append(self, variable: Variable, text: str) -> Edits:
        return () if self._glsl else self.replace(variable.declarator_end, f" : {text}")

    def _qualify(self, variable: Variable, **values: int) -> Edits:
        if variable.shares_declaration:
            return ()
        parts, missing = [], []
        for name, value in values.items():
            written = variable.annotations.qualifier(name)
            if written is None:
                missing.append(f"{name} = {value}")
            elif written.number() != value:
                parts.append(self.replace(written.span, f"{name} = {value}"))
        if missing and (qualifiers := variable.annotations.qualifiers):
            parts.insert(0, self.replace(qualifiers[0].span.part(0, 0), f"{', '.join(missing)}, "))
        elif missing:
            parts.append(self.prefix(variable, f"layout({', '.join(missing)}) "))
        return _joined(parts) if all(parts) else ()

    def _ranges(self, kind: Kind, space: int) -> Ranges:
        if (kind, space) not in self._taken:
            self._taken[kind, space] = _ranges(self._spaces[kind, space])
        return self._taken[kind, space]


def _ranges(bindings: Iterable[Binding]) -> Ranges:
    """An unused resource keeps the slot that is written on it, but not one that it would take."""
    taken = Ranges()
    for binding in bindings:
        if binding.index is not None and not (binding.dropped and binding.reason.automatic):
            taken.claim(binding.index, binding.count, binding.name)
    return taken


def _joined(parts: Iterable[Edits]) -> Edits:
    """Edits that start at one place become one, since clients differ on their order."""
    joined: dict[tuple[str, int], Edit] = {}
    for location, text in (edit for part in parts for edit in part):
        path, start, end = location
        if earlier := joined.get((path, start)):
            end, text = max(end, earlier.location.end), earlier.text + text
        joined[path, start] = Edit(Location(path, start, end), text)
    return tuple(joined.values())


def _is_for(register: Register, letter: str) -> bool:
    """Also a bare `register(space1)`, which leaves the class open."""
    return bool(register.words) and register.words[0].letters.lower() in (letter, "space")


def is_parameter_block(variable: Variable) -> bool:
    type_ = innermost(variable.type)
    return isinstance(type_, Block) and type_.kind is BlockKind.PARAMETER


def _metal_letter(binding: Binding) -> str | None:
    if binding.kind is Kind.SAMPLER:
        return "s"
    traits = describe.traits_of(binding)
    # Metal ignores `u` on a texture, and the compiler refuses any other letter on it.
    if traits is None or (binding.kind is Kind.TEXTURE and traits.resource_class == "u"):
        return None
    return traits.resource_class
