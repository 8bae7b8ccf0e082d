"""All that host code relies on in a layout, under keys that another version of it will share."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import astuple, replace
from enum import StrEnum
from typing import NamedTuple

from bindlens.findings import Span
from bindlens.invocation import Stage
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration
from bindlens.layout.members import walk
from bindlens.layout.model import (
    UNNUMBERED,
    Binding,
    Buffer,
    Direction,
    Layout,
    Role,
    Varying,
    Why,
)
from bindlens.layout.types import (
    MatrixShape,
    ScalarShape,
    StructShape,
    TypeLayout,
    VectorShape,
)


class Aspect(StrEnum):
    SLOT = "slot"
    OFFSET = "offset"
    STRIDE = "stride"
    LOCATION = "location"


class Form(NamedTuple):
    """What the host must put at a slot or an offset."""

    key: Hashable  # equal for two spellings of one type
    words: str


class Item(NamedTuple):
    """One number that host code relies on."""

    aspect: Aspect
    name: str
    declaration: Declaration | None
    words: str
    lane: Hashable  # items of one lane push each other along
    position: tuple[int, int] | None  # its space and index, if they are known
    extent: Hashable = None  # how much it takes
    form: Form | None = None  # None if that is not known, or is nothing to the host
    dropped: bool = False  # the compiler leaves it out, so the host cannot rely on it
    is_written: bool = False  # the source gives the number
    annotation: Span | None = None  # that gives it

    @property
    def place(self) -> tuple[int, int] | None:
        """The position that it really holds."""
        return None if self.dropped else self.position

    def moves_to(self, other: "Item") -> bool:
        other_kind = self.aspect is Aspect.SLOT and self.lane != other.lane
        return other_kind or self.position != other.position

    def changes_to(self, other: "Item") -> bool:
        return bool(self.form and other.form and self.form.key != other.form.key)


def items(layout: Layout) -> dict[Hashable, Item]:
    """Namesakes, such as the texture and the sampler of a `Sampler2D`, are told apart by order."""
    seen: Counter[Hashable] = Counter()
    found: dict[Hashable, Item] = {}
    for key, item in _items(layout):
        seen[item.aspect, key] += 1
        found[item.aspect, key, seen[item.aspect, key]] = item
    return found


def moves_nothing(before: Layout, after: Layout) -> bool:
    """The proof that an edit is safe: whatever the host could rely on before still holds."""
    now = items(after)
    return all(
        key in now and not (item.moves_to(now[key]) or item.changes_to(now[key]))
        for key, item in items(before).items()
        if item.place
    )


def _items(layout: Layout) -> Iterator[tuple[Hashable, Item]]:
    for binding in layout.bindings:
        if binding.index is not None or binding.doubt or binding.dropped:
            yield (binding.id, binding.role), _slot(binding, layout)
    for buffer in layout.buffers:
        holder = layout.binding_of(buffer)
        dropped = holder is not None and holder.dropped
        for item in _bytes(buffer):
            yield (item.name, buffer.id.entry), item._replace(dropped=dropped)
    for varying in layout.varyings:
        if varying.index is not None:
            yield (varying.name, varying.direction, varying.entry.id), _location(varying)


def _slot(binding: Binding, layout: Layout) -> Item:
    words = describe.slot(binding, layout.invocation.target)
    index = 0 if binding.kind in UNNUMBERED else binding.index
    return Item(
        Aspect.SLOT,
        binding.id.path,
        binding.declaration,
        f"unused; it would take {words}" if binding.dropped else words,
        binding.kind,
        None if index is None else (binding.space, index),
        binding.count,
        _resource_form(binding, layout),
        binding.dropped,
        binding.reason.why in (Why.EXPLICIT, Why.TRANSLATED),
        binding.reason.annotation,
    )


def _resource_form(binding: Binding, layout: Layout) -> Form | None:
    type_, traits, count = binding.type, binding.traits, binding.descriptors
    if type_ is None or binding.kind in UNNUMBERED or not isinstance(count, int | None):
        return None
    if traits is None:
        return Form(type_.name, type_.name) if binding.doubt is None else None
    view: Hashable = astuple(replace(traits, rov=False))
    words = type_.name
    if APIS[layout.invocation.target].has_descriptor_types:
        view = binding.descriptor  # All buffers of one descriptor type are alike to the host.
        words += f" ({binding.descriptor.label})" if binding.descriptor else ""
    buffer = layout.buffer_of(binding) if binding.role is Role.DECLARED else None
    element = _type_form(buffer.type) if buffer else None
    shape = traits.dimension, traits.array, traits.multisample, type_.texel, type_.compares
    held = element.key if element and element.key != _STRUCT else None
    return Form((view, shape, count, held), words)


def _bytes(buffer: Buffer) -> Iterator[Item]:
    """Offsets count from the enclosing struct, so that its move is not also its members'."""
    top, entry = buffer.id
    if buffer.stride is not None:
        yield _stride(top, buffer.declaration, (top, entry), buffer.stride)
    for member, parents, _, _ in walk(buffer.type):
        owner = ".".join((top, *(parent.name for parent in parents)))
        name, form = f"{owner}.{member.name}", _type_form(member.type, member.declaration.bits)
        yield Item(
            Aspect.OFFSET,
            name,
            member.declaration,
            f"byte {describe.number(member.offset, member.doubt)}",
            (owner, entry),
            (0, member.offset),
            (member.size, form and form.key),
            form,
            is_written=member.explicit,
        )
        if member.type.stride is not None:
            yield _stride(name, member.declaration, (name, entry), member.type.stride)


