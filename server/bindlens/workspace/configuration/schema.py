"""The format of `bindlens.toml`. `bindlens.schema.json` is generated from these classes."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from bindlens.invocation import Target

Strings = tuple[str, ...]
SomeStrings = Annotated[Strings, Meta(min_length=1)]
Limit = Annotated[int, Meta(ge=1)] | UnsetType
Level = Annotated[Literal["error", "warning", "info", "hint", "off"], Meta(title="Severity")]


class Table(Struct, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class Shaders(Table):
    """Command lines for a group of files. The last group that matches a file applies."""

    files: Annotated[SomeStrings, Meta(description="Patterns, written as in .gitignore.")]
    commands: Annotated[
        SomeStrings,
        Meta(description="Compiler command lines without the file. {a,b} makes variants."),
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
    targets: Annotated[
        tuple[Target, ...],
        Meta(description="The APIs to check, for shaders that have no command line."),
    ] = ()
    shaders: tuple[Shaders, ...] = ()
    pipelines: tuple[Pipeline, ...] = ()
    device: Device = field(default_factory=Device)
    rules: Annotated[
        dict[str, Level], Meta(description="The severity of each rule of `bindlens explain`.")
    ] = field(default_factory=dict)
