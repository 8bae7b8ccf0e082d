"""glslang, also under the names glslangValidator and glslc."""

from bindlens.compilers.glslang.allocator import allocate
from bindlens.compilers.glslang.command_line import known_flags, parse, scan
from bindlens.compilers.glslang.macros import request

__all__ = ["allocate", "known_flags", "parse", "request", "scan"]
