"""The root signature language, as written in `[RootSignature("...")]` or in a subobject."""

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


class Scope(Enum):
    """What a root signature is declared to be."""

    GLOBAL = auto()
    LOCAL = auto()  # its arguments come from a ray-tracing shader record
    EITHER = auto()  # it is compiled on its own, and its flags decide


class FaultKind(Enum):
    """Each thing that dxc refuses in a root signature, with the words for it."""

    # After one of these two, nothing more is read.
    UNEXPECTED = "expected {name}"
    WHITE_SPACE = "only spaces may separate its words, not tabs, line breaks or escapes"
    REPEATED = "`{name}` may be given only once"
    FLAGS_IN_VERSION_1_0 = "`flags` needs root signature version 1.1"
    LOCAL_FLAG = "`LOCAL_ROOT_SIGNATURE` belongs only in a `LocalRootSignature`"
    ON_RAY_SHADER = "a ray-tracing shader takes its root signatures from subobjects"
    EMPTY_SUBOBJECT = "a subobject's root signature cannot be an empty string"
    MIXED_TABLE = "a table cannot hold both samplers and other descriptors"
    EMPTY_TABLE = "a table needs at least one range"
    EMPTY_RANGE = "`numDescriptors` cannot be 0"
    AFTER_UNBOUNDED = "a range that follows an unbounded one needs an `offset`"
    PAST_THE_END = "this range runs past the last {name}"
    RESERVED_SPACE = "the spaces from 4294967280 up are reserved for the system"
    DATA_FLAG_ON_SAMPLER = "samplers point to no data, so they take no `DATA_*` flag"
    SEVERAL_DATA_FLAGS = "only one `DATA_*` flag may be given"
    STATIC_AND_VOLATILE = "`DATA_STATIC` cannot be combined with `DESCRIPTORS_VOLATILE`"
    BIAS_OUT_OF_RANGE = "`mipLODBias` must be from -16 to 15.99"
    ANISOTROPY_OUT_OF_RANGE = "`maxAnisotropy` must be 16 or less"
    NO_COMPARISON = "a comparison filter needs a `comparisonFunc` other than `COMPARISON_NONE`"


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    span: Span
    name: str = ""  # what the kind's words leave open
    found: str = ""  # the token at which reading stopped

    @property
    def message(self) -> str:
        return self.kind.value.format(name=self.name)


@dataclass(frozen=True, slots=True, eq=False)
class RootSignature:
    parameters: tuple[Parameter, ...]  # with the static samplers, in the order written
    flags: frozenset[str]  # of `RootFlags`, in upper case
    span: Span  # all the string literals
    fault: Fault | None = None  # where reading stopped; `parameters` holds only those before it
    violations: tuple[Fault, ...] = ()  # what could be read, but is not allowed

    @property
    def is_local(self) -> bool:
        return "LOCAL_ROOT_SIGNATURE" in self.flags

    @property
    def dwords(self) -> int:
        return sum(parameter.dwords for parameter in self.parameters)
