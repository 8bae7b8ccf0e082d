"""What allocators notice on the way. They record it; a rule words it and chooses the severity.

Nothing changes a fact. They are not frozen only because such classes are slower to import.
"""

from dataclasses import dataclass
from enum import Enum, auto

from bindlens.findings import Span
from bindlens.invocation import Stage
from bindlens.layout.declaration import Declaration, EntryPoint
from bindlens.layout.model import Binding, Fact, Varying
from bindlens.layout.types import Member
from bindlens.program.annotations import Register, Word


class Verdict(Enum):
    """What the real compiler does about it."""

    REFUSES = auto()
    WARNS = auto()
    SILENT = auto()
    SUPPRESSED = auto()  # it would warn, but the user has turned that off


@dataclass(slots=True, eq=False, repr=False)
class Overlap(Fact):
    """Also repeated constant ids, and pairs of which the compiler drops one."""

    first: Binding
    second: Binding
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class NoRoom(Fact):
    """An unbounded array leaves no register for an automatic resource."""

    binding: Binding
    unbounded: Binding
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class UnderRenderTarget(Fact):
    """On Direct3D 11, a `u` register is also the slot of a render target."""

    binding: Binding
    target: Declaration
    verdict: Verdict = Verdict.SILENT


@dataclass(slots=True, eq=False, repr=False)
class Conflict(Fact):
    """Two annotations ask for different slots of one kind."""

    declaration: Declaration
    first: Span
    second: Span
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class UnknownClass(Fact):
    declaration: Declaration
    word: Word
    expected: str | None  # the right letter
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class WrongClass(Fact):
    declaration: Declaration
    word: Word
    expected: str
    verdict: Verdict


class Malformation(Enum):
    NO_NUMBER = auto()
    BAD_SPACE = auto()
    TOO_LARGE = auto()
    UNSUPPORTED = auto()  # a profile, a component, a bare space, a space before SM 5.1


@dataclass(slots=True, eq=False, repr=False)
class Malformed(Fact):
    declaration: Declaration
    register: Register
    word: Word | None
    how: Malformation
    verdict: Verdict


class Ignore(Enum):
    """Why a compiler ignores an annotation."""

    ON_FIELD = auto()
    ON_BUFFER_MEMBER = auto()
    ON_PLAIN_DATA = auto()
    ON_ENTRY_PARAMETER = auto()
    ON_ENTRY_PARAMETER_HERE = auto()  # a `vk::binding`, which works for other targets
    PLACEMENT_ON_ENTRY_PARAMETER = auto()  # any other annotation that would place it
    OFFSET_ON_WHOLE = auto()  # `layout(offset)` on anything but a block's member
    ON_COMBINED_SAMPLER = auto()
    ON_PARAMETER_BLOCK = auto()  # a numbered `register`, where only `register(spaceN)` counts
    UNDER_SHIFT = auto()  # a shift flag makes the compiler drop it
    UNDER_FLAG = auto()  # a flag such as -fvk-bind-register replaces it
    SEMANTIC = auto()  # a semantic on a resource: probably a misspelt macro
    LOCATION_MOVED = auto()  # the varying is not at the location asked for


@dataclass(slots=True, eq=False, repr=False)
class Ignored(Fact):
    """An annotation meant for this target that does not get its way."""

    declaration: Declaration
    annotation: Span
    how: Ignore
    verdict: Verdict = Verdict.SILENT


@dataclass(slots=True, eq=False, repr=False)
class IgnoredInitializer(Fact):
    """A uniform's default value is dropped."""

    declaration: Declaration
    in_buffer: bool
    verdict: Verdict = Verdict.SILENT


@dataclass(slots=True, eq=False, repr=False)
class Unshifted(Fact):
    """A `-fvk-*-shift` is given for this resource's class, and does not reach it."""

    binding: Binding
    letter: str
    space: int | None  # the space that has no shift; None if the lack of `register` is why


@dataclass(slots=True, eq=False, repr=False)
class Reused(Fact):
    """An automatic resource takes the register that a dropped one names."""

    binding: Binding
    dropped: Binding


