"""glslang, also under the names glslangValidator and glslc."""

from bindlens.compilers.glslang.allocator import allocate
from bindlens.compilers.glslang.command_line import parse, scan
from bindlens.compilers.glslang.macros import request

__all__ = ["allocate", "parse", "request", "scan"]
