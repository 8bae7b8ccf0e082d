"""Bytes as slangc packs them: its base classes, bit-fields, written offsets and built-in types."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from bindlens import limits
from bindlens.compilers.slangc import core_module
from bindlens.compilers.slangc.platforms import Offsets, Platform
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.declaration import Declaration
from bindlens.layout.packing import (
    NOTHING,
    ROW,
    Packer,
    Packing,
    doubted,
    in_order,
    round_up,
    unknown,
    within_row,
)
from bindlens.layout.reflect import declared
from bindlens.layout.types import Member, StructShape, TypeLayout
from bindlens.program.types import (
    VOID,
    Array,
    Block,
    Interface,
    Intrinsic,
    Order,
    Pointer,
    Resource,
    Scalar,
    Struct,
    Type,
    Variable,
    innermost,
    spell,
)

_Units = dict[Declaration, list[Variable]]  # the bit-fields in each integer
_INTERFACE_HEADER = 16
_INTERFACE_VALUE = 16  # without `[anyValueSize]`


class SlangPacker(Packer):
    def __init__(
        self, packing: Packing, platform: Platform, handle: Type | None, *, msvc_bit_fields: bool
    ) -> None:
        super().__init__(packing)
        self._offsets = platform.offsets
        self._pointers = platform.pointers_in_constants or packing is platform.packings.storage
        self._unbounded_is_pointer = platform.unbounded_data_is_pointer
        self._handle = handle
        self._msvc_bit_fields = msvc_bit_fields

    def measure(self, type_: Type, order: Order) -> TypeLayout:
        if isinstance(type_, Pointer) and not self._pointers:
            return NOTHING
        if self._unbounded_is_pointer and isinstance(type_, Array) and type_.length is None:
            return NOTHING if isinstance(innermost(type_), Resource | Block) else TypeLayout(16, 8)
        return super().measure(type_, order)

    def opaque(self, type_: Type, order: Order) -> TypeLayout:
        if isinstance(type_, Interface):
            return self._interface(type_, order)
        if isinstance(type_, Intrinsic) and type_ != VOID:
            if lowered := core_module.lower(type_, self._handle):
                return self.measure(lowered, order)
            return unknown(core_module.unknown_size(type_))
        return NOTHING

    def struct(self, type_: Struct, order: Order) -> TypeLayout:
        """A base class is packed like a first field."""
        units: _Units = {}
        fields = [*map(core_module.part, type_.bases), *self._fold_bit_fields(type_.fields, units)]
        written = {field: at for field in fields if (at := _packoffset(field)) is not None}
        body = self._packed(fields, written, order) if written else self.members(fields, order)
        return self.close(body._replace(shape=StructShape(tuple(_unfold(body.members, units)))))

    def written_offset(self, variable: Variable) -> int | Doubt | None:
        annotations = variable.annotations
        attribute = annotations.attribute("vk::offset") or annotations.qualifier("offset")
        return attribute.number() if attribute and self._offsets is Offsets.BOTH else None

    def offset(self, end: int, variable: Variable, type_: TypeLayout) -> int:
        offset = round_up(end, type_.alignment)
        return within_row(offset, type_.size) if self.packing.relaxed_vectors else offset

    def _interface(self, type_: Interface, order: Order) -> TypeLayout:
        """The size in reflection. Emitted code keeps to it only with `[anyValueSize]`, if then."""
        attribute = type_.annotations.attribute("anyvaluesize")
        value = attribute.number() if attribute else None
        size = _INTERFACE_HEADER + (value if isinstance(value, int) else _INTERFACE_VALUE)
        if isinstance(value, int) and value <= limits.FLATTENED_MEMBERS:
            emitted = self.measure(core_module.existential(value), order)
            if emitted.size == size and (emitted.alignment == 4 or self.packing.relaxed_vectors):
                return emitted
        return TypeLayout(size, 4, doubt=core_module.unknown_size(type_), unknown_alignment=True)

    def _packed(
        self, fields: list[Variable], written: dict[Variable, int], order: Order
    ) -> TypeLayout:
        """Members of which some have a `packoffset`."""
        body = self.members(fields, order)
        offsets = {declared(field): offset for field, offset in written.items()}
        if self._offsets is Offsets.NONE:
            return _disputed(body, offsets)
        members = [
            replace(member, offset=offsets[member.declaration], explicit=True)
            if member.declaration in offsets
            else member
            for member in body.members
        ]
        if self._offsets is Offsets.PACKOFFSET:
            top = TypeLayout(max((member.end for member in members if member.explicit), default=0))
            rest = (field for field in fields if field not in written)
            members += self.members(rest, order, after=top).members
        body = in_order(body, members, fields)
        return body._replace(size=max((member.end for member in body.members), default=0))

    def _fold_bit_fields(self, fields: Iterable[Variable], units: _Units) -> Iterator[Variable]:
        """Replace each run of bit-fields by the integer that reflection has, noted in `units`."""
        for run, size in self._bit_field_runs(fields):
            if size:
                name, type_ = f"$bit_field_backing_{len(units)}", Scalar(f"uint{8 * size}_t", size)
                unit = replace(run[0], name=name, type=type_, bits=None)
                units[declared(unit)] = run
                yield unit
            else:
                yield from run

    def _bit_field_runs(self, fields: Iterable[Variable]) -> list[tuple[list[Variable], int]]:
        """Fields that share an integer, with its size; any other field alone, with 0."""
        runs: list[tuple[list[Variable], int]] = []
        used = 0
        for field in fields:
            if not (isinstance(field.bits, int) and isinstance(field.type, Scalar)):
                runs.append(([field], 0))
                continue
            run, size = runs[-1] if runs else ([], 0)
            widest = max(size, field.type.size)
            fits = size and field.bits and used + field.bits <= 8 * widest
            if fits and not (self._msvc_bit_fields and size != field.type.size):
                runs[-1], used = ([*run, field], widest), used + field.bits
            else:
                runs.append(([field], field.type.size))
                used = field.bits
        return runs


def _unfold(members: Iterable[Member], units: _Units) -> Iterator[Member]:
    """Put bit-fields into their integers, and replace nameless parts by what they hold."""
    for member in members:
        if fields := units.get(member.declaration):
            parts = (
                Member(declared(f), 0, member.type._replace(name=spell(f.type))) for f in fields
            )
            yield replace(member, type=member.type._replace(shape=StructShape(tuple(parts))))
        elif member.name:
            yield member
        else:
            for inner in member.type.members:
                offset, doubt = member.offset + inner.offset, inner.doubt or member.doubt
                yield replace(inner, offset=offset, doubt=doubt)


def _disputed(body: TypeLayout, written: dict[Declaration, int]) -> TypeLayout:
    """The emitted code ignores `packoffset` here, but a host that reflects will believe it."""
    if all(written.get(member.declaration) == member.offset for member in body.members):
        return body
    first = next(iter(written))
    return doubted(body, Doubt(DoubtKind.DISPUTED, first.name, first.span, "the `packoffset` of"))


def _packoffset(variable: Variable) -> int | None:
    packoffset = variable.annotations.packoffset
    if packoffset is None or not packoffset.words:
        return None
    word = packoffset.words[0]
    component = word.rest.lstrip(". ")[:1]
    return ROW * (word.number or 0) + 4 * max("xyzw".find(component), 0)
