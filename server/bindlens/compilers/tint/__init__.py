"""Tint, the WGSL compiler of Dawn and Chrome."""

from bindlens.compilers.tint.allocator import allocate
from bindlens.compilers.tint.command_line import known_flags, parse, request, scan

__all__ = ["allocate", "known_flags", "parse", "request", "scan"]
