"""The resource attribute table. Slot kinds and descriptor types are functions of these traits."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from itertools import product


class ResourceClass(StrEnum):
    """Each value is the class's register letter."""

    SRV = "t"
    UAV = "u"
    CBV = "b"
    SAMPLER = "s"


class Dimension(StrEnum):
    D1 = "1D"
    D2 = "2D"
    D3 = "3D"
    CUBE = "Cube"


class Counter(Enum):
    NONE = auto()
    OPTIONAL = auto()  # IncrementCounter and DecrementCounter
    ALWAYS = auto()  # Append and Consume


class Special(Enum):
    ACCELERATION_STRUCTURE = auto()
    SUBPASS_INPUT = auto()
    ATOMIC_COUNTER = auto()  # GLSL's atomic_uint
    DYNAMIC = auto()  # Slang's __DynamicResource: its type is chosen where it is read
    TENSOR = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Traits:
    resource_class: ResourceClass
    dimension: Dimension | None = None  # buffers have none
    rov: bool = False
    feedback: bool = False
    multisample: bool = False
    array: bool = False  # Texture2DArray: one slot, unlike `Texture2D x[N]`
    raw: bool = False  # byte-address and structured buffers
    strided: bool = False  # structured buffers
    row_layout: bool = False  # ConstantBuffer and TextureBuffer
    combined: bool = False  # a texture and its sampler in one
    counter: Counter = Counter.NONE
    special: Special | None = None


_SRV, _UAV = ResourceClass.SRV, ResourceClass.UAV
SAMPLER = Traits(ResourceClass.SAMPLER)
CONSTANT_BUFFER = Traits(ResourceClass.CBV, row_layout=True)
TEXTURE_BUFFER = Traits(_SRV, row_layout=True)
STORAGE_BLOCK = Traits(_UAV, raw=True)
_ACCELERATION = Traits(_SRV, special=Special.ACCELERATION_STRUCTURE)
_SUBPASS = Traits(_SRV, Dimension.D2, special=Special.SUBPASS_INPUT)
_APPEND = Traits(_UAV, raw=True, strided=True, counter=Counter.ALWAYS)

_SHAPES = {
    dimension + multisample + array: Traits(
        _SRV, dimension, multisample=bool(multisample), array=bool(array)
    )
    for dimension, multisample, array in product(Dimension, ("", "MS"), ("", "Array"))
} | {"Buffer": Traits(_SRV)}
_READ_ONLY = {
    **{f"Texture{name}": shape for name, shape in _SHAPES.items() if shape.dimension},
    "Buffer": _SHAPES["Buffer"],
    "ByteAddressBuffer": Traits(_SRV, raw=True),
    "StructuredBuffer": Traits(_SRV, raw=True, strided=True),
}


def _writable(traits: Traits, *, rov: bool = False) -> Traits:
    counter = Counter.OPTIONAL if traits.strided else Counter.NONE
    return replace(traits, resource_class=_UAV, rov=rov, counter=counter)


HLSL_RESOURCES: dict[str, Traits] = {
    **_READ_ONLY,
    **{f"RW{name}": _writable(traits) for name, traits in _READ_ONLY.items()},
    **{f"RasterizerOrdered{name}": _writable(t, rov=True) for name, t in _READ_ONLY.items()},
    "AppendStructuredBuffer": _APPEND,
    "ConsumeStructuredBuffer": _APPEND,
    "FeedbackTexture2D": Traits(_UAV, Dimension.D2, feedback=True),
    "FeedbackTexture2DArray": Traits(_UAV, Dimension.D2, feedback=True, array=True),
    "SamplerState": SAMPLER,
    "SamplerComparisonState": SAMPLER,
    "sampler": SAMPLER,
    "RaytracingAccelerationStructure": _ACCELERATION,
    "SubpassInput": _SUBPASS,
    "SubpassInputMS": replace(_SUBPASS, multisample=True),
}

_TEXTURE_SHAPES = {name: shape for name, shape in _SHAPES.items() if shape.dimension}
DXC_RESOURCES: dict[str, Traits] = {
    **HLSL_RESOURCES,
    **{f"sampler{dimension.upper()}": SAMPLER for dimension in Dimension},
    **{
        f"vk::SampledTexture{name.replace('Cube', 'CUBE')}": replace(shape, combined=True)
        for name, shape in _TEXTURE_SHAPES.items()
    },
}
SLANG_RESOURCES: dict[str, Traits] = {
    **HLSL_RESOURCES,
    **{f"WTexture{name}": _writable(shape) for name, shape in _TEXTURE_SHAPES.items()},
    **{f"DepthTexture{name}": shape for name, shape in _TEXTURE_SHAPES.items()},
    **{
        f"{access}Sampler{name}{shadow}": replace(shape, combined=True, resource_class=class_)
        for name, shape in _TEXTURE_SHAPES.items()
        for access, class_ in (("", _SRV), ("RW", _UAV), ("RasterizerOrdered", _UAV))
        for shadow in ("", "Shadow")
    },
    "__DynamicResource": Traits(_SRV, special=Special.DYNAMIC),
}

_GLSL_SHAPES = _SHAPES | {"2DRect": _SHAPES["2D"]}
GLSL_RESOURCES: dict[str, Traits] = {
    **{
        prefix + name: traits
        for prefix in ("", "i", "u", "f16", "i64", "u64")
        for suffix, shape in _GLSL_SHAPES.items()
        for name, traits in (
            (f"texture{suffix}", shape),
            (f"image{suffix}", _writable(shape)),
            (f"sampler{suffix}", replace(shape, combined=True)),
            (f"sampler{suffix}Shadow", replace(shape, combined=True)),
            ("subpassInput", _SUBPASS),
            ("subpassInputMS", HLSL_RESOURCES["SubpassInputMS"]),
        )
    },
    "sampler": SAMPLER,
    "samplerShadow": SAMPLER,
    "samplerExternalOES": replace(_SHAPES["2D"], combined=True),
    "accelerationStructureEXT": _ACCELERATION,
    "accelerationStructureNV": _ACCELERATION,
    "atomic_uint": Traits(_UAV, special=Special.ATOMIC_COUNTER),
    "tensorARM": Traits(_UAV, special=Special.TENSOR),
}
