"""Why nothing is written, and what the user can do about it."""

from bindlens.doubts import OF_ORDER, OF_USAGE, DoubtKind
from bindlens.findings import Doubt

_COMMAND = "give the compiler's command line, after `--` or as `commands` in bindlens.toml"
_SWITCH = f"choose `--variant NAME=1`, or `--variant default` for no switch, or {_COMMAND}"
_WRITE_SLOTS = "write the slots in the shader, as the editor's Pin action does"
_REMEDIES = {
    DoubtKind.UNDEFINED: "declare it, or define it with `-D` or under `defines` in bindlens.toml",
    DoubtKind.NOT_EVALUATED: "write a number or a plain constant there",
    DoubtKind.OVERRIDABLE: "use a constant that the host cannot change",
    DoubtKind.SPECIALIZED: "use a constant that the host cannot change",
    DoubtKind.MISSING: "correct the name, or if it is a file's, add its folder with `-I`",
    DoubtKind.UNREAD: "correct that text; `bindlens check` shows where it is",
    DoubtKind.IMPORTS: "generate from the file that the build composes of them",
    DoubtKind.NOT_MODELLED: "leave that out of the command line or the shader",
    DoubtKind.UNKNOWN_FLAG: "correct or remove that option",
    DoubtKind.SWITCH: _SWITCH,
    DoubtKind.MOVED_BY_SWITCH: _SWITCH,
    DoubtKind.DRIVER_PACKING: "declare the block as `std140` or `std430`",
    DoubtKind.IMPLICIT_LENGTH: "write the array's length",
    DoubtKind.LINKED_TYPES: "use a concrete type",
    DoubtKind.UNKNOWN_SIZE: "take that member out of the buffer",
    **dict.fromkeys(OF_USAGE | OF_ORDER, _WRITE_SLOTS),
    **dict.fromkeys((DoubtKind.LINKER_REGISTERS, DoubtKind.REMOVAL_ORDER), _WRITE_SLOTS),
}


class Refusal(Exception):
    """The message is for the user. Whoever knows the shader that it is about enters `path`."""

    def __init__(self, cause: str, path: str | None = None, remedy: str = "") -> None:
        """The remedy is for the command line."""
        super().__init__(f"{cause}; {remedy}" if remedy else cause)
        self.cause, self.path = cause, path


def in_doubt(what: str, doubt: Doubt, path: str | None = None) -> Refusal:
    return Refusal(f"{what} depends on {doubt.cause}", path, _REMEDIES.get(doubt.kind, _COMMAND))


def certain(what: str, doubt: Doubt | None) -> None:
    if doubt:
        raise in_doubt(what, doubt)