def _stride(name: str, declaration: Declaration | None, lane: Hashable, stride: int) -> Item:
    return Item(Aspect.STRIDE, name, declaration, f"stride {stride}", lane, (0, stride))


def _location(varying: Varying) -> Item:
    # The host describes only a pipeline's two ends.
    is_an_end = (varying.entry.stage, varying.direction) in _ENDS
    return Item(
        Aspect.LOCATION,
        varying.name,
        varying.declaration,
        f"{varying.direction} {describe.location(varying)}",
        (varying.direction, varying.entry.id, Aspect.LOCATION),
        (0, varying.index or 0),
        varying.count,
        _type_form(varying.type) if is_an_end else None,
        is_written=varying.reason.why is Why.EXPLICIT,
    )


def _type_form(type_: TypeLayout, bits: int | None = None) -> Form | None:
    """A struct's members are items of their own, so all structs are alike here."""
    element, lengths = type_.innermost, tuple(one.length for one in type_.dimensions)
    if element.shape is None or not all(isinstance(length, int | None) for length in lengths):
        return None
    key: Hashable = _STRUCT if isinstance(element.shape, StructShape) else "pointer"
    words = type_.name if bits is None else f"{type_.name} : {bits}"
    match element.shape:
        case ScalarShape() as scalar:
            key = _scalar_key(scalar), 1, bits
        case VectorShape(scalar, length):
            key = _scalar_key(scalar), length, bits
        case MatrixShape(scalar, rows, columns, row_major, stride):
            is_vector = 1 in (rows, columns) and element.size == rows * columns * scalar.size
            key = _scalar_key(scalar), rows, columns, None if is_vector else (row_major, stride)
            words = f"{'row' if row_major else 'column'}-major {words}, stride {stride}"
    return Form((key, lengths) if lengths else key, words)


def _scalar_key(scalar: ScalarShape) -> tuple[str, int]:
    """`half` is another name for `float` where it is stored as one."""
    name = "float" if scalar.name == "half" else scalar.name.removeprefix("min16")
    return "float" if name == "float16_t" else name, scalar.size


_STRUCT = "struct"
_ENDS = ((Stage.VERTEX, Direction.INPUT), (Stage.FRAGMENT, Direction.OUTPUT))
