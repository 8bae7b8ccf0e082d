"""One run of a compiler: the vocabulary of the CLI, the configuration and the tests."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from typing import NamedTuple


class CommandError(Exception):
    """A command line that cannot be understood. The message is for the user."""


class Compiler(StrEnum):
    SLANGC = "slangc"
    DXC = "dxc"
    FXC = "fxc"
    GLSLANG = "glslang"
    TINT = "tint"


class Language(StrEnum):
    HLSL = "hlsl"
    SLANG = "slang"
    GLSL = "glsl"
    WGSL = "wgsl"


class Target(StrEnum):
    D3D11 = "d3d11"
    D3D12 = "d3d12"
    VULKAN = "vulkan"
    METAL = "metal"
    WEBGPU = "webgpu"
    OPENGL = "opengl"

    @property
    def label(self) -> str:
        return _TARGET_LABELS[self]


_TARGET_LABELS = {
    Target.D3D11: "Direct3D 11",
    Target.D3D12: "Direct3D 12",
    Target.VULKAN: "Vulkan",
    Target.METAL: "Metal",
    Target.WEBGPU: "WebGPU",
    Target.OPENGL: "OpenGL",
}


class Stage(StrEnum):
    """Stages that feed each other are listed in pipeline order."""

    AMPLIFICATION = "amplification"
    MESH = "mesh"
    VERTEX = "vertex"
    HULL = "hull"
    DOMAIN = "domain"
    GEOMETRY = "geometry"
    FRAGMENT = "fragment"
    COMPUTE = "compute"
    RAY_GENERATION = "raygeneration"
    INTERSECTION = "intersection"
    ANY_HIT = "anyhit"
    CLOSEST_HIT = "closesthit"
    MISS = "miss"
    CALLABLE = "callable"
    NODE = "node"


STAGE_NAMES: dict[str, Stage] = {stage.value: stage for stage in Stage} | {
    "pixel": Stage.FRAGMENT,
    "raygen": Stage.RAY_GENERATION,
    "task": Stage.AMPLIFICATION,
    "tesscontrol": Stage.HULL,
    "tesseval": Stage.DOMAIN,
}
GRAPHICS_STAGES = tuple(Stage)[: tuple(Stage).index(Stage.FRAGMENT) + 1]
# The stages that may directly follow each one.
FEEDS = {
    Stage.AMPLIFICATION: (Stage.MESH,),
    Stage.MESH: (Stage.FRAGMENT,),
    Stage.VERTEX: (Stage.HULL, Stage.GEOMETRY, Stage.FRAGMENT),
    Stage.HULL: (Stage.DOMAIN,),
    Stage.DOMAIN: (Stage.GEOMETRY, Stage.FRAGMENT),
    Stage.GEOMETRY: (Stage.FRAGMENT,),
}
RAY_STAGES = frozenset(
    {
        Stage.RAY_GENERATION,
        Stage.INTERSECTION,
        Stage.ANY_HIT,
        Stage.CLOSEST_HIT,
        Stage.MISS,
        Stage.CALLABLE,
    }
)
PROFILE_STAGES = {
    "vs": Stage.VERTEX,
    "hs": Stage.HULL,
    "ds": Stage.DOMAIN,
    "gs": Stage.GEOMETRY,
    "ps": Stage.FRAGMENT,
    "cs": Stage.COMPUTE,
    "ms": Stage.MESH,
    "as": Stage.AMPLIFICATION,
}
STAGE_EXTENSIONS = {
    "vert": Stage.VERTEX,
    "tesc": Stage.HULL,
    "tese": Stage.DOMAIN,
    "geom": Stage.GEOMETRY,
    "frag": Stage.FRAGMENT,
    "comp": Stage.COMPUTE,
    "task": Stage.AMPLIFICATION,
    "mesh": Stage.MESH,
    "rgen": Stage.RAY_GENERATION,
    "rint": Stage.INTERSECTION,
    "rahit": Stage.ANY_HIT,
    "rchit": Stage.CLOSEST_HIT,
    "rmiss": Stage.MISS,
    "rcall": Stage.CALLABLE,
}


@dataclass(frozen=True, slots=True)
class Entry:
    """An entry point that a command line asks for."""

    name: str
    stage: Stage | None = None
    file: str | None = None  # where to look; None for anywhere
    specializations: tuple[str, ...] = ()  # type arguments, as written


@dataclass(frozen=True, slots=True)
class FlagOrigin:
    """A flag with its values, and the line of a build or configuration file that gives it."""

    flag: str
    path: str
    line: int  # counted from 0


@dataclass(frozen=True, slots=True)
class UncertainFlag:
    """A flag that the build passes only sometimes, or with a value that cannot be read."""

    origin: FlagOrigin
    example: tuple[str, ...]  # arguments that it could stand for, to see what they would move


class Affects(Flag):
    """The numbers that an option may change."""

    UNLISTED = auto()  # it may add a resource, but it moves none of those that are listed
    AUTOMATIC_SLOTS = auto()
    WRITTEN_SLOTS = auto()
    OFFSETS = auto()
    LOCATIONS = auto()
    SLOTS = AUTOMATIC_SLOTS | WRITTEN_SLOTS
    EVERYTHING = SLOTS | OFFSETS | LOCATIONS


class UnmodelledOption(NamedTuple):
    """An option that the compiler has, and whose effect on the layout bindlens does not follow."""

    text: str  # as written, with its values
    affects: Affects


@dataclass(frozen=True, slots=True)
class Invocation:
    """A parsed command line. Equal invocations of equal files have equal layouts."""

    compiler: Compiler
    target: Target
    arguments: tuple[str, ...]  # as given, with the compiler's name first
    directory: str
    files: tuple[str, ...]  # absolute and normalised, like every path here
    entries: tuple[Entry, ...] = ()
    defines: tuple[tuple[str, str | None], ...] = ()  # in order; None undefines
    include_paths: tuple[str, ...] = ()
    include_aliases: tuple[tuple[str, str], ...] = ()  # virtual folder, real folder
    options: Hashable = None  # the compiler's own frozen record, read by its package alone
    vulkan_version: tuple[int, int] | None = None  # if the command line asks for one
    unmodelled: tuple[UnmodelledOption, ...] = ()
    idle_flags: tuple[str, ...] = ()  # they place Vulkan bindings, but nothing is made for Vulkan
    unknown_flags: tuple[str, ...] = ()  # those that the modelled version of the compiler refuses
    guessed: bool = False  # bindlens made the command up; no error may rest on it
    uncertain_flags: tuple[UncertainFlag, ...] = ()  # not among the arguments
