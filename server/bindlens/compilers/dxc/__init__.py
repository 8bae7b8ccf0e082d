"""dxc: HLSL to DXIL for Direct3D 12, or with `-spirv` to SPIR-V for Vulkan."""

from bindlens.analysis import Analysis
from bindlens.compilers.dxc.command_line import known_flags, options_of, parse, scan
from bindlens.compilers.dxc.dxil import DxilAllocator
from bindlens.compilers.dxc.environment import request
from bindlens.compilers.dxc.spirv import SpirvAllocator
from bindlens.invocation import Invocation
from bindlens.program.model import Program

__all__ = ["allocate", "known_flags", "parse", "request", "scan"]


def allocate(invocation: Invocation, program: Program) -> Analysis:
    allocator = SpirvAllocator if options_of(invocation).spirv else DxilAllocator
    return allocator(invocation, program).run()
