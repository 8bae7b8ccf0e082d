"""What dxc has defined before it reads a file: macros, types, constants and headers."""

from collections.abc import Iterator
from functools import lru_cache

from bindlens.compilers.dxc.command import LIBRARY, Options, options_of
from bindlens.invocation import Invocation, Language
from bindlens.program.model import Request
from bindlens.source.expansion import Settings

_STAGES = {
    "ps": ("PIXEL", 0),
    "vs": ("VERTEX", 1),
    "gs": ("GEOMETRY", 2),
    "hs": ("HULL", 3),
    "ds": ("DOMAIN", 4),
    "cs": ("COMPUTE", 5),
    LIBRARY: ("LIBRARY", 6),
    "ms": ("MESH", 13),
    "as": ("AMPLIFICATION", 14),
}
_SPIRV_MINOR_VERSIONS = {
    "vulkan1.1": 3,
    "vulkan1.1spirv1.4": 4,
    "vulkan1.2": 5,
    "vulkan1.3": 6,
    "vulkan1.4": 6,
    "universal1.5": 5,
}
_VERSION_MACROS = {
    "__hlsl_dx_compiler": 1,
    "__DXC_VERSION_MAJOR": 1,
    "__DXC_VERSION_MINOR": 9,
    "__DXC_VERSION_RELEASE": 2607,
    "__DXC_VERSION_COMMITS": 0,
    "__clang__": 1,
    "__clang_major__": 3,
    "__clang_minor__": 7,
    "__clang_patchlevel__": 0,
    "__llvm__": 1,
}
_HEADER_NAMES = """
    vk/spirv.h vk/opcode_selector.h vk/khr/cooperative_matrix.h dx/linalg.h enable_if
    type_traits vector_utils
"""
_HEADERS = frozenset(_HEADER_NAMES.split())
_EFFECT_TYPES_AND_SUBOBJECTS = """
    string texture Texture PixelShader VertexShader pixelshader vertexshader ComputeShader
    DomainShader GeometryShader HullShader pixelfragment vertexfragment stateblock
    stateblock_state BlendState DepthStencilState DepthStencilView RasterizerState
    RenderTargetView StateObjectConfig GlobalRootSignature LocalRootSignature
    SubobjectToExportsAssociation RaytracingShaderConfig RaytracingPipelineConfig
    RaytracingPipelineConfig1 TriangleHitGroup ProceduralPrimitiveHitGroup vk::ext_result_id
"""
# Declared at global scope, yet neither resources nor data.
NOT_DATA = frozenset(_EFFECT_TYPES_AND_SUBOBJECTS.split())
_STAGE_AND_SPIRV_TYPES = """
    InputPatch OutputPatch PointStream LineStream TriangleStream RayQuery dx::HitObject
    DispatchNodeInputRecord RWDispatchNodeInputRecord GroupNodeInputRecords
    RWGroupNodeInputRecords ThreadNodeInputRecord RWThreadNodeInputRecord EmptyNodeInput
    NodeOutput NodeOutputArray EmptyNodeOutput EmptyNodeOutputArray GroupNodeOutputRecords
    ThreadNodeOutputRecords vk::SpirvType vk::SpirvOpaqueType vk::Literal vk::integral_constant
    vk::ext_type
"""
_INTRINSICS = NOT_DATA | frozenset(_STAGE_AND_SPIRV_TYPES.split())
_RAY_FLAG_NAMES = """
    FORCE_OPAQUE FORCE_NON_OPAQUE ACCEPT_FIRST_HIT_AND_END_SEARCH SKIP_CLOSEST_HIT_SHADER
    CULL_BACK_FACING_TRIANGLES CULL_FRONT_FACING_TRIANGLES CULL_OPAQUE CULL_NON_OPAQUE
    SKIP_TRIANGLES SKIP_PROCEDURAL_PRIMITIVES FORCE_OMM_2_STATE
"""
_CONSTANTS = {
    "RAY_FLAG_NONE": 0,
    **{f"RAY_FLAG_{name}": 1 << bit for bit, name in enumerate(_RAY_FLAG_NAMES.split())},
    "SAMPLER_FEEDBACK_MIN_MIP": 0,
    "SAMPLER_FEEDBACK_MIP_REGION_USED": 1,
}
_PRELUDE = f"""
struct RayDesc {{ float3 Origin; float TMin; float3 Direction; float TMax; }};
struct BuiltInTriangleIntersectionAttributes {{ float2 barycentrics; }};
enum {{ {", ".join(f"{name} = {value}" for name, value in _CONSTANTS.items())} }};
"""


@lru_cache(maxsize=256)
def request(invocation: Invocation) -> Request:
    options = options_of(invocation)
    settings = Settings(
        defines=(*((name, str(value)) for name, value in _macros(options)), *invocation.defines),
        include_paths=invocation.include_paths,
        include_aliases=invocation.include_aliases,
        forced_includes=options.forced_includes,
        builtin_headers=_HEADERS,
        search_includers=True,
        expand_before_paste="-flegacy-macro-expansion" in options.flags,
        boolean_literals=True,
        feature_tests=("__has_feature", "__has_extension", "__has_attribute", "__has_builtin"),
    )
    return Request(
        (invocation.files,),
        settings,
        Language.HLSL,
        invocation.entries,
        prelude=_PRELUDE,
        intrinsics=_INTRINSICS,
        macro=options.root_signature,
    )


def _macros(options: Options) -> Iterator[tuple[str, int]]:
    yield from _VERSION_MACROS.items()
    yield "__HLSL_VERSION", options.version
    yield from ((f"__SHADER_STAGE_{name}", number) for name, number in _STAGES.values())
    yield "__SHADER_TARGET_STAGE", _STAGES.get(options.profile.kind or "", _STAGES[LIBRARY])[1]
    yield "__SHADER_TARGET_MAJOR", options.profile.major
    yield "__SHADER_TARGET_MINOR", options.profile.minor
    if options.sixteen_bit:
        yield "__HLSL_ENABLE_16_BIT", 1
    if options.spirv:
        yield "__spirv__", 1
        yield "__SPIRV_MAJOR_VERSION__", 1
        yield "__SPIRV_MINOR_VERSION__", _SPIRV_MINOR_VERSIONS.get(options.environment, 0)
