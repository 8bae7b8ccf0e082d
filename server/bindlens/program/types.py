"""Types and declared variables. They hold no offsets and no slots, and never form a cycle."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import Any, Literal, NamedTuple, TypeAlias

from bindlens import limits
from bindlens.findings import Doubt, Span
from bindlens.program.annotations import Annotations, Argument
from bindlens.program.resources import Traits

# None is unbounded.
Length: TypeAlias = int | Doubt | None


class Scalar(NamedTuple):
    name: str  # its HLSL spelling: float, half, float16_t, uint, int64_t, min16float, bool
    size: int  # natural bytes; a compiler may store `half` or `min16float` more widely


@dataclass(frozen=True, slots=True)
class Vector:
    element: Scalar
    length: int


class Order(StrEnum):
    ROW_MAJOR = "row_major"
    COLUMN_MAJOR = "column_major"


@dataclass(frozen=True, slots=True)
class Matrix:
    """HLSL's `float3x4` and glslang's `mat4x3` both have 3 rows and 4 columns."""

    element: Scalar
    rows: int
    columns: int
    order: Order | None = None  # from a keyword, a type argument or `#pragma pack_matrix`


@dataclass(frozen=True, slots=True)
class Array:
    element: "Type"
    length: Length
    specialized: bool = False  # the length is the default of a specialisation constant
    of_bindings: bool = False  # WGSL's `binding_array`


class FlattenedSize(NamedTuple):
    """How large a type is with its nested structs written out."""

    members: int  # in which an array counts as one element
    depth: int
    resources: int  # in which every element counts

    @classmethod
    def of_parts(cls, parts: "Iterable[Type | int]") -> "FlattenedSize":
        sizes = [flattened_size(part) for part in parts]
        depth = max((size.depth for size in sizes), default=0)
        resources = sum(size.resources for size in sizes)
        return cls(sum(size.members + 1 for size in sizes), depth + 1, resources)


@dataclass(frozen=True, slots=True, eq=False)
class Struct:
    name: str
    span: Span
    fields: tuple["Variable", ...]  # without static members
    bases: tuple["Struct", ...]  # their fields come first
    annotations: Annotations
    flattened: FlattenedSize
    derived: dict[object, Any] = field(
        default_factory=dict, init=False, repr=False
    )  # see caches.py


@dataclass(frozen=True, slots=True)
class Resource:
    """A texture, buffer, sampler or acceleration structure."""

    name: str  # as written, without arguments
    traits: Traits
    element: "Type | None" = None
    packing: str | None = None  # a layout argument, such as `Std430DataLayout`


class BlockKind(Enum):
    CONSTANT = auto()  # cbuffer, ConstantBuffer, a GLSL uniform block
    TEXTURE = auto()  # tbuffer, TextureBuffer
    STORAGE = auto()  # a GLSL buffer block
    PARAMETER = auto()  # ParameterBlock


@dataclass(frozen=True, slots=True)
class Block:
    """A buffer whose members are laid out one by one, and may be resources themselves."""

    kind: BlockKind
    traits: Traits
    element: "Type"
    packing: str | None = None
    address_space: str = ""  # in WGSL, with the access mode if it has a choice


@dataclass(frozen=True, slots=True)
class Pointer:
    """`T*`, `Ptr<T>` or a GLSL buffer reference."""

    target: str
    # Resolves the target only when asked, since that may hold the pointer. In GLSL this is None:
    # the target is a block, which the program has among its globals.
    pointee: "Callable[[], Type] | None" = field(default=None, repr=False)
    packing: str | None = None  # a layout argument, such as `Std430DataLayout`


@dataclass(frozen=True, slots=True)
class Interface:
    name: str
    annotations: Annotations


@dataclass(frozen=True, slots=True)
class Open:
    """A `type_param` or an entry point's generic parameter that nothing has specialised."""

    name: str


@dataclass(frozen=True, slots=True)
class Intrinsic:
    """A type that the compiler builds in, and alone can lay out: `InputPatch<T, 3>`."""

    name: str
    arguments: tuple["Type | int", ...] = ()


@dataclass(frozen=True, slots=True)
class Unknown:
    doubt: Doubt


Type: TypeAlias = (
    Scalar
    | Vector
    | Matrix
    | Array
    | Struct
    | Resource
    | Block
    | Pointer
    | Interface
    | Open
    | Intrinsic
    | Unknown
)
VOID = Intrinsic("void")


@dataclass(slots=True, eq=False)
class Variable:
    """A global, a field, a parameter or a function's result, with all that was written on it.

    A `cbuffer` or GLSL block is one variable, whose type is a `Block` of a `Struct`; for a GLSL
    `in` or `out` block it is the `Struct` itself. It is not frozen, since that is slower to make.
    """

    name: str
    type: Type
    span: Span  # of the name
    declaration: Span  # from its first attribute or modifier to its last annotation
    declarator_end: Span  # empty: where a `: register(...)` would go
    modifiers: frozenset[str]  # uniform, static, const, in, out, flat, readonly, ...
    annotations: Annotations
    namespace: tuple[str, ...] = ()
    initializer: Span | None = None
    bits: int | Doubt | None = None  # a bit-field's width
    transparent: bool = False  # its members are named without it: a cbuffer, a nameless block
    shares_declaration: bool = False  # `Texture2D a, b;`: an attribute applies to both
    items: tuple[Argument, ...] = ()  # of `= { ... }`, kept only for a type that is `Intrinsic`
    derived: dict[object, Any] = field(
        default_factory=dict, init=False, repr=False
    )  # see caches.py


def innermost(type_: Type) -> Type:
    """The type without its array dimensions."""
    while isinstance(type_, Array):
        type_ = type_.element
    return type_


