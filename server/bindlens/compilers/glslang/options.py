"""What a glslang or glslc command line says about layout."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bindlens.invocation import Invocation, Stage


class Client(Enum):
    VULKAN = auto()
    OPENGL = auto()  # SPIR-V for OpenGL
    NONE = auto()  # no SPIR-V: the source goes to an OpenGL driver, and glslang only validates it


class Sort(Enum):
    """The sorts of resource that can be shifted, or numbered, apart."""

    SAMPLER = auto()
    TEXTURE = auto()
    COMBINED = auto()
    IMAGE = auto()
    UNIFORM_BLOCK = auto()
    STORAGE_BLOCK = auto()
    ACCELERATION_STRUCTURE = auto()
    TENSOR = auto()
    ATOMIC_COUNTER = auto()


class Shift(NamedTuple):
    sort: Sort
    stage: Stage | None  # None: every stage
    set: int | None  # None: every set that has no shift of its own
    amount: int
    flag: str


class DefaultSet(NamedTuple):
    stage: Stage | None
    number: int
    flag: str


class UniformLocation(NamedTuple):
    name: str
    location: int
    flag: str


class DefaultBlock(NamedTuple):
    """Where `-R` gathers the uniforms that stand outside a block."""

    name: str = "gl_DefaultUniformBlock"
    set: int | None = None
    binding: int | None = None
    flag: str | None = None


@dataclass(frozen=True, slots=True)
class Options:
    client: Client
    stages: tuple[Stage | None, ...]  # of each file
    glslc: bool = False
    version: str | None = None  # overrides `#version`
    map_bindings: bool = False
    map_locations: bool = False
    number_sorts_apart: bool = False
    shifts: tuple[Shift, ...] = ()
    default_sets: tuple[DefaultSet, ...] = ()
    default_block: DefaultBlock | None = None
    uniform_base: int = 0  # where `--auto-map-locations` starts to count loose uniforms
    uniform_locations: tuple[UniformLocation, ...] = ()
    relaxed_limits: bool = False  # glslang takes any set and binding number


def options_of(invocation: Invocation) -> Options:
    assert isinstance(invocation.options, Options)
    return invocation.options
