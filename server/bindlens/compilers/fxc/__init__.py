"""fxc: HLSL to DXBC, for Direct3D 11 up to shader model 5.0 and for Direct3D 12 at 5.1."""

from bindlens.analysis import Analysis
from bindlens.compilers.fxc.allocator import FxcAllocator
from bindlens.compilers.fxc.command_line import known_flags, parse, scan
from bindlens.compilers.fxc.environment import request
from bindlens.invocation import Invocation
from bindlens.program.model import Program

__all__ = ["allocate", "known_flags", "parse", "request", "scan"]


def allocate(invocation: Invocation, program: Program) -> Analysis:
    return FxcAllocator(invocation, program).run()
