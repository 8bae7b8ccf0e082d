"""All that host code relies on in a layout, under keys that another version of it will share."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import astuple, replace
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from bindlens.findings import Span
from bindlens.invocation import Stage
from bindlens.layout import describe
from bindlens.layout.apis import APIS
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.members import walk
from bindlens.layout.model import UNNUMBERED, Binding, Buffer, Direction, Layout, Role, Varying, Why
from bindlens.layout.types import MatrixShape, ScalarShape, StructShape, TypeLayout, VectorShape


class Aspect(StrEnum):
    SLOT = "slot"
    OFFSET = "offset"
    STRIDE = "stride"
    LOCATION = "location"


class Contents(NamedTuple):
    """What the host must put at a slot or an offset."""

    key: Hashable  # equal for two spellings of one type
    words: str


class Item(NamedTuple):
    """One number that host code relies on."""

    aspect: Aspect
    name: str
    declaration: Declaration | None
    words: str
    sequence: Hashable  # its items push each other along, as a struct's members do
    position: tuple[int, int] | None  # its space and index, if they are known
    extent: Hashable = None  # how much it takes
    contents: Contents | None = None  # None if that is not known, or is nothing to the host
    dropped: bool = False  # the compiler leaves it out, so the host cannot rely on it
    is_written: bool = False  # the source gives the number
    annotation: Span | None = None  # that gives it
    on_demand: bool = False  # it exists only while code uses it, as a counter or a heap does
    id: str = ""  # `name`, with the namespace and the entry point that tell it from namesakes
    interpolation: str = ""  # Only varyings that are alike in it share a Direct3D register.

    @property
    def place(self) -> tuple[int, int] | None:
        """The position that it really holds."""
        return None if self.dropped else self.position

    def moves_to(self, other: "Item") -> bool:
        other_kind = self.aspect is Aspect.SLOT and self.sequence != other.sequence
        return other_kind or self.position != other.position

    def changes_to(self, other: "Item") -> tuple[str, str] | None:
        """The words for both types, if the host must now put something else there."""
        if self.dropped or other.dropped or not (self.contents and other.contents):
            return None
        return (
            None
            if self.contents.key == other.contents.key
            else (self.contents.words, other.contents.words)
        )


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
        key in now and not ((item.place and item.moves_to(now[key])) or item.changes_to(now[key]))
        for key, item in items(before).items()
        if not item.dropped and (item.position or item.contents)
    )


def _items(layout: Layout) -> Iterator[tuple[Hashable, Item]]:
    # A stage's only entry point is known by the stage, so that renaming it hides no move.
    stages = Counter(entry.stage for entry in layout.entry_points)

    def owner(entry: EntryPoint | None) -> Hashable:
        return entry and (entry.stage if entry.stage and stages[entry.stage] <= 1 else entry.id)

    for binding in layout.held_bindings:
        yield (binding.id.path, owner(binding.entry), binding.role), _slot(binding, layout)
        if binding.offset is not None:
            yield (binding.id.path, owner(binding.entry)), _counter_offset(binding, binding.offset)
    for buffer in layout.buffers:
        holder = layout.binding_of(buffer)
        dropped = holder is not None and holder.dropped
        for path, item in _bytes(buffer, owner(buffer.entry), layout):
            yield path, item._replace(dropped=dropped)
    for varying in layout.varyings:
        if varying.index is not None or _is_an_end(varying):
            signature = (varying.rate, varying.stream) if varying.element else None
            sequence = varying.direction, owner(varying.entry), signature
            yield (varying.name, sequence), _location(varying, sequence)


def _slot(binding: Binding, layout: Layout) -> Item:
    words = describe.slot(binding, layout.invocation.target)
    index = 0 if binding.kind in UNNUMBERED else binding.index
    return Item(
        Aspect.SLOT,
        binding.name,
        binding.declaration,
        f"unused; it would take {words}" if binding.dropped else words,
        binding.kind,
        None if index is None else (binding.space, index),
        binding.count,
        _resource_contents(binding, layout),
        binding.dropped,
        binding.reason.why in (Why.EXPLICIT, Why.TRANSLATED),
        binding.reason.annotation,
        on_demand=binding.role in (Role.COUNTER, Role.HEAP),
        id=f"{binding.id} (counter)" if binding.role is Role.COUNTER else str(binding.id),
    )


def _counter_offset(binding: Binding, offset: int) -> Item:
    return Item(
        Aspect.OFFSET,
        binding.name,
        binding.declaration,
        f"byte {describe.number(offset, binding.doubt)}",
        (binding.kind, binding.index),
        (0, offset),
        binding.descriptors,
        id=str(binding.id),
    )


def _resource_contents(binding: Binding, layout: Layout) -> Contents | None:
    type_, traits, count = binding.type, binding.traits, binding.descriptors
    if type_ is None or not isinstance(count, int | None):
        return None
    # A struct's members are items of their own, but any other element is part of the resource.
    buffer = layout.buffer_of(binding)
    element = _type_contents(buffer.type) if buffer else None
    element = None if element and element.key == _STRUCT else element
    if binding.kind in UNNUMBERED:
        return element or Contents(_STRUCT, type_.name)
    if traits is None:
        return Contents(type_.name, type_.name) if binding.doubt is None else None
    view: Hashable = astuple(replace(traits, rov=False))
    if APIS[layout.invocation.target].has_descriptor_types:
        view = binding.descriptor  # All buffers of one descriptor type are alike to the host.
    shape = (
        traits.dimension,
        traits.array,
        traits.multisample,
        type_.texel,
        type_.format,
        type_.compares,
    )
    counts = count, binding.count
    notes = (
        describe.descriptor(binding, layout.invocation.target),
        "" if counts == (1, 1) else f"count {max(count or 0, binding.count or 0) or 'unbounded'}",
        type_.format,
        element.words if element and element.words not in type_.name else "",
    )
    words = f"{type_.name} ({', '.join(filter(None, notes))})" if any(notes) else type_.name
    return Contents((view, shape, counts, element and element.key), words)


def _bytes(buffer: Buffer, entry: Hashable, layout: Layout) -> Iterator[tuple[Hashable, Item]]:
    """Offsets count from the enclosing struct, so that its move is not also its members'.

    The members of a base count as those of the derived struct, so the base's name is no matter.
    """
    top = entry, buffer.id.path
    if buffer.stride is not None:
        item = _stride(buffer.name, buffer.declaration, top, buffer.stride)
        yield top, item._replace(id=str(buffer.id))
    for visit in walk(buffer.type):
        member, steps = visit.member, (*visit.parents, visit.member)
        if member.declaration.transparent:
            continue
        names = buffer.names(visit)
        path = (
            *top,
            *(n for n, one in zip(names, steps, strict=True) if not one.declaration.transparent),
        )
        bases = takewhile(lambda one: one.declaration.transparent, reversed(visit.parents))
        offset = member.offset + sum(base.offset for base in bases)
        contents = _type_contents(member.type, member.declaration.bits)
        if contents and (pointee := layout.pointee_of(member.declaration)):
            words = f"{contents.words} ({pointee.packing})"
            contents = Contents((contents.key, pointee.id), words)
        item = Item(
            Aspect.OFFSET,
            ".".join((buffer.name, *(one.name for one in steps))),
            member.declaration,
            f"byte {describe.number(offset, member.doubt)}",
            path[:-1],
            (0, offset),
            (member.size, contents and contents.key),
            contents,
            is_written=member.explicit,
            id=".".join((str(buffer.id), *names)),
        )
        yield path, item
        if member.type.stride:
            stride = _stride(item.name, member.declaration, path, member.type.stride)
            yield path, stride._replace(id=item.id)


def _stride(name: str, declaration: Declaration | None, sequence: Hashable, stride: int) -> Item:
    return Item(Aspect.STRIDE, name, declaration, f"stride {stride}", sequence, (0, stride))


def _is_an_end(varying: Varying) -> bool:
    """The host describes only the two ends of a pipeline, and its loose uniforms."""
    is_uniform = varying.direction is Direction.UNIFORM
    return is_uniform or (varying.entry.stage, varying.direction) in _ENDS


def _location(varying: Varying, sequence: Hashable) -> Item:
    contents = _type_contents(varying.type) if _is_an_end(varying) else None
    element = varying.element
    is_found_by_semantic = varying.semantic and (element or varying.index is None)
    if contents and is_found_by_semantic:
        contents = Contents(
            (contents.key, varying.semantic), f"{contents.words} : {varying.semantic}"
        )
    elif not (contents or element or _is_an_end(varying)):  # The other stage must change with it.
        contents = Contents(varying.rate, f"per {varying.rate}")
    place = None if varying.index is None else 4 * varying.index + varying.component
    return Item(
        Aspect.LOCATION,
        varying.name,
        varying.declaration,
        f"{varying.direction} {describe.location(varying)}",
        (Aspect.LOCATION, sequence),
        None if place is None else (varying.blend_index, place),
        (varying.count, element.width) if element else varying.count,
        contents,
        is_written=varying.reason.why is Why.EXPLICIT,
        id=varying.name,
        interpolation=element.interpolation if element else "",
    )


def _type_contents(type_: TypeLayout, bits: int | None = None) -> Contents | None:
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
    return Contents((key, lengths) if lengths else key, words)


def _scalar_key(scalar: ScalarShape) -> tuple[str, int]:
    """`half` is another name for `float` where it is stored as one."""
    name = "float" if scalar.name == "half" else scalar.name.removeprefix("min16")
    return "float" if name == "float16_t" else name, scalar.size


_STRUCT = "struct"
_ENDS = ((Stage.VERTEX, Direction.INPUT), (Stage.FRAGMENT, Direction.OUTPUT))
