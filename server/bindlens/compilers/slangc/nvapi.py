"""NVAPI's hidden buffer: slangc keeps automatic resources off the register that two macros name."""

from bindlens.compilers.options import decimal
from bindlens.compilers.slangc.footprint import NonSlot
from bindlens.compilers.slangc.slots import SlotAllocator
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.invocation import Invocation
from bindlens.layout.model import Kind
from bindlens.program.model import Program
from bindlens.source.written import defines_starting

_PREFIX = "NV_SHADER_EXTN_"


def reserve_nvapi_slot(invocation: Invocation, program: Program, slots: SlotAllocator) -> None:
    """A definition in source may be conditional, so whatever it would move is in doubt."""
    values, doubt = dict(invocation.defines), None
    for text in program.texts.values():
        for define in defines_starting(text, _PREFIX):
            values[define.name] = define.first_word
            doubt = Doubt(DoubtKind.MACRO_IN_FORCE, define.name, define.place)
    index = _number_after("u", values.get(_PREFIX + "SLOT"))
    space = _number_after("space", values.get(_PREFIX + "REGISTER_SPACE", "space0"))
    if index is not None and space is not None:
        slots.reserve(Kind.U, space, index, _PREFIX + "SLOT")
        slots.take_space(space)
        if doubt:
            slots.doubt(NonSlot.SPACES if space else Kind.U, doubt, space or index)


def _number_after(letters: str, word: str | None) -> int | None:
    digits = word.removeprefix(letters) if word and word.startswith(letters) else ""
    return decimal(digits) if digits.isdigit() else None
