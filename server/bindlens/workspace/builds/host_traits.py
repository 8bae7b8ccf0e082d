"""What a file shows of the host: its graphics APIs, the compilers that it calls, and its habits."""

import os
import re
from collections.abc import Iterator

from bindlens.checks.device import HostHabit
from bindlens.invocation import Compiler, Target

_CALLS_FXC = re.compile(rb"D3D(?:X1[01])?Compile(?:2|FromFile|FromMemory)?\s*\(")
_COMMENT_OR_STRING = re.compile(rb'//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:[^"\\\n]|\\.)*+"', re.DOTALL)
_COMPARES_LIMIT = re.compile(
    rb"maxPushConstantsSize\s*[<>]|\s[<>]=?\s[\w.>()-]*maxPushConstantsSize"
)
# A header that only knows of Vulkan 1.4 compares the version, or defines its macro.
_NEEDS_VULKAN_1_4 = re.compile(
    rb"(?:(?:[aA]piVersion|API_VERSION|api_version)(?:\s*=\s*|\(|[ \t]+))"
    rb"(?:(?:VK_|vk::)(?:API_VERSION_1_4|ApiVersion14)|(?:VK_MAKE_API_VERSION\(0, ?)?1, ?4\b)"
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


def apis(data: bytes, path: str) -> Iterator[tuple[Target, int]]:
    """Each sign of a graphics API, with its offset, in order."""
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


def habits(data: bytes, path: str) -> HostHabit:
    if os.path.basename(path).lower() == "cargo.toml" and _NEEDS_BLADE.search(data):
        return HostHabit.NUMBERS_WGSL
    if os.path.basename(path).lower().startswith(_FOR_EVERY_API):
        return HostHabit.NONE
    is_compared = b"maxPushConstantsSize" in data and _COMPARES_LIMIT.search(data)
    # Vulkan 1.4 promises 256 bytes, so a host that requires it need not ask.
    names_version = any(word in data for word in (b"_1_4", b"Version14", b"1, 4", b"1,4"))
    is_promised = names_version and _is_in_code(_NEEDS_VULKAN_1_4, data)
    return HostHabit.CHECKS_PUSH_CONSTANTS if is_compared or is_promised else HostHabit.NONE


def hlsl_compilers(data: bytes, path: str) -> dict[Compiler, Target | None]:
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
