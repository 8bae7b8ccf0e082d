"""The types that Slang's core module declares, as far as layout can tell them apart."""

from bindlens.compilers.stage_parameters import PATCHES, STREAMS
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Span
from bindlens.program.annotations import UNANNOTATED
from bindlens.program.builtins import BOOL, UINT
from bindlens.program.types import (
    FlattenedSize,
    Interface,
    Intrinsic,
    Pointer,
    Scalar,
    Struct,
    Type,
    Unknown,
    Variable,
    Vector,
)

HANDLE = "DescriptorHandle"
MESH_OUTPUTS = {
    "OutputVertices": "vertices",
    "OutputIndices": "indices",
    "OutputPrimitives": "primitives",
}
# These take no slot, and have no bytes that a host could fill.
_OPAQUE = """
    RayQuery HitObject rayQueryEXT hitObjectNV hitObjectEXT CoopVec CoopMat TensorLayout TensorView
    DiffTensorView TorchTensor String string NativeString NativeRef NullDifferential
    DifferentialPtrPair TextureFootprint TextureFootprint2D TextureFootprint3D
    SAMPLER_FEEDBACK_MIN_MIP SAMPLER_FEEDBACK_MIP_REGION_USED
    DispatchNodeInputRecord RWDispatchNodeInputRecord ThreadNodeInputRecord RWThreadNodeInputRecord
    GroupNodeInputRecords RWGroupNodeInputRecords EmptyNodeInput NodeOutput NodeOutputArray
    EmptyNodeOutput EmptyNodeOutputArray
"""
_WRAPPERS = "Optional Conditional Tuple Atomic DifferentialPair"
INTRINSICS = frozenset(
    {HANDLE, *PATCHES, *STREAMS, *MESH_OUTPUTS, *_OPAQUE.split(), *_WRAPPERS.split()}
)

_ALIASES = {
    "uint": "UINT WaveMask RAY_FLAG COMMITTED_STATUS CANDIDATE_TYPE RAYQUERY_FLAG",
    "int": "MemoryOrder MemoryScope DescriptorKind CoopVecMatrixLayout CoopVecComponentType",
}
_INTERFACES = """
    IDefaultInitializable IComparable IRangedValue IArithmetic ILogical IInteger IFloat
    IDifferentiable IDifferentiablePtrType IOpaqueDescriptor ITexelElement IBufferDataLayout
"""
PRELUDE = "\n".join(
    [
        "struct RayDesc { float3 Origin; float TMin; float3 Direction; float TMax; };",
        "struct BuiltInTriangleIntersectionAttributes { float2 barycentrics; };",
        "namespace vk { struct BufferPointer<T, let Alignment : int = 0> { T* _ptr; }; }",
        "enum BindlessDescriptorOptions { None, VkMutable };",
        "enum __DynamicResourceKind { General, Sampler };",
        *(f"interface {name} {{}}" for name in _INTERFACES.split()),
        *(f"typedef {old} {new};" for old, names in _ALIASES.items() for new in names.split()),
    ]
)

HANDLE_BITS = Vector(UINT, 2)
WIDE_HANDLE_BITS = Scalar("uint64_t", 8)
_NOWHERE = Span(None, 0, 0)


def part(type_: Type) -> Variable:
    """A field that the source does not name. It never reaches a layout; what it holds does."""
    return Variable("", type_, _NOWHERE, _NOWHERE, _NOWHERE, frozenset(), UNANNOTATED)


def _tuple(*types: Type | int) -> Struct:
    parts = tuple(part(type_) for type_ in types if not isinstance(type_, int))
    return Struct(
        "Tuple",
        _NOWHERE,
        parts,
        (),
        UNANNOTATED,
        FlattenedSize.of_parts(part.type for part in parts),
    )


def lower(type_: Intrinsic, handle: Type | None = HANDLE_BITS) -> Type | None:
    """The type that this one is laid out as, if any. Without `handle`, one is what it refers to."""
    match type_.name, type_.arguments:
        case "Tuple", types:
            return _tuple(*types)
        case _, (int(), *_):
            return None
        case "DescriptorHandle", (target, *_) if not isinstance(target, int):
            return handle or target
        case "Optional", (Pointer() | Interface() | Intrinsic("Optional") as value,):
            return value  # it has a spare bit pattern for "none"
        case "Optional", (value,):
            return _tuple(value, BOOL)
        case "Conditional", (_, 0):
            return _tuple()
        case "Conditional", (_, Unknown() as unknown):
            return unknown
        case "Conditional" | "Atomic", (value, *_) if not isinstance(value, int):
            return value
    return None


def as_varying(type_: Intrinsic) -> Type | None:
    """Between stages, an `Optional` always has its flag."""
    return _tuple(*type_.arguments, BOOL) if type_.name == "Optional" else lower(type_)


def existential(value_size: int) -> Struct:
    """An interface as emitted code holds it: two identifiers, then room for any value."""
    return _tuple(HANDLE_BITS, HANDLE_BITS, _tuple(*[UINT] * -(-value_size // 4)))


def unknown_size(type_: Intrinsic | Interface) -> Doubt:
    if isinstance(type_, Interface):
        return Doubt(DoubtKind.LINKED_TYPES, type_.name)
    return Doubt(DoubtKind.DISPUTED, type_.name, detail="the size of")
