"""What dxc has defined before it reads a file: macros, types, constants and headers."""

from bindlens.compilers.dxc import macros
from bindlens.compilers.dxc.command_line import options_of
from bindlens.compilers.hlsl.allocator import EFFECT_TYPES
from bindlens.compilers.stage_parameters import PATCHES, STREAMS
from bindlens.invocation import Invocation, Language
from bindlens.program.model import Request
from bindlens.source.expansion import Settings

_HEADER_NAMES = """
    vk/spirv.h vk/opcode_selector.h vk/khr/cooperative_matrix.h vk/khr/cooperative_matrix.impl
    dx/linalg.h enable_if type_traits vector_utils
"""
_HEADERS = frozenset(_HEADER_NAMES.split())
_SUBOBJECTS = """
    StateObjectConfig GlobalRootSignature LocalRootSignature
    SubobjectToExportsAssociation RaytracingShaderConfig RaytracingPipelineConfig
    RaytracingPipelineConfig1 TriangleHitGroup ProceduralPrimitiveHitGroup vk::ext_result_id
"""
# Declared at global scope, yet neither resources nor data.
NOT_DATA = EFFECT_TYPES | frozenset(_SUBOBJECTS.split())
_OTHER_TYPES = """
    RayQuery dx::HitObject
    DispatchNodeInputRecord RWDispatchNodeInputRecord GroupNodeInputRecords
    RWGroupNodeInputRecords ThreadNodeInputRecord RWThreadNodeInputRecord EmptyNodeInput
    NodeOutput NodeOutputArray EmptyNodeOutput EmptyNodeOutputArray GroupNodeOutputRecords
    ThreadNodeOutputRecords vk::SpirvType vk::SpirvOpaqueType vk::Literal vk::integral_constant
    vk::ext_type
"""
_INTRINSICS = NOT_DATA | PATCHES | STREAMS | frozenset(_OTHER_TYPES.split())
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


def request(invocation: Invocation) -> Request:
    options = options_of(invocation)
    settings = Settings(
        defines=(*macros.predefined(options), *invocation.defines),
        include_paths=invocation.include_paths,
        include_aliases=invocation.include_aliases,
        builtin_headers=_HEADERS,
        search_includers=True,
        expand_before_paste="-flegacy-macro-expansion" in options.flags,
        boolean_literals=True,
        unicode_spaces=True,
        feature_tests=macros.FEATURE_TESTS,
        features=macros.features(options),
    )
    return Request(
        (invocation.files,),
        settings,
        Language.HLSL,
        invocation.entries,
        prelude=_PRELUDE,
        intrinsics=_INTRINSICS,
        int_enums=options.spirv,
        macro=options.root_signature,
    )
