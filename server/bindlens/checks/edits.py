"""Edits that put a declaration at a slot, in the syntax of its language and target.

Quick fixes and the editor's own actions share them. An edit never touches text that a macro
produced: where it would have to, there are no edits at all.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count as numbers
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.findings import Claim, Edit, Fix, Location, Span
from bindlens.layout import describe
from bindlens.layout.apis import APIS, DIALECTS
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import REGISTERS, UNITS, Binding, Direction, Kind, Role, Why
from bindlens.layout.ranges import Ranges
from bindlens.layout.reflect import declared
from bindlens.source.written import statement_end

Edits = tuple[Edit, ...]

_COUNTER_BYTES = 4
_METAL_KINDS = (Kind.BUFFER, Kind.TEXTURE, Kind.SAMPLER)


class Slot(NamedTuple):
    kind: Kind
    space: int
    index: int  # type: ignore[assignment]  # hides `tuple.index`


class BindingEditor:
    def __init__(self, analysis: Analysis, held_elsewhere: Iterable[Claim] = ()) -> None:
        self._analysis = analysis
        self._layout = layout = analysis.layout
        self._target = layout.invocation.target
        self._api = APIS[self._target]
        self._qualifiers = DIALECTS[layout.language].has_qualifiers
        self._at_attributes = DIALECTS[layout.language].has_at_attributes
        self._held: dict[Declaration | None, list[Binding]] = defaultdict(list)
        self._spaces: dict[tuple[Kind, int], list[Binding]] = defaultdict(list)
        self._taken: dict[tuple[Kind, int], Ranges] = {}
        for binding in layout.bindings:
            self._held[binding.root].append(binding)
            self._spaces[binding.kind, binding.space].append(binding)
        self._elsewhere: dict[tuple[str, int], list[Claim]] = defaultdict(list)
        for claim in held_elsewhere:
            if claim.target is self._target:
                self._elsewhere[claim.kind, claim.space].append(claim)

    def free_slots(
        self, kind: Kind, space: int, count: int | None = 1, without: Declaration | None = None
    ) -> Iterator[int]:
        """In rising order, where a run of `count` would fit. `without` gives up its own slots."""
        others = (b for b in self._spaces[kind, space] if b.root is not without)
        elsewhere = (c for c in self._elsewhere[kind, space] if without and c.owner != without.path)
        taken = _ranges(others, elsewhere) if without else self._ranges(kind, space)
        index = taken.first_fit(count)
        while index is not None and self._exists(kind, index, count):
            yield index
            index = taken.first_fit(count, index + 1)

    def first_free(self, kind: Kind, space: int, lowest: int) -> int:
        return self._ranges(kind, space).first_fit(1, lowest) or 0

    def relocate(self, declaration: Declaration) -> Iterator[Fix]:
        """The fix that puts an input or output at the first locations that no other one holds."""
        varyings = self._layout.varyings
        own = [v for v in varyings if declaration is v.declaration] or [
            v for v in varyings if v.name.partition(".")[0] == declaration.name
        ]
        if not own:
            return
        whole = own[0].name.partition(".")[0]
        if own[0].direction is Direction.UNIFORM and whole != declaration.name:
            # A struct's member cannot have a location of its own.
            holders = (one for one in self._analysis.program.globals if one.name == whole)
            yield from self.relocate(declared(next(holders)))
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
        edits = self.write_location(declaration, index)
        yield Fix(f"Put `{declaration.name}` at location {index}", edits, safe=False)

    def move(self, binding: Binding) -> Iterator[Fix]:
        """The fix that moves its declaration to the next slot where all of it fits."""
        declaration, kind, space = binding.root, binding.kind, binding.space
        if declaration is None or declaration.is_parameter_block:
            return
        if binding.offset is not None:
            yield self._move_counter(binding, declaration)
            return
        run = [b for b in self._held[declaration] if (b.kind, b.space) == (kind, space)]
        counts = [b.count for b in run if b.count is not None]
        count = sum(counts) if len(counts) == len(run) else None
        taken = self._ranges(kind, space)
        index = taken.first_fit(count, binding.index or 0)
        if index is None or not self._exists(kind, index, count):
            index = taken.first_fit(count)
        if index is not None and not self._exists(kind, index, count):
            return
        if index is None or (count is None and kind in REGISTERS and binding.index is None):
            empty = (n for n in numbers(space) if not self._is_in_use(kind, n))
            space, index = next(empty), 0
        if space == binding.space or self._api.has_register_spaces:
            slot = describe.slot_at(kind, space, index, 1, self._target)
            edits = self.write(declaration, [Slot(kind, space, index)])
            takes = Claim(self._target, kind, space, index, count, declaration.path)
            yield Fix(f"Move `{declaration.name}` to {slot}", edits, safe=False, takes=takes)

    def _move_counter(self, binding: Binding, declaration: Declaration) -> Fix:
        """Past the other atomic counters of its buffer, since a device may have only one."""
        end = max(
            other.offset
            + _COUNTER_BYTES * (other.descriptors if type(other.descriptors) is int else 1)
            for other in self._spaces[binding.kind, binding.space]
            if other.offset is not None and other.index == binding.index and other is not binding
        )
        edits = self._qualify(declaration, offset=end)
        return Fix(f"Move `{declaration.name}` to offset {end}", edits, safe=False)

    def pin(self, declaration: Declaration) -> Edits:
        """Write down the slots that it has now."""
        held = self._held[declaration]
        if not held or any(binding.index is None or binding.doubt for binding in held):
            return ()
        firsts: dict[Kind, Slot] = {}
        for slot in sorted(Slot(b.kind, b.space, b.index or 0) for b in held):
            firsts.setdefault(slot.kind, slot)
        if declaration.is_parameter_block and self._api.has_register_spaces:
            text = f"register(space{min(slot.space for slot in firsts.values())})"
            return () if declaration.annotations.registers else self._append(declaration, text)
        firsts.pop(Kind.INPUT_ATTACHMENT, None)
        return self.write(declaration, list(firsts.values()))

    def write(self, declaration: Declaration, slots: Sequence[Slot]) -> Edits:
        """Write or rewrite its annotations so that it starts at these slots, one of each kind."""
        parts = [self._write(declaration, slot) for slot in slots]
        return _joined(parts) if all(parts) else ()

    def write_location(self, declaration: Declaration, index: int) -> Edits:
        if self._qualifiers or declaration.annotations.qualifier("location"):
            return self._qualify(declaration, location=index)
        return self.attribute(
            declaration, "location" if self._at_attributes else "vk::location", str(index)
        )

    def attribute(self, declaration: Declaration, name: str, arguments: str) -> Edits:
        if declaration.shares_statement:
            return ()
        if written := declaration.annotations.attribute(name):
            if not written.arguments:
                return ()
            first, last = written.arguments[0].span, written.arguments[-1].span
            return self.replace(first._replace(end=last.end), arguments)
        text = f"{name}({arguments})"
        return self.prefix(declaration, f"@{text} " if self._at_attributes else f"[[{text}]] ")

    def replace(self, span: Span, text: str) -> Edits:
        location, _, editable = self._analysis.origin(span)
        return (Edit(location, text),) if editable else ()

    def prefix(self, declaration: Declaration, text: str) -> Edits:
        """Not before a macro that declares it: that may declare something else first."""
        if declaration.shares_statement or not self._analysis.origin(declaration.span).editable:
            return ()
        return self.replace(declaration.extent.part(0, 0), text)

    def declare_after(self, declaration: Declaration, text: str) -> Edits:
        """Add a declaration after this one: on a line of its own, if this one has one."""
        (path, start, end), _, editable = self._analysis.origin(declaration.extent)
        source = self._analysis.texts[path]
        rest = statement_end(source, end)
        if not editable or rest is None:
            return ()
        lead = source.content[start - source.position(start)[1] : start]
        if rest.newline and not lead.strip():
            return (
                Edit(Location(path, rest.next_line, rest.next_line), lead + text + rest.newline),
            )
        return (Edit(Location(path, rest.after_semicolon, rest.after_semicolon), f" {text}"),)

    def remove(self, span: Span, separator: str) -> Edits:
        """Delete an annotation or initialiser, with the `:` or `=` that leads it."""
        location, _, editable = self._analysis.origin(span)
        content = self._analysis.texts[location.path].content
        line = content[content.rfind("\n", 0, location.start) + 1 : location.start]
        if not editable or not line.rstrip().endswith(separator):
            return ()
        lead = len(line) - len(line.rstrip().removesuffix(separator).rstrip())
        return (Edit(location._replace(start=location.start - lead), ""),)

    def _write(self, declaration: Declaration, slot: Slot) -> Edits:
        if slot.kind in REGISTERS:
            return self._register(declaration, slot.kind, slot.space, slot.index)
        if slot.kind is Kind.BINDING:
            return self._binding(declaration, slot)
        if slot.kind in UNITS:  # glslang may number a struct, but refuses a `binding` on one.
            own = (b for b in self._held[declaration] if b.declaration is declaration and b.traits)
            return self._binding(declaration, slot) if any(own) else ()
        if slot.kind is Kind.CONSTANT_ID:
            if self._qualifiers or declaration.annotations.qualifier("constant_id"):
                return self._qualify(declaration, constant_id=slot.index)
            return self.attribute(
                declaration, "id" if self._at_attributes else "vk::constant_id", str(slot.index)
            )
        held = next((b for b in self._held[declaration] if b.kind is slot.kind), None)
        if held and slot.kind in _METAL_KINDS and (letter := _metal_letter(held)):
            return self._register(declaration, letter, 0, slot.index)
        return ()

    def _binding(self, declaration: Declaration, slot: Slot) -> Edits:
        if self._at_attributes:
            return self._group_and_binding(declaration, slot)
        held = next((b for b in self._held[declaration] if b.role is Role.DECLARED), None)
        shift = held.reason.shift if held else 0
        if slot.index < shift or (held and held.reason.why is Why.FLAG):
            return ()
        if self._qualifiers or declaration.annotations.qualifier("binding"):
            if slot.space or declaration.annotations.qualifier("set"):
                return self._qualify(declaration, set=slot.space, binding=slot.index - shift)
            return self._qualify(declaration, binding=slot.index - shift)
        if shift and held and (traits := held.traits):
            # A shifted class is numbered by `register`; slangc even ignores `vk::binding` on it.
            return self._register(
                declaration, traits.resource_class, slot.space, slot.index - shift
            )
        return self.attribute(declaration, "vk::binding", f"{slot.index}, {slot.space}")

    def _group_and_binding(self, declaration: Declaration, slot: Slot) -> Edits:
        """An attribute that has its value already stays as it is, since it may name a constant."""
        group, binding = map(declaration.annotations.attribute, ("group", "binding"))
        parts = []
        if not group or group.number() != slot.space:
            parts.append(self.attribute(declaration, "group", str(slot.space)))
        if group and not binding:
            after = group.brackets._replace(start=group.brackets.end)
            parts.append(self.replace(after, f" @binding({slot.index})"))
        elif not binding or binding.number() != slot.index:
            parts.append(self.attribute(declaration, "binding", str(slot.index)))
        return _joined(parts) if all(parts) else ()

    def _register(self, declaration: Declaration, letter: str, space: int, index: int) -> Edits:
        text = f"register({letter}{index}{f', space{space}' if space else ''})"
        for register in declaration.annotations.registers:
            # A bare `register(space1)` leaves the class open.
            if register.words and register.words[0].letters.lower() in (letter, "space"):
                return self.replace(register.span, text)
        return self._append(declaration, text)

    def _append(self, declaration: Declaration, text: str) -> Edits:
        return () if self._qualifiers else self.replace(declaration.declarator_end, f" : {text}")

    def _qualify(self, declaration: Declaration, **values: int) -> Edits:
        if declaration.shares_statement:
            return ()
        parts, missing = [], []
        for name, value in values.items():
            written = declaration.annotations.qualifier(name)
            if written is None:
                missing.append(f"{name} = {value}")
            elif written.number() != value:
                parts.append(self.replace(written.span, f"{name} = {value}"))
        if missing and (qualifiers := declaration.annotations.qualifiers):
            parts.insert(0, self.replace(qualifiers[0].span.part(0, 0), f"{', '.join(missing)}, "))
        elif missing:
            parts.append(self.prefix(declaration, f"layout({', '.join(missing)}) "))
        return _joined(parts) if all(parts) else ()

    def _exists(self, kind: Kind, index: int, count: int | None) -> bool:
        """Whether some device can have this run of slots."""
        limit = self._api.slots.get(kind)
        return not limit or limit.by_device or index + (count or 1) <= limit.most

    def _is_in_use(self, kind: Kind, space: int) -> bool:
        return bool(self._spaces[kind, space] or self._elsewhere[kind, space])

    def _ranges(self, kind: Kind, space: int) -> Ranges:
        if (kind, space) not in self._taken:
            self._taken[kind, space] = _ranges(
                self._spaces[kind, space], self._elsewhere[kind, space]
            )
        return self._taken[kind, space]


def _ranges(bindings: Iterable[Binding], claims: Iterable[Claim]) -> Ranges:
    """An unused resource keeps the slot that is written on it, but not one that it would take."""
    taken = Ranges()
    for binding in bindings:
        if binding.index is not None and not (binding.dropped and binding.reason.automatic):
            taken.claim(binding.index, binding.count, binding.name)
    for claim in claims:
        taken.claim(claim.first, claim.length, claim.owner)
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


def _metal_letter(binding: Binding) -> str | None:
    if binding.kind is Kind.SAMPLER:
        return "s"
    traits = binding.traits
    # Metal ignores `u` on a texture, and the compiler refuses any other letter on it.
    if traits is None or (binding.kind is Kind.TEXTURE and traits.resource_class == "u"):
        return None
    return traits.resource_class
