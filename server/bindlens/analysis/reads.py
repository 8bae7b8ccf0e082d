"""Whether the code that an entry point may run touches one member of a buffer."""

import re
from collections.abc import Sequence

from bindlens.analysis import Analysis
from bindlens.layout.model import Buffer, Status
from bindlens.layout.types import Member
from bindlens.program.usage import Certainty

_SUBSCRIPTS = r"(?:\s*\[(?:[^][]|\[[^][]*\])*\])*"
_BIT_CASTS = r"as(?:u?int|float|double)|\w+BitsTo\w+|(?:bit_?cast|reinterpret)\s*<[^;()]*>"
_DOT = r"\s*(?:\.|->)\s*"


def reads(analysis: Analysis, buffer: Buffer, path: Sequence[Member]) -> bool:
    """Each name on the way must follow the one before, unless that is copied or passed whole."""
    binding, reach = analysis.layout.binding_of(buffer), analysis.usage.reach()
    if not analysis.usage.has_roots or (binding and analysis.mentions(binding) is Status.UNUSED):
        return False
    if buffer.pointers and not any(analysis.reaches(one, None) for one in buffer.pointers):
        return False
    steps = [one.declaration for one in path if not one.declaration.transparent]
    if any(step.name not in reach.words for step in steps):
        return False
    code, own = "\n".join(reach.code()), buffer.declaration
    holder = own.name if own and not own.transparent else None
    if steps and holder is None and buffer.pointers is None:
        first = steps.pop(0)
        variable, holder = analysis.usage.variable(first), first.name
        if variable and reach.mentions(variable) is Certainty.NO and not _is_bare(holder, code):
            return False
    for step in steps:
        if not _follows(holder, step.name, code, "\n".join(reach.code(of_methods=True))):
            return False
        holder = step.name
    return True


def is_indexed(analysis: Analysis, buffer: Buffer) -> bool:
    """Whether code steps from the target of a pointer to those that lie after it."""
    names = "|".join(re.escape(pointer.name) for pointer in buffer.pointers or ())
    stepping = re.compile(rf"\b(?:{names})\s*[\[+]")
    return any(map(stepping.search, analysis.usage.reach().code()))


def is_reinterpreted(analysis: Analysis, name: str) -> bool:
    """Whether code takes the bits of something of this name for another type."""
    casting = re.compile(rf"\b(?:{_BIT_CASTS})\s*\([^;()]*(?:\([^;()]*)?\b{re.escape(name)}\b")
    return any(map(casting.search, analysis.usage.reach().code()))


def _is_bare(name: str, code: str) -> bool:
    return re.search(rf"(?<![.\w]){re.escape(name)}\b", code) is not None


def _follows(holder: str | None, name: str, code: str, methods: str) -> bool:
    name = re.escape(name)
    if holder is not None:
        uses = re.findall(rf"\b{re.escape(holder)}\b{_SUBSCRIPTS}(?:{_DOT}(\w+)\b(?!\s*\())?", code)
        if all(uses):
            return name in uses
    return bool(re.search(rf"{_DOT}{name}\b", code)) or _is_bare(name, methods)
