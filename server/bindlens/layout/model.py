"""Where everything went, and why, as plain data that can be pickled.

Checks, reports and editor features read this. What needs the source text asks an `Analysis`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

from bindlens.findings import Doubt, Span
from bindlens.invocation import Invocation, Language
from bindlens.layout.declaration import Declaration, EntryPoint, ResourceId, Site
from bindlens.layout.descriptors import Descriptor, ResourceType, descriptor_of
from bindlens.layout.members import Visit, walk
from bindlens.layout.types import Length, Member, StructShape, TypeLayout
from bindlens.program.resources import Traits
from bindlens.source.expansion import Trouble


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
    UNIFORM_BLOCK = "uniform_block"
    STORAGE_BLOCK = "storage_block"
    TEXTURE_UNIT = "texture_unit"
    IMAGE_UNIT = "image_unit"
    ATOMIC_COUNTER = "atomic_counter"


REGISTERS = frozenset({Kind.B, Kind.T, Kind.U, Kind.S})
# OpenGL's kinds. Each counts on its own, and all stages of a program share it.
UNITS = frozenset(
    {
        Kind.UNIFORM_BLOCK,
        Kind.STORAGE_BLOCK,
        Kind.TEXTURE_UNIT,
        Kind.IMAGE_UNIT,
        Kind.ATOMIC_COUNTER,
    }
)
UNNUMBERED = frozenset({Kind.PUSH_CONSTANT, Kind.SHADER_RECORD})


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
    HOST = auto()  # nothing is written, so the host sets it or asks for it by name when it runs


class Reason(NamedTuple):
    why: Why
    annotation: Span | None = None  # the `register`, attribute or qualifier that was obeyed
    after: str | None = None  # whoever holds the slot just below an automatic one
    flag: str | None = None  # the flag that placed or shifted it, as written; or who sets it
    shift: int = 0

    @property
    def automatic(self) -> bool:
        """Whether other declarations can move it."""
        return self.why is Why.FIRST_FREE or self.why is Why.NEW_SPACE


FIRST_FREE = Reason(Why.FIRST_FREE)
UNBOUND = Reason(Why.UNBOUND)


class Status(Enum):
    """Whether an entry point needs a resource. This is the one meaning of "unused"."""

    UNUSED = auto()
    UNDECIDED = auto()  # only the compiler's optimiser can tell, or there is no entry point
    USED = auto()


@dataclass(slots=True, eq=False)  # Not frozen, because allocators fill it in step by step.
class Binding:
    """A run of slots of one kind, held by one resource."""

    name: str  # its path in the compiler's reflection, as in `material.albedo`
    kind: Kind
    space: int
    index: int | None  # None: it gets no slot, or not even a lower bound is known
    count: int | None  # None: unbounded
    type: ResourceType | None  # None for what the source never declares
    declaration: Declaration | None  # the field or global that declares it
    root: Declaration | None  # the global or entry-point parameter that holds it
    reason: Reason
    # If set, `index` and `space` are the best guess: a lower bound, for an automatic slot.
    doubt: Doubt | None = None
    role: Role = Role.DECLARED
    entry: EntryPoint | None = None  # whose parameter it is
    descriptors: Length = 1  # the array elements at each slot, with those of enclosing arrays
    # The allocator found it unused, and let others have its slot. `index` is the slot that is
    # written on it, or the one that it would take. Allocators look only where a slot depends on
    # it, so this is no substitute for its `Status`.
    dropped: bool = False
    # Under dxc and fxc, the fields and indices that lead to it from `root`.
    steps: tuple[str | int, ...] = ()
    offset: int | None = None  # of an atomic counter, in the buffer at its slot
    unknown_space: bool = False  # one is written, but `doubt` tells why `space` is not its value

    @property
    def known_space(self) -> int | None:
        return None if self.unknown_space else self.space

    @property
    def id(self) -> ResourceId:
        """Shared by all the bindings of one resource, such as a buffer and its counter."""
        return ResourceId.of(self.name, self.root, self.entry)

    @property
    def traits(self) -> Traits | None:
        return self.type.traits if self.type else None

    @property
    def descriptor(self) -> Descriptor | None:
        """None if the slot is no descriptor binding, or if its uses choose the type."""
        if self.kind is not Kind.BINDING or self.role is Role.HEAP:
            return None
        if self.role is Role.COUNTER:
            return Descriptor.STORAGE_BUFFER
        if self.role is not Role.DECLARED:
            return Descriptor.UNIFORM_BUFFER
        return descriptor_of(self.traits) if self.traits else None

    @property
    def is_placed(self) -> bool:
        """Whether it certainly holds the slot that it shows."""
        return self.index is not None and self.doubt is None and not self.dropped


@dataclass(slots=True, eq=False)
class Buffer:
    """The bytes of a constant, storage or push-constant buffer, or of one structured element.

    The struct behind a pointer is a buffer too.
    """

    name: str  # like `declaration`, `root` and `entry`, the same as its binding's
    declaration: Declaration | None
    root: Declaration | None
    type: TypeLayout  # of what it holds
    packing: str  # the name of the rules, as in "std140" or "Direct3D rows"
    stride: int | None = None  # of a structured buffer, or of pointer arithmetic
    entry: EntryPoint | None = None
    pointers: tuple[Declaration, ...] | None = None  # that point to it; None if it is no pointee
    least_bound: int = 0  # the fewest bytes that the API lets a host bind, where it checks that

    @classmethod
    def unnamed(cls, type_: TypeLayout, packing: str, stride: int | None = None) -> "Buffer":
        """The bytes of a type, apart from any declaration that holds it."""
        return cls("", None, None, type_, packing, stride)

    @classmethod
    def of_member(cls, member: Member, packing: str) -> "Buffer":
        """A member that is a struct, or one element of an array of them."""
        dimensions = member.type.dimensions
        stride = dimensions[-1].stride if dimensions else None
        return cls(member.name, member.declaration, None, member.type.innermost, packing, stride)

    @property
    def id(self) -> ResourceId:
        return ResourceId.of(self.name, self.root, self.entry)

    @property
    def members(self) -> tuple[Member, ...]:
        return self.type.members

    @property
    def size(self) -> int:
        """To the end of the last member."""
        if isinstance(self.type.shape, StructShape):
            return max((member.end for member in self.type.shape.members), default=0)
        return self.type.size

    @property
    def doubt(self) -> Doubt | None:
        return self.type.doubt

    def names(self, visit: Visit) -> list[str]:
        """The way to a member. A global in a buffer that the compiler made has its namespace."""
        first, *rest = members = (*visit.parents, visit.member)
        if self.declaration:
            return [member.name for member in members]
        return [first.declaration.path, *(member.name for member in rest)]

    def walk(self, enter: Callable[[Member], bool] | None = None) -> Iterator[Visit]:
        """See `members.walk`."""
        return walk(self.type, self.stride or self.size, enter)


class Direction(StrEnum):
    INPUT = "input"
    OUTPUT = "output"
    UNIFORM = "uniform"  # OpenGL gives a location to a uniform outside a block


class Rate(StrEnum):
    """What there is one value of a varying for."""

    VERTEX = "vertex"  # also a control point, or a pixel
    PATCH = "patch"
    PRIMITIVE = "primitive"


class SemanticKind(Enum):
    """How Direct3D treats a semantic at one place in the pipeline."""

    ARBITRARY = auto()  # only shaders read it
    SYSTEM = auto()  # the pipeline reads it too, as it does `SV_Position`
    CLIP_CULL = auto()
    TESS_FACTOR = auto()
    GENERATED = auto()  # the pipeline supplies it if the stage before does not
    TARGET = auto()
    UNPACKED = auto()  # it takes no register, as `SV_Depth` takes none


class SignatureElement(NamedTuple):
    """What a Direct3D signature says of a varying, apart from where it is."""

    name: str  # of the semantic, in upper case and without an index
    indices: Sequence[int]  # the semantic's index in each register
    width: int  # the components that it takes in each register
    scalar: str  # the type of a component, such as float, uint, min16float or float16_t
    kind: SemanticKind
    interpolation: str = ""  # as in "noperspective centroid"; empty where there is none
    # Only fxc's packing depends on these: the path of the struct around it, or "" for a parameter.
    struct: str | None = None
    is_array: bool = False


@dataclass(slots=True, eq=False)
class Varying:
    name: str  # its path, as in `input.uv` or `$Result.color`
    semantic: str | None  # with its index, as in TEXCOORD0
    direction: Direction
    # Its first location; or, if it has an `element`, its first register. None if it takes neither.
    index: int | None
    count: int
    type: TypeLayout  # without the per-vertex dimension of a patch, stream or mesh
    declaration: Declaration
    entry: EntryPoint
    reason: Reason
    component: int = 0
    doubt: Doubt | None = None
    rate: Rate = Rate.VERTEX  # On Direct3D, each rate and each stream has registers of its own.
    stream: int = 0  # of a geometry shader's output
    element: SignatureElement | None = None  # only on Direct3D
    block: str = ""  # the name of its GLSL interface block, by which OpenGL links it
    blend_index: int = 0  # 1 for the second source of dual-source blending


class Fact:
    """Something that an allocator noticed. See `facts.py`."""

    __slots__ = ()


@dataclass(eq=False)
class Layout:
    invocation: Invocation
    language: Language
    entry_points: tuple[EntryPoint, ...]
    troubles: tuple[Trouble, ...]  # the parts of the input that could not be read
    bindings: list[Binding] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=list)
    varyings: list[Varying] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    # Every cause of doubt, once: also those that hide a whole declaration.
    doubts: list[Doubt] = field(default_factory=list)
    # These cost too much for every keystroke, so `Analysis` enters each when it is first asked
    # for. `Analysis.resolved` enters them all. A status for None is for all entry points together.
    statuses: dict[tuple[Binding, EntryPoint | None], Status] = field(default_factory=dict)
    sites: dict[Declaration | None, Site] = field(default_factory=dict)

    @property
    def certain(self) -> bool:
        return not self.doubts

    @property
    def held_bindings(self) -> list[Binding]:
        """Without the empty runs that slangc's reflection lists."""
        return [binding for binding in self.bindings if binding.count != 0]

    def buffer_of(self, binding: Binding) -> Buffer | None:
        if binding.role in (Role.COUNTER, Role.HEAP):
            return None
        return self._buffers.get((binding.root, binding.name, binding.entry))

    def binding_of(self, buffer: Buffer) -> Binding | None:
        return self._bindings.get((buffer.root, buffer.name, buffer.entry))

    def pointee_of(self, pointer: Declaration | None) -> Buffer | None:
        return self._pointees.get(pointer)

    def first_declaration(self, binding: Binding) -> Declaration | None:
        """Its own, or for a buffer that the compiler makes up, that of the first member."""
        if binding.declaration:
            return binding.declaration
        buffer = self.buffer_of(binding)
        return buffer.members[0].declaration if buffer and buffer.members else None

    @cached_property
    def _buffers(self) -> dict[object, Buffer]:
        return {(one.root, one.name, one.entry): one for one in self.buffers}

    @cached_property
    def _pointees(self) -> dict[Declaration | None, Buffer]:
        return {pointer: one for one in self.buffers for pointer in one.pointers or ()}

    @cached_property
    def _bindings(self) -> dict[object, Binding]:
        return {(one.root, one.name, one.entry): one for one in reversed(self.bindings)}
