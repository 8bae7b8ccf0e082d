"""NVAPI's hidden buffer: slangc keeps automatic resources off the register that two macros name."""

import re
from weakref import WeakKeyDictionary

from bindlens.compilers.slangc.board import Board
from bindlens.compilers.slangc.footprint import Other
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location
from bindlens.layout.model import Kind, Layout
from bindlens.source.text import Text

_PREFIX = "NV_SHADER_EXTN_"
_DEFINE = re.compile(rf"^[ \t]*#[ \t]*define[ \t]+({_PREFIX}\w+)[ \t]+(\w+)", re.MULTILINE)
_DEFINES: WeakKeyDictionary[Text, list[re.Match[str]]] = WeakKeyDictionary()


def reserve_nvapi_slot(layout: Layout, board: Board) -> None:
    """A definition in source may be conditional, so whatever it would move is in doubt."""
    values, doubt = dict(layout.invocation.defines), None
    for text in layout.program.texts.values():
        for define in _defines(text):
            values[define[1]] = define[2]
            doubt = Doubt(DoubtKind.MACRO_IN_FORCE, define[1], Location(text.path, *define.span(1)))
    written = f"{values.get(_PREFIX + 'SLOT')} {values.get(_PREFIX + 'REGISTER_SPACE', 'space0')}"
    if slot := re.fullmatch(r"u([0-9]{1,9}) space([0-9]{1,9})", written):
        index, space = map(int, slot.groups())
        board.reserve(Kind.U, space, index, _PREFIX + "SLOT")
        board.take_space(space)
        if doubt:
            board.doubt(Other.SPACES if space else Kind.U, doubt, space or index)


def _defines(text: Text) -> list[re.Match[str]]:
    if (found := _DEFINES.get(text)) is None:
        found = list(_DEFINE.finditer(text.content)) if _PREFIX in text.content else []
        _DEFINES[text] = found
    return found
