"""NVAPI's hidden buffer: slangc keeps automatic resources off the register that two macros name."""

import re

from bindlens.caches import cached_on_owner
from bindlens.compilers.slangc.footprint import NonSlot
from bindlens.compilers.slangc.slots import SlotAllocator
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location
from bindlens.invocation import Invocation
from bindlens.layout.model import Kind
from bindlens.program.model import Program
from bindlens.source.text import Text

_PREFIX = "NV_SHADER_EXTN_"
_DEFINE = re.compile(rf"^[ \t]*#[ \t]*define[ \t]+({_PREFIX}\w+)[ \t]+(\w+)", re.MULTILINE)


def reserve_nvapi_slot(invocation: Invocation, program: Program, slots: SlotAllocator) -> None:
    """A definition in source may be conditional, so whatever it would move is in doubt."""
    values, doubt = dict(invocation.defines), None
    for text in program.texts.values():
        for define in _defines(text):
            values[define[1]] = define[2]
            doubt = Doubt(DoubtKind.MACRO_IN_FORCE, define[1], Location(text.path, *define.span(1)))
    written = f"{values.get(_PREFIX + 'SLOT')} {values.get(_PREFIX + 'REGISTER_SPACE', 'space0')}"
    if slot := re.fullmatch(r"u([0-9]{1,9}) space([0-9]{1,9})", written):
        index, space = map(int, slot.groups())
        slots.reserve(Kind.U, space, index, _PREFIX + "SLOT")
        slots.take_space(space)
        if doubt:
            slots.doubt(NonSlot.SPACES if space else Kind.U, doubt, space or index)


@cached_on_owner
def _defines(text: Text) -> list[re.Match[str]]:
    return list(_DEFINE.finditer(text.content)) if _PREFIX in text.content else []
