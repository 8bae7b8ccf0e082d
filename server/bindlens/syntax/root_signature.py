"""The root signature language, as written in `[RootSignature("...")]`."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bindlens.findings import Span


class Visibility(StrEnum):
    """Each value completes `SHADER_VISIBILITY_`."""

    ALL = "ALL"
    VERTEX = "VERTEX"
    HULL = "HULL"
    DOMAIN = "DOMAIN"
    GEOMETRY = "GEOMETRY"
    PIXEL = "PIXEL"
    AMPLIFICATION = "AMPLIFICATION"
    MESH = "MESH"


class Form(Enum):
    CONSTANTS = auto()
    DESCRIPTOR = auto()
    TABLE = auto()
    STATIC_SAMPLER = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Range:
    """Registers that one clause supplies: `SRV(t0, numDescriptors = 4)`, `RootConstants(...)`."""

    letter: str  # b, t, u or s
    space: int
    register: int
    count: int | None  # None: unbounded
    offset: int | None  # within its table; None outside one, or if appended to an unbounded range
    span: Span  # the whole clause, inside the string


@dataclass(frozen=True, slots=True, eq=False)
class Parameter:
    form: Form
    index: int  # among the root parameters, or among the static samplers
    visibility: Visibility
    ranges: tuple[Range, ...]  # one, except in a table
    span: Span
    constants: int = 0  # num32BitConstants
    constants_span: Span | None = None  # of that number

    @property
    def dwords(self) -> int:
        """What it takes of the signature's 64."""
        costs = {Form.CONSTANTS: self.constants, Form.DESCRIPTOR: 2, Form.TABLE: 1}
        return costs.get(self.form, 0)


@dataclass(frozen=True, slots=True)
class Fault:
    """Where the text stops being a root signature."""

    message: str
    span: Span


@dataclass(frozen=True, slots=True, eq=False)
class RootSignature:
    parameters: tuple[Parameter, ...]  # with the static samplers, in the order written
    flags: frozenset[str]  # of `RootFlags`, in upper case
    span: Span  # all the string literals
    fault: Fault | None = None  # if set, `parameters` holds only those before it

    @property
    def dwords(self) -> int:
        return sum(parameter.dwords for parameter in self.parameters)
