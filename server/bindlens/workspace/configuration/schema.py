"""The format of `bindlens.toml`. `bindlens.schema.json` is generated from these classes."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from bindlens.generate.options import OutputLanguage
from bindlens.invocation import Stage, Target

Strings = tuple[str, ...]
SomeStrings = Annotated[Strings, Meta(min_length=1)]
Index = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Limit = Positive | UnsetType
Stages = Annotated[tuple[Stage, ...], Meta(description="The stages that see it; by default, all.")]
DescriptorType = Annotated[
    Literal[
        "sampler",
        "combined_image_sampler",
        "sampled_image",
        "storage_image",
        "uniform_texel_buffer",
        "storage_texel_buffer",
        "uniform_buffer",
        "uniform_buffer_dynamic",
        "storage_buffer",
        "storage_buffer_dynamic",
        "input_attachment",
        "acceleration_structure",
        "tensor",
        "mutable",
    ],
    Meta(title="Descriptor type"),
]
Level = Annotated[Literal["error", "warning", "info", "hint", "off"], Meta(title="Severity")]
Rules = Annotated[dict[str, Level], Meta(description="The severity of each rule.")]
Targets = Annotated[
    tuple[Target, ...],
    Meta(description="The APIs to check, for shaders that have no command line."),
]


class Table(Struct, forbid_unknown_fields=True, rename="kebab"):
    pass


class Flags(Table):
    """Flags for each compiler, written as on its command line."""

    dxc: str = ""
    fxc: str = ""
    slangc: str = ""
    glslang: str = ""
    glslc: str = ""


class Additions(Table, kw_only=True):
    """What is added to the command lines that are found or guessed. {a,b} makes variants."""

    defines: Annotated[Strings, Meta(description="NAME or NAME=VALUE.")] = ()
    include_paths: Annotated[Strings, Meta(description="Folders to search.")] = ()
    flags: Flags = field(default_factory=Flags)


class DescriptorBinding(Table, kw_only=True):
    """One binding of a Vulkan descriptor set."""

    set: Index = 0
    binding: Index
    type: DescriptorType
    count: Positive | Literal["unbounded"] = 1
    bytes: Annotated[int, Meta(ge=1, description="How much of a buffer is bound.")] | UnsetType = (
        UNSET
    )
    stages: Stages = ()


class PushConstantRange(Table):
    """One range of Vulkan push constants."""

    bytes: Positive
    offset: Index = 0
    stages: Stages = ()


class PipelineLayout(Table):
    """What the host provides to shaders. A part that is left out is not checked."""

    descriptors: tuple[DescriptorBinding, ...] | UnsetType = UNSET
    open_sets: Annotated[
        tuple[Index, ...], Meta(description="Sets that each shader may fill as it likes.")
    ] = ()
    push_constants: tuple[PushConstantRange, ...] | UnsetType = UNSET
    root_signature: (
        Annotated[str, Meta(description="In HLSL's syntax, for shaders that carry none.")]
        | UnsetType
    ) = UNSET


class Shaders(Additions, kw_only=True):
    """A group of files. Every group that matches a file applies, and a later one wins."""

    files: Annotated[SomeStrings, Meta(description="Patterns, written as in .gitignore.")]
    commands: (
        Annotated[SomeStrings, Meta(description="Command lines, without the file.")] | UnsetType
    ) = UNSET
    targets: Targets = ()
    variants: Annotated[Strings, Meta(description="Names of sets under [variants].")] = ()
    rules: Rules = field(default_factory=dict)
    pipeline_layout: PipelineLayout | UnsetType = UNSET
    exclude: Annotated[bool, Meta(description="Report nothing in these files.")] | UnsetType = UNSET


VariantSet = Annotated[
    dict[str, Strings | Additions],
    Meta(min_length=1, description="For each variant, its defines or a table of what it adds."),
]


class Pipeline(Table):
    """Stages that run together."""

    stages: Annotated[SomeStrings, Meta(description="Each is FILE or FILE:ENTRY_POINT.")]
    name: Annotated[str, Meta(description="What messages call the pipeline.")] = ""


class Device(Table):
    """The limits of the smallest device. Those on kinds of descriptor count for each stage."""

    push_constant_bytes: Limit = UNSET
    uniform_buffer_bytes: Limit = UNSET
    descriptor_sets: Limit = UNSET
    samplers: Limit = UNSET
    sampled_images: Limit = UNSET
    storage_images: Limit = UNSET
    uniform_buffers: Limit = UNSET
    storage_buffers: Limit = UNSET


class HostType(Table):
    """A type of the host that bindlens cannot work out from its source."""

    type: Annotated[str, Meta(description="As in HLSL: uint, float3, float3x4.")] = ""
    size: Positive | UnsetType = UNSET
    alignment: Positive | UnsetType = UNSET


class HostPair(Table):
    """A host struct and the buffer that it fills."""

    struct: Annotated[str, Meta(description="FILE:NAME.")]
    buffer: Annotated[str, Meta(description="FILE:NAME, of a buffer or of a struct in one.")] = ""
    paired: Annotated[
        bool, Meta(description="False breaks the pair; without a buffer, all of the struct's.")
    ] = True


Types = Annotated[
    dict[str, str], Meta(description="For a type such as float3 or float4x4, the one to write.")
]


class Cpp(Table):
    """The types of generated C++."""

    library: Annotated[Literal["glm", "DirectXMath"], Meta(title="Library")] | UnsetType = UNSET
    types: Types = field(default_factory=dict)
    includes: Annotated[Strings, Meta(description="The headers that declare those types.")] = ()


class Rust(Table):
    """The types of generated Rust."""

    library: Annotated[Literal["glam", "nalgebra"], Meta(title="Library")] | UnsetType = UNSET
    types: Types = field(default_factory=dict)
    derives: Annotated[Strings, Meta(description="Besides Clone, Copy, Debug and Default.")] = ()


class CSharp(Table):
    """The types of generated C#."""

    library: Annotated[
        Literal["System.Numerics", "UnityEngine", "Unity.Mathematics"], Meta(title="Library")
    ] = "System.Numerics"
    types: Types = field(default_factory=dict)


