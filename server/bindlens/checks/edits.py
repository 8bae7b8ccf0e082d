"""Edits that put a declaration at a slot, in the syntax of its language and target.

Quick fixes and the editor's own actions share them. An edit never touches text that a macro
produced: where it would have to, there are no edits at all.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bindlens.analysis import Analysis
from bindlens.findings import Edit, Location, Span
from bindlens.layout.apis import APIS, DIALECTS
from bindlens.layout.declaration import Declaration
from bindlens.layout.model import REGISTERS, UNITS, Binding, Kind, Role, Why
from bindlens.source.written import statement_end

Edits = tuple[Edit, ...]

_METAL_KINDS = (Kind.BUFFER, Kind.TEXTURE, Kind.SAMPLER)


class Slot(NamedTuple):
    kind: Kind
    space: int
    index: int  # type: ignore[assignment]  # hides `tuple.index`


class BindingEditor:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        layout = analysis.layout
        self._api = APIS[layout.invocation.target]
        self._has_qualifiers = DIALECTS[layout.language].has_qualifiers
        self._has_at_attributes = DIALECTS[layout.language].has_at_attributes
        self._held: dict[Declaration | None, list[Binding]] = defaultdict(list)
        for binding in layout.bindings:
            self._held[binding.root].append(binding)

    def bindings_under(self, root: Declaration) -> Sequence[Binding]:
        """Those of a global or a parameter, and of all that it holds."""
        return self._held[root]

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
        if self._has_qualifiers or declaration.annotations.qualifier("location"):
            return self.qualify(declaration, location=index)
        return self.attribute(
            declaration, "location" if self._has_at_attributes else "vk::location", str(index)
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
        return self.prefix(declaration, f"@{text} " if self._has_at_attributes else f"[[{text}]] ")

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
            if self._has_qualifiers or declaration.annotations.qualifier("constant_id"):
                return self.qualify(declaration, constant_id=slot.index)
            return self.attribute(
                declaration, "id" if self._has_at_attributes else "vk::constant_id", str(slot.index)
            )
        held = next((b for b in self._held[declaration] if b.kind is slot.kind), None)
        if held and slot.kind in _METAL_KINDS and (letter := _metal_letter(held)):
            return self._register(declaration, letter, 0, slot.index)
        return ()

    def _binding(self, declaration: Declaration, slot: Slot) -> Edits:
        if self._has_at_attributes:
            return self._group_and_binding(declaration, slot)
        held = next((b for b in self._held[declaration] if b.role is Role.DECLARED), None)
        shift = held.reason.shift if held else 0
        if slot.index < shift or (held and held.reason.why is Why.FLAG):
            return ()
        if self._has_qualifiers or declaration.annotations.qualifier("binding"):
            if slot.space or declaration.annotations.qualifier("set"):
                return self.qualify(declaration, set=slot.space, binding=slot.index - shift)
            return self.qualify(declaration, binding=slot.index - shift)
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
        return (
            () if self._has_qualifiers else self.replace(declaration.declarator_end, f" : {text}")
        )

    def qualify(self, declaration: Declaration, **values: int) -> Edits:
        """Set these values in its `layout(...)`, which is added if it has none."""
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
