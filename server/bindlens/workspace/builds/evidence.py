"""What one file of a project tells of how its shaders are built.

Most files tell nothing, so each is searched as bytes first. A reader is imported, and a file
parsed, only if that search finds something.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from importlib import import_module
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from bindlens.checks.device import HostHabit
from bindlens.invocation import Compiler, FlagOrigin, Target
from bindlens.source.files import Unreadable
from bindlens.workspace.builds.reading import Reading, decoded

if TYPE_CHECKING:
    from bindlens.workspace.builds.flags import Call
    from bindlens.workspace.builds.msbuild import Project
    from bindlens.workspace.builds.ninja import CallIndex

_T = TypeVar("_T")


class Format(StrEnum):
    """Each script format is the name of the module that reads it."""

    NINJA = "ninja"
    MSBUILD = "msbuild"
    CMAKE = "cmake"
    MAKE = "make"
    BATCH = "batch"
    SHELL = "posix_shell"
    PYTHON = "python_script"
    HOST = "host"
    OTHER = "other"  # It has no reader, but it may name dependencies, macros and flags.


GENERATED = (Format.NINJA, Format.MSBUILD)  # a generator may have written them into a build folder
_BY_NAME = {
    "build.ninja": Format.NINJA,
    "cmakelists.txt": Format.CMAKE,
    **dict.fromkeys(("makefile", "gnumakefile"), Format.MAKE),
    **dict.fromkeys(("cargo.toml", "meson.build", "premake5.lua", "xmake.lua"), Format.OTHER),
}
_HOST_EXTENSIONS = "c cc cpp cxx cppm ixx h hh hpp hxx inl m mm rs cs zig odin"
_BY_EXTENSION = {
    "vcxproj": Format.MSBUILD,
    "cmake": Format.CMAKE,
    "mk": Format.MAKE,
    "py": Format.PYTHON,
    "bat": Format.BATCH,
    "cmd": Format.BATCH,
    "sh": Format.SHELL,
    "bash": Format.SHELL,
    "ps1": Format.OTHER,
    **dict.fromkeys(_HOST_EXTENSIONS.split(), Format.HOST),
}
_LARGEST_SOURCE = 2 << 20  # bytes; a larger script or C++ file is generated data

# Each pattern starts with a literal, which `re` finds many times faster than anything else.
_FLAG = re.compile(
    rb"-(?:spirv\b|f(?:vk|spv|auto|shader)-|Zp[rc]\b|HV\b|enable-16bit|rootsig-define|-target-env"
    rb"|-auto-map-|-am[bl]\b|matrix-layout-|emit-spirv"
    rb"|target (?:spirv|dx|hlsl|metal|wgsl)|T ?[a-z]+_6_|T\")"
)
_VULKAN_FLAG = re.compile(rb"-fvk-(?:\S{1,40}?-shift|use-(?:dx|gl|scalar)-layout)")
_COMMENT = re.compile(rb"(?i)(?:^|\s)(?:#(?!define)|//|/\*)|^[\s@]*(?:rem\b|::|\*)")
_TEST = re.compile(r"^test[_A-Z-]|(?:[_-]t|T)ests?\.")  # tests pass every flag that there is
_PROGRAMS = (b"dxc", b"fxc", b"slangc", b"glslc", b"glslang", b"shadermake")
_SHADER_EXTENSIONS = (b"hlsl", b".fx", b"glsl", b".slang", b".frag", b".comp")
_QUOTED_MACRO = re.compile(rb'"(?:[-/]D ?|#define )?([A-Za-z_]\w+)["= ]')
_SCRIPT_MACRO = re.compile(rb"""(?:[-/]D["',\s]*|["'])([A-Za-z_]\w+)|\b([A-Z_][A-Z\d_]+)=""")


class Evidence(NamedTuple):
    path: str
    format: Format
    calls: Sequence["Call"] = ()
    macros: Mapping[str, int] = MappingProxyType({})  # names that it may set, with their lines
    apis: Mapping[Target, int] = MappingProxyType({})  # that it uses, with their lines
    habits: HostHabit = HostHabit.NONE
    project: "Project | None" = None
    by_file: "CallIndex | None" = None
    hlsl_compilers: Mapping[Compiler, Target | None] = MappingProxyType({})  # that it calls
    stray_flags: Sequence[FlagOrigin] = ()  # shifts and packing rules that are in none of `calls`

    @property
    def tells_anything(self) -> bool:
        return self != Evidence(self.path, self.format)


def format_of(name: str) -> Format | None:
    lowered = name.lower()
    _, dot, extension = lowered.rpartition(".")
    return _BY_NAME.get(lowered) or (_BY_EXTENSION.get(extension) if dot else None)


def read(path: str, format_: Format, reading: Reading) -> Evidence:
    """A file that cannot be read or understood tells nothing."""
    try:
        data = reading.data(path)
    except Unreadable:
        return Evidence(path, format_)
    if format_ is Format.MSBUILD:
        from bindlens.workspace.builds.msbuild import Project

        return Evidence(path, format_, project=Project(path, data, reading))
    if format_ is Format.NINJA:
        from bindlens.workspace.builds import ninja

        every = ninja.read(decoded(data, path), reading.text)
        others = [call for call in every if not call.arguments]
        return Evidence(path, format_, others, by_file=ninja.CallIndex(every) if every else None)
    if len(data) > _LARGEST_SOURCE:
        return Evidence(path, format_)
    from bindlens.workspace.builds import host_traits

    is_test = format_ is Format.HOST and _TEST.search(os.path.basename(path))
    is_host = format_ is Format.HOST and not is_test
    calls = () if is_test else _calls(data, path, format_, reading)
    return Evidence(
        path,
        format_,
        calls,
        _lines(_macros(data, format_), data),
        _lines(host_traits.apis(data, path), data),
        habits=host_traits.habits(data, path),
        hlsl_compilers=host_traits.hlsl_compilers(data, path) if is_host else {},
        stray_flags=() if is_test else _stray_flags(data, path, calls),
    )


def _calls(data: bytes, path: str, format_: Format, reading: Reading) -> Sequence["Call"]:
    calls, has_flags = [], _FLAG.search(data) or b"DXC_ARG_PACK" in data
    is_script = format_ not in (Format.HOST, Format.OTHER)
    if is_script and (has_flags or any(map(data.lower().__contains__, _PROGRAMS))):
        from bindlens.workspace.builds.script import calls_of

        walk = import_module(f"{__package__}.{format_}").walk
        calls = calls_of(walk, decoded(data, path), reading.text)
    if has_flags and format_ is Format.HOST:
        from bindlens.workspace.builds import host

        calls = host.read(decoded(data, path))
    return calls


def _stray_flags(data: bytes, path: str, calls: Sequence["Call"]) -> list[FlagOrigin]:
    """Flags that the file passes in some way that was not followed, or sets for another file."""
    found = (
        (flag[0].decode(errors="replace"), flag.start())
        for flag in _VULKAN_FLAG.finditer(data)
        if not _COMMENT.search(data[max(0, flag.start() - 200) : flag.start()].split(b"\n")[-1])
    )
    return [
        FlagOrigin(flag, path, line)
        for flag, line in _lines(found, data).items()
        if not any(call.has_flag_like(flag) for call in calls)
    ]


def _macros(data: bytes, format_: Format) -> Iterator[tuple[str, int]]:
    """Errs on the side of too many, since only the names that a shader tests are looked up."""
    is_host = format_ is Format.HOST
    if is_host or any(map(data.lower().__contains__, _PROGRAMS + _SHADER_EXTENSIONS)):
        for found in (_QUOTED_MACRO if is_host else _SCRIPT_MACRO).finditer(data):
            name = found[found.lastindex or 0]
            is_sentence = found[0].endswith(b" ") and not found[0].startswith((b'"#', b'"-'))
            if (name.isupper() or b"_" in name or b"-D" in found[0]) and not is_sentence:
                yield name.decode(), found.start()


def _lines(found: Iterator[tuple[_T, int]], data: bytes) -> dict[_T, int]:
    """The first line of each thing, given things and their offsets in order."""
    lines: dict[_T, int] = {}
    line = at = 0
    for thing, offset in found:
        if thing not in lines:
            line, at = line + data.count(b"\n", at, offset), offset
            lines[thing] = line
    return lines
