"""What glslang predefines, which depends on the stage, the client and the `#version` line."""

import re
from dataclasses import dataclass

from bindlens.compilers.glslang.extensions import EXTENSIONS
from bindlens.compilers.glslang.options import Client, options_of
from bindlens.invocation import Invocation, Language, Stage
from bindlens.program.model import Request
from bindlens.source import godot
from bindlens.source.definitions import Defines
from bindlens.source.expansion import PragmaOnce, Settings

STAGE_MACROS = {
    Stage.VERTEX: "GL_VERTEX_SHADER",
    Stage.HULL: "GL_TESSELLATION_CONTROL_SHADER",
    Stage.DOMAIN: "GL_TESSELLATION_EVALUATION_SHADER",
    Stage.GEOMETRY: "GL_GEOMETRY_SHADER",
    Stage.FRAGMENT: "GL_FRAGMENT_SHADER",
    Stage.COMPUTE: "GL_COMPUTE_SHADER",
    Stage.AMPLIFICATION: "GL_TASK_SHADER_EXT",
    Stage.MESH: "GL_MESH_SHADER_EXT",
    Stage.RAY_GENERATION: "GL_RAY_GENERATION_SHADER_EXT",
    Stage.INTERSECTION: "GL_INTERSECTION_SHADER_EXT",
    Stage.ANY_HIT: "GL_ANY_HIT_SHADER_EXT",
    Stage.CLOSEST_HIT: "GL_CLOSEST_HIT_SHADER_EXT",
    Stage.MISS: "GL_MISS_SHADER_EXT",
    Stage.CALLABLE: "GL_CALLABLE_SHADER_EXT",
}
_CLIENT_MACROS = {
    Client.VULKAN: {"VULKAN": "100"},
    Client.OPENGL: {"GL_SPIRV": "100"},
    Client.NONE: {},
}
_NOT_IN_GLSL: Defines = (
    ("__FILE__", "0"),
    ("__COUNTER__", None),
    ("_Pragma", None),
    ("__has_include", None),
)
# The grammar has no place for the types in `subroutine(Shade, Light)`, and no layout needs them.
_SUBROUTINE = ("subroutine(...)", "subroutine")
_USUAL_VERSION = "450"  # for a header, which has no `#version` of its own
_VERSION = re.compile(r"(\d{1,9})\s*(\w*)")


@dataclass(frozen=True, slots=True)
class _VersionMacros:
    stage: Stage | None
    client: Client

    def at(self, version: str) -> dict[str, str]:
        match = _VERSION.match(version)
        if match is None:
            return self.at(_USUAL_VERSION)
        number, profile = int(match[1]), match[2]
        es = profile == "es" or number in (100, 300, 310, 320)
        names = [
            f"GL_{name}"
            for since, extensions in EXTENSIONS.items()
            if (first := since.es if es else since.desktop) is not None and number >= first
            for name in extensions.split()
        ]
        if es:
            names.append("GL_ES")
        else:
            names += [STAGE_MACROS[self.stage]] if self.stage in STAGE_MACROS else []
            names += ["GL_compatibility_profile"] if profile == "compatibility" else []
            names += ["GL_ARB_bindless_texture"] if self.client is Client.NONE else []
        return {**dict.fromkeys(names, "1"), **_CLIENT_MACROS[self.client], "__VERSION__": match[1]}

    def __call__(self, version: str) -> Defines:
        """What a `#version` line changes, from the macros of the usual version."""
        before, after = self.at(_USUAL_VERSION), self.at(version)
        changed = (name for name in before | after if before.get(name) != after.get(name))
        return tuple((name, after.get(name)) for name in changed)


def request(invocation: Invocation) -> Request:
    options = options_of(invocation)
    stages = set(options.stages)
    macros = _VersionMacros(stages.pop() if len(stages) == 1 else None, options.client)
    predefined = macros.at(options.version or _USUAL_VERSION)
    predefined |= {godot.STAGE_MACRO: macros.stage.value} if macros.stage else {}
    settings = Settings(
        defines=(*_NOT_IN_GLSL, _SUBROUTINE, *predefined.items(), *invocation.defines),
        include_paths=invocation.include_paths,
        include_aliases=invocation.include_aliases,
        search_includers=not options.glslc,
        integer_bits=32,
        strict_continuation=True,
        pragma_once=PragmaOnce.EITHER if invocation.guessed else PragmaOnce.IGNORED,
        version_defines=None if options.version else macros,
    )
    units = tuple((path,) for path in invocation.files)
    return Request(units, settings, Language.GLSL, invocation.entries)