@dataclass(slots=True, eq=False, repr=False)
class WholeSpace(Fact):
    """A parameter that takes a whole space is given a binding other than 0."""

    declaration: Declaration
    annotation: Span
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class WrongDirection(Fact):
    declaration: Declaration
    stage: Stage
    direction: str  # "in" or "out"
    becomes_uniform: bool
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class Repeated(Fact):
    """A second push-constant block or shader record, by the bindings' kind."""

    first: Binding
    second: Binding
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class IndexWithoutLocation(Fact):
    declaration: Declaration
    annotation: Span
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class MixedLocations(Fact):
    explicit: Declaration
    implicit: Declaration
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class LocationOverlap(Fact):
    first: Varying
    second: Varying
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class MemberOverlap(Fact):
    first: Member
    second: Member
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class AfterSpecializedArray(Fact):
    """A member keeps the offset that it was compiled with, whatever the array before it becomes."""

    array: Declaration  # sized by a specialisation constant
    follower: Declaration  # the next member, or an array whose elements each end in `array`
    is_next_element: bool
    counts_one: bool  # the length is computed, so the compiler leaves room for one element


@dataclass(slots=True, eq=False, repr=False)
class IgnoredMatrixOrder(Fact):
    """A structured buffer of bare matrices has the default order, not the one that was written."""

    binding: Binding
    row_major: bool  # as written


@dataclass(slots=True, eq=False, repr=False)
class PastCompilerLimit(Fact):
    """A number is larger than the compiler can hold, so it refuses the shader."""

    declaration: Declaration
    place: Span
    what: str  # as in "set", "binding" or "location"
    number: int
    most: int


@dataclass(slots=True, eq=False, repr=False)
class MissingBinding(Fact):
    declaration: Declaration
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class MissingLocation(Fact):
    declaration: Declaration
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class LinkedByName(Fact):
    """The source goes to a driver, which pairs the stages' varyings and uniforms by their names."""


@dataclass(slots=True, eq=False, repr=False)
class BoundByName(Fact):
    """A runtime finds each resource by its name, so it does not matter that a slot moves."""


@dataclass(slots=True, eq=False, repr=False)
class ReadsHeaps(Fact):
    """Descriptor handles become reads of a heap that is built in, and that no code names."""

    heap: str


@dataclass(slots=True, eq=False, repr=False)
class Validated(Fact):
    """The compiler refuses a shader that breaks a limit of the API."""


@dataclass(slots=True, eq=False, repr=False)
class CompilesRootSignatures(Fact):
    """The compiler reads the program's root signatures, and refuses one that is invalid."""

    minor_version: int = 1
    macro: str | None = None  # that holds one
    standalone: bool = False  # that macro is all that is compiled
    exports: frozenset[str] = frozenset()  # if any are named, other entry points are skipped
    checks_coverage: bool = False  # it also refuses a shader that its signature does not serve


@dataclass(slots=True, eq=False, repr=False)
class SharedSpace(Fact):
    """A block is put in a space that another parameter names, though no slot is shared."""

    first: Declaration
    block: Declaration
    annotation: Span
    space: int
    verdict: Verdict


@dataclass(slots=True, eq=False, repr=False)
class SupposedOverlap(Fact):
    """The compiler reports an overlap of numbers that this target does not use."""

    first: Declaration
    second: Declaration
    annotation: Span  # the second's
    verdict: Verdict


class Constraint(Enum):
    """What a language demands of a member of a buffer. All but the last are WGSL's."""

    ROW_START = auto()  # in a uniform buffer, a struct or an array starts on a multiple of 16
    ROW_AFTER_STRUCT = auto()  # so does the member after a struct
    ROW_STRIDE = auto()  # and so does every element of an array
    ALIGN_ATTRIBUTE = auto()
    SIZE_ATTRIBUTE = auto()
    BOOLEAN = auto()
    ATOMIC = auto()
    RUNTIME_ARRAY = auto()
    OFFSET_QUALIFIER = auto()


@dataclass(slots=True, eq=False, repr=False)
class UnmetConstraint(Fact):
    declaration: Declaration
    constraint: Constraint
    verdict: Verdict
    value: int = 0  # the offset, stride, size or alignment that it has
    needed: int = 0  # the nearest one that would do


@dataclass(slots=True, eq=False, repr=False)
class Workgroup(Fact):
    """The least that a compute shader needs."""

    entry: EntryPoint
    annotation: Span
    size: tuple[int, ...]  # along each axis
    shared_bytes: int  # 0 where they are sure to be within the API's limit
