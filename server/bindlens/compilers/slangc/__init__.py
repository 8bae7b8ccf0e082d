"""slangc, on Direct3D 11 and 12, Vulkan, Metal and WebGPU.

`footprints` says what a type consumes, `explicit` reads what is written on a parameter, and
`allocator` places the rest. All that differs between targets is in `platforms`.
"""

from bindlens.compilers.slangc.allocator import allocate
from bindlens.compilers.slangc.command_line import known_flags, parse, scan
from bindlens.compilers.slangc.environment import request

__all__ = ["allocate", "known_flags", "parse", "request", "scan"]
