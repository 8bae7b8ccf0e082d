"""What a global is to glslang, read from its qualifiers. Cached for as long as it is unedited."""

from enum import Enum, auto
from typing import NamedTuple

from bindlens.caches import cached_on_owner
from bindlens.compilers.glslang.options import Sort
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.layout.model import UNBOUND, Reason, Why
from bindlens.program.resources import ResourceClass, Special, Traits
from bindlens.program.types import (
    Array,
    Block,
    BlockKind,
    Length,
    Resource,
    Struct,
    Type,
    Unknown,
    Variable,
    element_count,
    innermost,
)


class Category(Enum):
    DESCRIPTOR = auto()
    PUSH_CONSTANT = auto()
    SHADER_RECORD = auto()
    UNBOUND_BLOCK = auto()  # reached through an address or a descriptor heap
    LOOSE_UNIFORM = auto()
    CONSTANT = auto()
    DEFAULTS = auto()  # `layout(std430) buffer;`
    COUNTER_DEFAULT = auto()  # `layout(binding = 0, offset = 8) uniform atomic_uint;`
    VARYING = auto()
    UNLINKED = auto()
    UNKNOWN = auto()  # a uniform whose type could not be read
    OTHER = auto()


class Global(NamedTuple):
    variable: Variable
    category: Category
    block: Block | None = None
    sort: Sort | None = None
    set: int | Doubt | None = None
    binding: int | Doubt | None = None
    reason: Reason = UNBOUND
    descriptors: Length = 1
    attachment: bool = False  # it has an `input_attachment_index`


# Storage qualifiers whose locations link no stages. Each group has locations of its own.
UNLINKED = {
    stem + vendor: group
    for group, stems in enumerate(
        (
            ("rayPayload", "rayPayloadIn"),
            ("callableData", "callableDataIn"),
            ("hitObjectAttribute",),
        )
    )
    for stem in stems
    for vendor in ("EXT", "NV")
}
_VARYING = frozenset({"in", "out", "attribute", "varying"})
_SPECIAL_SORTS = {
    Special.ACCELERATION_STRUCTURE: Sort.ACCELERATION_STRUCTURE,
    Special.ATOMIC_COUNTER: Sort.ATOMIC_COUNTER,
    Special.TENSOR: Sort.TENSOR,
}
_CLASS_SORTS = {
    ResourceClass.SAMPLER: Sort.SAMPLER,
    ResourceClass.SRV: Sort.TEXTURE,
    ResourceClass.UAV: Sort.IMAGE,
}
_BLOCK_CATEGORIES = {
    "push_constant": Category.PUSH_CONSTANT,
    "shaderrecordext": Category.SHADER_RECORD,
    "shaderrecordnv": Category.SHADER_RECORD,
    "descriptor_heap": Category.UNBOUND_BLOCK,
}


def number(variable: Variable, name: str) -> int | Doubt | None:
    """The value of one of its `layout(...)` qualifiers."""
    qualifier = variable.annotations.qualifier(name)
    if qualifier is None:
        return None
    value = qualifier.number()
    if isinstance(value, int) and not 0 <= value < 2**32:
        return Doubt(
            DoubtKind.NOT_EVALUATED, f"{name} = {value}", qualifier.span, "is out of range"
        )
    return value


def counted(length: Length) -> Length:
    """glslang counts one element where a specialisation constant is only part of the length."""
    return 1 if isinstance(length, Doubt) and length.kind is DoubtKind.SPECIALIZED else length


def written_elements(type_: Type) -> Length:
    """In all its dimensions, as glslang counts them. None if one has no length."""
    if not isinstance(type_, Array):
        return 1
    outer, inner = counted(type_.length), written_elements(type_.element)
    if not isinstance(outer, int):
        return outer
    return outer * inner if isinstance(inner, int) else inner


def implicit_length(variable: Variable) -> Doubt:
    return Doubt(DoubtKind.IMPLICIT_LENGTH, variable.name, variable.span)


@cached_on_owner
def read(variable: Variable) -> Global:
    category = _category(variable)
    inner = innermost(variable.type)
    block = inner if isinstance(inner, Block) else None
    if category is not Category.DESCRIPTOR:
        return Global(variable, category, block)
    written = variable.annotations.qualifier("binding")
    return Global(
        variable,
        category,
        block,
        sort_of(inner),
        number(variable, "set"),
        number(variable, "binding"),
        Reason(Why.EXPLICIT, written.span) if written else UNBOUND,
        element_count(variable.type),
        variable.annotations.qualifier("input_attachment_index") is not None,
    )


def _category(variable: Variable) -> Category:
    modifiers, inner = variable.modifiers, innermost(variable.type)
    if not variable.name:
        return Category.DEFAULTS
    if variable.name == "atomic_uint":
        return Category.COUNTER_DEFAULT
    if variable.annotations.qualifier("constant_id"):
        return Category.CONSTANT
    if variable.name.startswith("gl_") or getattr(inner, "name", "").startswith("gl_"):
        return Category.OTHER  # a built-in, declared again
    if not modifiers.isdisjoint(_VARYING):
        return Category.VARYING
    if not modifiers.isdisjoint(UNLINKED):
        return Category.UNLINKED
    if modifiers.isdisjoint(("uniform", "buffer")) or "subroutine" in modifiers:
        return Category.OTHER
    if special := variable.annotations.qualifier(*_BLOCK_CATEGORIES):
        return _BLOCK_CATEGORIES[special.name] if isinstance(inner, Block) else Category.OTHER
    if variable.transparent and variable.annotations.qualifier("buffer_reference"):
        return Category.UNBOUND_BLOCK
    if isinstance(inner, Unknown):
        return (
            Category.DESCRIPTOR if variable.annotations.qualifier("binding") else Category.UNKNOWN
        )
    # glslang takes a struct outside a block for a block.
    bound = isinstance(inner, Block | Resource | Struct)
    return Category.DESCRIPTOR if bound else Category.LOOSE_UNIFORM


def sort_of(inner: Type) -> Sort | None:
    match inner:
        case Block(BlockKind.STORAGE):
            return Sort.STORAGE_BLOCK
        case Block() | Struct():
            return Sort.UNIFORM_BLOCK
        case Resource(_, traits):
            return _resource_sort(traits)
    return None


def _resource_sort(traits: Traits) -> Sort:
    if traits.special in _SPECIAL_SORTS:
        return _SPECIAL_SORTS[traits.special]
    return Sort.COMBINED if traits.combined else _CLASS_SORTS[traits.resource_class]
