"""Unity's compute shaders. It compiles them with fxc, but binds their resources by name."""

from collections.abc import Sequence

from bindlens.compilers.hlsl.assigner import Claim
from bindlens.invocation import Invocation
from bindlens.layout.model import Reason, Why

# What Unity defines for a compute shader on Direct3D 11.
MACROS = (
    ("SHADER_API_D3D11", "1"),
    ("SHADER_API_DESKTOP", "1"),
    ("SHADER_STAGE_COMPUTE", "1"),
    ("UNITY_COMPILER_HLSL", "1"),
)


def is_unity(invocation: Invocation) -> bool:
    return invocation.files[0].lower().endswith(".compute")


def leave_to_unity(claims: Sequence[Claim]) -> list[Claim]:
    """It numbers the slots anew for each platform, so a number would mislead. Returns the rest."""
    for claim in claims:
        for binding in claim.listed if claim.binding.index is None else ():
            binding.reason = Reason(Why.HOST, flag="Unity")
    return [claim for claim in claims if claim.binding.index is not None]
