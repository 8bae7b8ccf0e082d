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

_CALLS_FXC = re.compile(rb"D3D(?:X1[01])?Compile(?:2|FromFile|FromMemory)?\s*\(")
_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"', re.DOTALL)
_COMPARES_LIMIT = re.compile(
    rb"maxPushConstantsSize\s*[<>]|\s[<>]=?\s[\w.>()-]*maxPushConstantsSize"
)
_NEEDS_BLADE = re.compile(rb"(?m)^(?:\[dependencies\.)?blade-graphics\b")
_INCLUDE = re.compile(rb'include[ \t]*[<"](?:[\w./-]*/)?(\w+)\.h(?:pp)?[>"]')
_BRINGS_VULKAN = (b"#define GLFW_INCLUDE_VULKAN", b"import vulkan")
_HEADERS = {
    **dict.fromkeys((b"vulkan", b"vulkan_core", b"vulkan_raii", b"volk"), Target.VULKAN),
    **dict.fromkeys((b"sdl_vulkan", b"vkbootstrap"), Target.VULKAN),
    **dict.fromkeys((b"d3d12", b"d3dx12", b"d3d12_x", b"d3d12_xs"), Target.D3D12),
    **dict.fromkeys((b"d3d11", *(b"d3d11_%d" % minor for minor in range(1, 5))), Target.D3D11),
    b"metal": Target.METAL,
    **dict.fromkeys((b"webgpu", b"webgpu_cpp"), Target.WEBGPU),
    **dict.fromkeys((b"gl", b"gl2", b"gl3", b"gl31", b"gl32", b"glcorearb"), Target.OPENGL),
    **dict.fromkeys((b"glad", b"glew", b"gl3w", b"glbinding", b"sdl_opengl"), Target.OPENGL),
}
# How each other kind of file says that it depends on an API.
_DEPENDENCIES = {
    "cargo.toml": {
        Target.VULKAN: rb"(?m)^(?:\[dependencies\.)?(?:ash|vulkano|vulkanalia|erupt)\b(?!-)",
        Target.D3D12: rb"Win32_Graphics_Direct3D12",
        Target.METAL: rb"(?m)^(?:objc2-)?metal\b(?!-)",
        Target.OPENGL: rb"(?m)^(?:\[dependencies\.)?(?:gl|glow|glium)\b(?!-)",
    },
    ".cs": {
        Target.VULKAN: rb"using (?:static )?(?:Silk\.NET|Vortice|TerraFX\.Interop)\.Vulkan",
        Target.D3D12: rb"using (?:static )?(?:Silk\.NET|Vortice|SharpDX)\.Direct3D12",
        Target.D3D11: rb"using (?:static )?(?:Silk\.NET|Vortice|SharpDX)\.Direct3D11",
        Target.OPENGL: rb"using (?:static )?(?:Silk\.NET|OpenTK\.Graphics)\.(?:OpenGL|ES)",
    },
    **{name: {Target.METAL: rb"import <Metal/"} for name in (".m", ".mm")},
    "cmakelists.txt": {
        Target.VULKAN: rb"Vulkan::Vulkan\b|\$\{Vulkan_LIBRAR",
        Target.D3D12: rb"(?i)link_libraries\s*\([^)]*\bd3d12\b",
        Target.OPENGL: rb"OpenGL::(?:Open)?GL|\$\{OPENGL_(?:gl_)?LIBRAR",
    },
    ".py": {Target.OPENGL: rb"(?m)^(?:from|import) (?:OpenGL|moderngl)\b"},
}
# Libraries that are copied into projects with files for APIs that those projects do not use.
_FOR_EVERY_API = (
    "imgui",
    "vk_mem_alloc",
    "d3d12memalloc",
    "tracy",
    "glfw",
    "sdl_",
    "sokol",
    "rgfw",
)


class Evidence(NamedTuple):
    path: str
    format: Format
    calls: Sequence["Call"] = ()
    macros: Mapping[str, int] = MappingProxyType({})  # names that it may set, with their lines
    apis: Mapping[Target, int] = MappingProxyType({})  # that it uses, with their lines
    habits: HostHabit = HostHabit.NONE
    project: "Project | None" = None
    by_file: "CallIndex | None" = None
    hlsl_compilers: Mapping[Compiler, Target | None] = MappingProxyType({})  # see `_libraries`
    stray_flags: Sequence[FlagOrigin] = ()  # shifts and packing rules that are in none of `calls`


def format_of(name: str) -> Format | None:
    lowered = name.lower()
    return _BY_NAME.get(lowered) or _BY_EXTENSION.get(
        lowered.rpartition(".")[2] if "." in name else ""
    )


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
    is_test = format_ is Format.HOST and _TEST.search(os.path.basename(path))
    calls = () if is_test else _calls(data, path, format_, reading)
    return Evidence(
        path,
        format_,
        calls,
        _lines(_macros(data, format_), data),
        _lines(_apis(data, path), data),
        habits=_habits(data, path),
        hlsl_compilers=_libraries(data, path) if format_ is Format.HOST and not is_test else {},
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


def _habits(data: bytes, path: str) -> HostHabit:
    if os.path.basename(path).lower() == "cargo.toml" and _NEEDS_BLADE.search(data):
        return HostHabit.NUMBERS_WGSL
    is_compared = b"maxPushConstantsSize" in data and _COMPARES_LIMIT.search(data)
    return HostHabit.CHECKS_PUSH_CONSTANTS if is_compared else HostHabit.NONE


def _libraries(data: bytes, path: str) -> dict[Compiler, Target | None]:
    """The compilers that host code calls, each with its target if the code's profiles settle it."""
    found: dict[Compiler, Target | None] = {}
    if os.path.basename(path).lower().startswith(_FOR_EVERY_API):
        return found
    if b"D3D" in data and _is_in_code(_CALLS_FXC, data):
        found[Compiler.FXC] = Target.D3D12 if b's_5_1"' in data else None
    if b"IDxcCompiler" in data:
        found[Compiler.DXC] = None
    return found


def _is_in_code(pattern: re.Pattern[bytes], data: bytes) -> bool:
    return bool(pattern.search(data) and pattern.search(_COMMENT_OR_STRING.sub(b" ", data)))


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


def _apis(data: bytes, path: str) -> Iterator[tuple[Target, int]]:
    name = os.path.basename(path).lower()
    if name.startswith(_FOR_EVERY_API):
        return
    patterns = _DEPENDENCIES.get(name) or _DEPENDENCIES.get(os.path.splitext(name)[1], {})
    found = [(api, re.search(pattern, data)) for api, pattern in patterns.items()]
    places = [(use.start(), api) for api, use in found if use]
    places += [(at, Target.VULKAN) for at in map(data.find, _BRINGS_VULKAN) if at >= 0]
    for include in _INCLUDE.finditer(data):
        if api := _HEADERS.get(include[1].lower()):
            places.append((include.start(), api))
    for offset, api in sorted(places):
        before = data[data.rfind(b"\n", 0, offset) + 1 : offset].lstrip()
        if not before.startswith((b"//", b"/*", b"*", b"# ")) or before.strip() == b"#":
            yield api, offset


def _lines(found: Iterator[tuple[_T, int]], data: bytes) -> dict[_T, int]:
    """The first line of each thing, given things and their offsets in order."""
    lines: dict[_T, int] = {}
    line = at = 0
    for thing, offset in found:
        if thing not in lines:
            line, at = line + data.count(b"\n", at, offset), offset
            lines[thing] = line
    return lines