def element_count(type_: Type) -> Length:
    """The product of all array dimensions; 1 for anything else."""
    count: int | None = 1
    while isinstance(type_, Array):
        if isinstance(type_.length, Doubt):
            return type_.length
        count = None if count is None or type_.length is None else count * type_.length
        type_ = type_.element
    return count


def all_fields(struct: Struct) -> tuple[Variable, ...]:
    """Inherited fields, then the struct's own."""
    return (*(one for base in struct.bases for one in all_fields(base)), *struct.fields)


def struct_of(type_: Type | None) -> Struct | None:
    """The struct that a type is, or holds as an array, block or structured buffer."""
    while isinstance(type_ := type_ and innermost(type_), Block | Resource):
        type_ = type_.element
    return type_ if isinstance(type_, Struct) else None


def pointed_to(type_: Type) -> Type | None:
    """What a pointer, or an array of them, leads to in the end. None for any other type."""
    target = None
    for _ in range(limits.NESTING):  # An alias can point to itself.
        pointer = innermost(target or type_)
        if not (isinstance(pointer, Pointer) and pointer.pointee):
            return target
        target = pointer.pointee()
    return None


def fields_within(variables: Iterable[Variable]) -> Iterator[Variable]:
    """The fields of every struct that these hold at any depth, once each."""
    waiting, seen = list(variables), set()
    while waiting:
        struct = struct_of(waiting.pop().type)
        if struct and struct not in seen:
            seen.add(struct)
            fields = all_fields(struct)
            waiting += fields
            yield from fields


def flattened_size(type_: Type | int | None) -> FlattenedSize:
    if isinstance(type_, Struct):
        return type_.flattened
    if isinstance(type_, Array | Block | Resource):
        members, depth, resources = flattened_size(type_.element)
        if isinstance(type_, Array):
            resources *= max(type_.length, 1) if isinstance(type_.length, int) else 1
        else:
            resources += 1
        return FlattenedSize(members, depth, resources)
    if isinstance(type_, Intrinsic) and type_.arguments:
        return FlattenedSize.of_parts(type_.arguments)
    return FlattenedSize(0, 0, 0)


def spell(type_: Type | int, style: Literal["hlsl", "glsl", "wgsl"] = "hlsl") -> str:
    """The type as a user would write it."""
    if style == "wgsl" and (spelt := _in_wgsl(type_)):
        return spelt
    match type_:
        case int():
            return str(type_)
        case Vector(element, length):
            if style == "glsl":
                return f"{_GLSL_PREFIXES.get(element.name, '')}vec{length}"
            return f"{element.name}{length}"
        case Matrix(element, rows, columns):
            if style == "glsl":
                shape = columns if rows == columns else f"{columns}x{rows}"
                return f"{_GLSL_PREFIXES.get(element.name, '')}mat{shape}"
            return f"{element.name}{rows}x{columns}"
        case Array():
            lengths = ""
            while isinstance(type_, Array):
                lengths += f"[{'?' if isinstance(type_.length, Doubt) else type_.length or ''}]"
                type_ = type_.element
            return spell(type_, style) + lengths
        case Resource(name, _, element) if element and style == "hlsl":
            return f"{name}<{spell(element)}>"
        case Block(kind, _, element):
            if style == "glsl":
                return f"{'buffer' if kind is BlockKind.STORAGE else 'uniform'} {spell(element)}"
            return f"{_BLOCK_NAMES[kind]}<{spell(element)}>"
        case Pointer(target):
            return target if style == "glsl" else f"{target}*"
        case Intrinsic(name, arguments) if arguments:
            return f"{name}<{', '.join(spell(argument, style) for argument in arguments)}>"
        case Unknown():
            return "?"
        case _:
            return type_.name


def _in_wgsl(type_: Type | int) -> str | None:
    """None for what every language spells alike."""
    match type_:
        case Scalar(name):
            return WGSL_SCALARS.get(name)
        case Vector(element, length):
            return _with_component(f"vec{length}", element)
        case Matrix(element, rows, columns):
            return _with_component(f"mat{columns}x{rows}", element)
        case Array(Block(element=element) as block):
            return spell(replace(block, element=replace(type_, element=element)), "wgsl")
        case Array(element, length):
            count = "" if length is None else f", {'?' if isinstance(length, Doubt) else length}"
            return f"{'binding_' * type_.of_bindings}array<{spell(element, 'wgsl')}{count}>"
        case Resource(name, _, element) if element:
            return f"{name}<{spell(element, 'wgsl')}>"
        case Block(element=element):
            return f"var<{type_.address_space}> {spell(element, 'wgsl')}"
    return None


def _with_component(stem: str, element: Scalar) -> str:
    name = WGSL_SCALARS.get(element.name, element.name)
    suffix = {"f32": "f", "f16": "h", "i32": "i", "u32": "u"}.get(name)
    return stem + (suffix or f"<{name}>")


WGSL_SCALARS = {
    "bool": "bool",
    "float16_t": "f16",
    "float": "f32",
    "double": "f64",
    "int": "i32",
    "uint": "u32",
    "int64_t": "i64",
    "uint64_t": "u64",
}
_BLOCK_NAMES = {
    BlockKind.CONSTANT: "ConstantBuffer",
    BlockKind.TEXTURE: "TextureBuffer",
    BlockKind.STORAGE: "GLSLShaderStorageBuffer",
    BlockKind.PARAMETER: "ParameterBlock",
}
_GLSL_PREFIXES = {"int": "i", "uint": "u", "bool": "b", "double": "d", "float16_t": "f16"} | {
    f"{sign}int{bits}_t": f"{sign or 'i'}{bits}" for sign in ("", "u") for bits in (8, 16, 64)
}