class Host(Table):
    """The C, C++, Rust or C# code that fills the buffers."""

    defines: Annotated[Strings, Meta(description="NAME or NAME=VALUE, of the C++ build.")] = ()
    types: Annotated[
        dict[str, str | HostType], Meta(description="The project's own types, by name.")
    ] = field(default_factory=dict)
    pairs: tuple[HostPair, ...] = ()
    cpp: Cpp = field(default_factory=Cpp)
    rust: Rust = field(default_factory=Rust)
    csharp: CSharp = field(default_factory=CSharp)


class Generate(Table, kw_only=True):
    """A file that `bindlens generate` writes."""

    output: Annotated[str, Meta(description="Its path.")]
    files: Annotated[SomeStrings, Meta(description="Patterns of shaders, as in .gitignore.")]
    language: OutputLanguage | UnsetType = UNSET
    namespace: str = ""
    targets: Annotated[
        tuple[Target, ...], Meta(description="By default, all that are checked.")
    ] = ()
    variant: Annotated[str, Meta(description="By default, each.")] = ""
    pipeline_layouts: Annotated[
        bool, Meta(description="Also describe each pipeline to its API.")
    ] = False


class ProjectFile(Table):
    """How a project's shaders are compiled. Paths are relative to this file."""

    version: Annotated[Literal[1], Meta(description="The version of this format.")]
    exclude: Annotated[
        Strings, Meta(description="What a search for shaders passes over, as in .gitignore.")
    ] = ()
    defines: Annotated[
        Strings, Meta(description="NAME or NAME=VALUE, for shaders that have no command line.")
    ] = ()
    include_paths: Annotated[
        Strings, Meta(description="Folders to search, for shaders that have no command line.")
    ] = ()
    targets: Targets = ()
    virtual_folders: Annotated[
        dict[str, str], Meta(description="The real folder behind each prefix of an #include.")
    ] = field(default_factory=dict)
    variants: Annotated[
        dict[str, VariantSet], Meta(description="Sets of variants that groups refer to by name.")
    ] = field(default_factory=dict)
    shaders: tuple[Shaders, ...] = ()
    pipelines: tuple[Pipeline, ...] = ()
    pipeline_layout: PipelineLayout | UnsetType = UNSET
    host: Host = field(default_factory=Host)
    generate: tuple[Generate, ...] = ()
    device: Device = field(default_factory=Device)
    rules: Rules = field(default_factory=dict)
