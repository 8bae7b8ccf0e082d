"""dxc to SPIR-V: `vk::binding`, then `register`, then first fit; and the flags that steer them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bindlens.compilers.dxc.allocator import Allocator
from bindlens.compilers.dxc.attributes import vk_attribute
from bindlens.compilers.dxc.command_line import Pin, Shift
from bindlens.compilers.hlsl.registers import Slot
from bindlens.findings import Doubt
from bindlens.layout import facts
from bindlens.layout.facts import Ignore
from bindlens.layout.model import FIRST_FREE, Binding, Reason, Role, Why
from bindlens.layout.ranges import Ranges
from bindlens.layout.reflect import declared
from bindlens.program.annotations import Attribute
from bindlens.program.types import Block, BlockKind, Resource, Variable, innermost


@dataclass(slots=True)
class Item:
    """One SPIR-V variable: a resource, a counter, or a struct of resources."""

    bindings: list[Binding]  # that follow each other
    variable: Variable | None  # whose annotations place it
    register: Slot | None
    doubt: Doubt | None = None  # of how many bindings it takes
    role: Role = Role.DECLARED

    def attribute(self, name: str) -> Attribute | None:
        variable = self.variable
        if variable is None or not variable.annotations.attributes:
            return None
        return vk_attribute(variable.annotations, name)


class Binder:
    def __init__(self, allocator: Allocator, *, spread_arrays: bool) -> None:
        self._allocator, options = allocator, allocator.options
        self._flatten = "-fspv-flatten-resource-arrays" in options.flags
        self._spread = spread_arrays or self._flatten  # an array reserves a binding per element
        self._auto_shift = "-fvk-auto-shift-bindings" in options.flags
        self._default_set = options.default_space or 0
        self._pins = {pin.what: pin for pin in options.pins}
        self._shifts: dict[str, dict[int | None, Shift]] = {}
        for shift in options.shifts:
            self._shifts.setdefault(shift.letter, {})[shift.space] = shift
        self._sets: dict[int, Ranges] = defaultdict(Ranges)
        self._anywhere: Doubt | None = None  # something stands in a set that is not known

    def bind(self, items: Sequence[Item]) -> None:
        # One `-fvk-bind-register` turns off every other way of placing a resource.
        if any(pin.is_of_register for pin in self._pins.values()):
            for item in items:
                self._by_flag(item)
            return
        for what, pin in self._pins.items():
            if what.endswith("heap"):
                self._sets[pin.set].claim(pin.binding, 1, pin.flag)
        # Written bindings do not depend on each other, so dxc's first two passes are one here.
        for item in [item for item in items if not self._as_written(item)]:
            self._first_free(item)

    def bind_heap(self, binding: Binding, what: str) -> None:
        item = Item([binding], None, None, binding.doubt)
        if pin := self._pins.get(what):
            self._pinned(item, pin)
        else:
            self._fit(item, 0, None)

    def _pinned(self, item: Item, pin: Pin, shift: int = 0) -> None:
        """It reserves nothing."""
        reason = Reason(Why.FLAG, flag=pin.flag, shift=shift)
        self._spread_out(item, pin.set, pin.binding + shift, reason, None)

    def _by_flag(self, item: Item) -> None:
        what = "globals" if item.role is Role.GLOBALS else ""
        if (slot := item.register) and item.role is not Role.COUNTER:
            what = f"{slot.letter}{slot.number} {self._space_of(slot)}"
        if pin := self._pins.get(what):
            self._pinned(item, pin)
            if item.variable and (attribute := item.attribute("vk::binding")):
                fact = facts.Ignored(declared(item.variable), attribute.span, Ignore.UNDER_FLAG)
                self._allocator.layout.facts.append(fact)

    def _space_of(self, slot: Slot | None) -> int:
        return self._default_set if slot is None or slot.space is None else slot.space

    def _set_of(self, item: Item) -> int | Doubt:
        attribute = item.attribute("vk::binding")
        return (
            attribute.number(1, self._default_set) if attribute else self._space_of(item.register)
        )

    def _as_written(self, item: Item) -> bool:
        is_counter = item.role is Role.COUNTER
        if attribute := item.attribute("vk::counter_binding" if is_counter else "vk::binding"):
            reason = Reason(Why.EXPLICIT, attribute.span)
            self._claim(item, self._set_of(item), attribute.number(), reason)
            return True
        if is_counter or (slot := item.register) is None or not slot.letter:
            return False
        space, letter = self._space_of(slot), slot.letter
        if letter == "s" and item.attribute("vk::combinedimagesampler"):
            letter = "t"
        reason = Reason(Why.TRANSLATED, slot.span)
        if self._shifts and (shift := self._shift(letter, space)):
            reason = Reason(Why.TRANSLATED, slot.span, None, shift.flag, shift.amount)
        elif letter in self._shifts and item.bindings:
            self._allocator.layout.facts.append(facts.Unshifted(item.bindings[0], letter, space))
        self._claim(item, space, slot.number + reason.shift, reason)
        return True

    def _shift(self, letter: str | None, space: int) -> Shift | None:
        shifts = self._shifts.get(letter or "")
        return (shifts.get(space) or shifts.get(None)) if shifts else None

    def _claim(self, item: Item, space: int | Doubt, index: int | Doubt, reason: Reason) -> None:
        if isinstance(space, int) and isinstance(index, int):
            ranges = self._sets[space]
            end = self._spread_out(item, space, index, reason, None)
            ranges.claim(index, end - index, item.bindings[-1].id.path if item.bindings else "")
            ranges.doubt = ranges.doubt or item.doubt
            return
        doubt = self._allocator.doubt(next(n for n in (space, index) if isinstance(n, Doubt)))
        for binding in item.bindings:
            binding.reason, binding.doubt = reason, doubt
            binding.space = space if isinstance(space, int) else 0
        if isinstance(space, int):
            self._sets[space].doubt = doubt
        else:
            self._anywhere = doubt

    def _first_free(self, item: Item) -> None:
        letter = _implicit_letter(item) if self._shifts else None
        if item.role is Role.GLOBALS and (pin := self._pins.get("globals")):
            shift = self._shift(letter, pin.set) if self._auto_shift else None
            self._pinned(item, pin, shift.amount if shift else 0)
            return
        space = self._set_of(item)
        if isinstance(space, Doubt):
            self._claim(item, space, space, FIRST_FREE)
            return
        shift = self._shift(letter, space) if letter else None
        if shift and letter and shift.amount and not self._auto_shift:
            self._allocator.layout.facts.append(facts.Unshifted(item.bindings[0], letter, None))
        self._fit(item, space, shift if self._auto_shift else None)

    def _fit(self, item: Item, space: int, shift: Shift | None) -> None:
        ranges = self._sets[space]
        width = sum(map(self._width, item.bindings)) if self._spread else len(item.bindings)
        flag, lowest = (shift.flag, shift.amount) if shift else (None, 0)
        index = ranges.first_fit(width, lowest) or 0
        annotation = item.register.span if item.register and not item.register.letter else None
        reason = Reason(Why.FIRST_FREE, annotation, ranges.owner_below(index), flag, lowest)
        self._spread_out(item, space, index, reason, ranges.doubt or self._anywhere)
        ranges.claim(index, width, item.bindings[-1].id.path if item.bindings else "")
        ranges.doubt = ranges.doubt or item.doubt

    def _spread_out(
        self, item: Item, space: int, index: int, reason: Reason, doubt: Doubt | None
    ) -> int:
        """Give each of its bindings a place; returns the end of the last."""
        previous, whole = None, item.variable and declared(item.variable)
        for binding in item.bindings:
            width = self._width(binding) if self._spread else 1
            binding.space, binding.index, binding.reason = space, index, reason
            binding.doubt = binding.doubt or doubt or (item.doubt if previous else None)
            if self._flatten or binding.declaration is not whole:
                binding.count = width
                if binding.descriptors == width:  # Each element is now a binding of its own.
                    binding.descriptors = 1
            if self._spread and isinstance(binding.descriptors, Doubt):
                item.doubt = item.doubt or self._allocator.doubt(binding.descriptors)
            if previous:
                inherited = Why.FIRST_FREE if reason.automatic else Why.INHERITED
                binding.reason = reason._replace(why=inherited, after=previous.name)
            index, previous = index + width, binding
        return index

    @staticmethod
    def _width(binding: Binding) -> int:
        count = binding.descriptors
        return count if isinstance(count, int) and binding.role is not Role.COUNTER else 1


def _implicit_letter(item: Item) -> str | None:
    """The class whose shift `-fvk-auto-shift-bindings` applies. Several kinds have none."""
    if item.role is Role.GLOBALS:
        return "b"
    if item.variable is None or item.role is Role.COUNTER:
        return None
    element = innermost(item.variable.type)
    if isinstance(element, Block):
        is_view = element.kind is BlockKind.TEXTURE and not item.variable.transparent
        return None if is_view else element.traits.resource_class.value
    if isinstance(element, Resource) and not element.traits.special:
        return element.traits.resource_class.value
    return None
