"""Where everything went, and why. Checks and editor features read this and derive nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Protocol

from bindlens.findings import Doubt, Span
from bindlens.invocation import Invocation, Stage
from bindlens.program.model import EntryPoint, Program
from bindlens.program.types import Length, Type, Variable


class Kind(StrEnum):
    B = "b"
    T = "t"
    U = "u"
    S = "s"
    BINDING = "binding"
    PUSH_CONSTANT = "push_constant"
    CONSTANT_ID = "constant_id"
    INPUT_ATTACHMENT = "input_attachment"
    SHADER_RECORD = "shader_record"
    BUFFER = "buffer"
    TEXTURE = "texture"
    SAMPLER = "sampler"


class Role(StrEnum):
    """What a slot is for. All but the first are slots that the source never names."""

    DECLARED = "declared"
    GLOBALS = "globals"  # `$Globals`
    PARAMS = "params"  # `$Params`
    COUNTER = "counter"
    HEAP = "heap"


class Why(Enum):
    EXPLICIT = auto()  # written for this target
    TRANSLATED = auto()  # a `register` read as something else, such as a Vulkan binding
    FLAG = auto()  # placed by a command-line flag
    FIRST_FREE = auto()
    NEW_SPACE = auto()  # a block or unbounded array took the first free space
    INHERITED = auto()  # follows from the written binding of the struct or block around it
    UNBOUND = auto()  # gets no slot


class Reason(NamedTuple):
    why: Why
    annotation: Span | None = None  # the `register`, attribute or qualifier that was obeyed
    after: str | None = None  # whoever holds the slot just below an automatic one
    flag: str | None = None  # the flag that placed or shifted it, as written
    shift: int = 0

    @property
    def automatic(self) -> bool:
        """Whether other declarations can move it."""
        return self.why is Why.FIRST_FREE or self.why is Why.NEW_SPACE


@dataclass(slots=True, eq=False)
class Binding:
    """A run of slots of one kind, held by one resource."""

    name: str  # its path: `material.albedo`
    kind: Kind
    space: int
    index: int | None  # None: it gets no slot, or not even a lower bound is known
    count: int | None  # None: unbounded
    type: Type | None  # of the resource, with its own array dimensions; None for a heap
    variable: Variable | None  # the field or global that declares it
    root: Variable | None  # the global or entry-point parameter that holds it
    reason: Reason
    # If set, `index` and `space` are the best guess: a lower bound, for an automatic slot.
    doubt: Doubt | None = None
    role: Role = Role.DECLARED
    entry: str | None = None  # the entry point whose parameter it is
    descriptors: Length = 1  # array elements, with those of enclosing arrays
    # The compiler drops it as unused, so it holds nothing: `index` is the slot written on it,
    # or the one that it would take.
    dropped: bool = False


@dataclass(frozen=True, slots=True)
class Member:
    variable: Variable
    offset: int  # from the start of the enclosing struct or buffer
    size: int
    stride: int | None = None  # of an array
    members: tuple["Member", ...] = ()  # of a struct, or of one element of an array of them
    doubt: Doubt | None = None  # of the offset or the size
    explicit: bool = False


@dataclass(slots=True, eq=False)  # like Binding, not frozen: that is three times slower to make
class Buffer:
    """The bytes of a constant, storage or push-constant buffer, or of one structured element."""

    name: str  # the same as its binding's
    variable: Variable | None
    type: Type | None  # what it holds; None for `$Globals` and `$Params`
    packing: str  # for people: "std140", "Direct3D rows"
    size: int  # to the end of the last member
    members: tuple[Member, ...]
    stride: int | None = None  # of a structured buffer
    doubt: Doubt | None = None
    entry: str | None = None


class Direction(StrEnum):
    INPUT = "input"
    OUTPUT = "output"


@dataclass(slots=True, eq=False)
class Varying:
    name: str  # its path: `input.uv`, `$Result.color`
    semantic: str | None  # with its index: TEXCOORD0
    direction: Direction
    index: int | None  # None: a system value, or a target that links by semantic
    count: int
    type: Type  # without the per-vertex dimension of a patch, stream or mesh
    variable: Variable
    entry: str
    stage: Stage | None
    reason: Reason
    component: int = 0
    doubt: Doubt | None = None


class Use(Enum):
    NO = auto()
    MAYBE = auto()  # only the optimiser can tell
    YES = auto()


class Usage(Protocol):
    """Which entry points read which globals. It costs time, so ask only when it matters."""

    def of(self, binding: Binding, entry: EntryPoint | None = None) -> Use:
        """By this entry point, or any of the program's. MAYBE if there is none."""

    def mentions(self, binding: Binding, entry: EntryPoint | None = None) -> Use:
        """Like `of`, but code that the optimiser would remove counts too."""


class Fact:
    """Something that an allocator noticed. See `facts.py`."""

    __slots__ = ()


@dataclass(slots=True, eq=False)
class Layout:
    invocation: Invocation
    program: Program
    usage: Usage
    # How this compiler and target would pack a struct: in a constant buffer, then in a
    # structured buffer.
    pack: Callable[[Type], Sequence[Buffer]]
    bindings: list[Binding] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=list)
    varyings: list[Varying] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    # Every cause of doubt, once: also those that hide a whole declaration.
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def certain(self) -> bool:
        return not self.doubts


@dataclass(frozen=True, slots=True)
class Pipeline:
    """Layouts of one target whose stages run together."""

    name: str
    layouts: tuple[Layout, ...]
    guessed: bool = False  # paired by bindlens, not by the user
