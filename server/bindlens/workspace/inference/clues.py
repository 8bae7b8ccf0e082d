"""What a file's name and text together suggest before it is preprocessed."""

import re
from functools import cached_property

from bindlens.caches import cached_on_owner
from bindlens.invocation import Language, Target
from bindlens.source.text import Text
from bindlens.syntax.clues import TextClues
from bindlens.syntax.effects import TECHNIQUE
from bindlens.workspace.inference import godot, unity
from bindlens.workspace.inference.names import FileKind, extension, kind_of, usual_language

# Words of GLSL that only one API takes. Each pattern starts with a literal, which is quick to find.
_ONLY_VULKAN = (
    r"set(?<!\wset)\s*=\s*\w+\s*[,)]",
    r"push_constant",
    r"gl_(?:Vertex|Instance)Index",
    r"subpassInput",
    r"uniform\s+(?:\w+p\s+)?(?:[iu]?texture(?:[123]D|Cube)\w*|sampler)\s",
    r"GL_EXT_(?:ray_|buffer_reference)",
)
_ONLY_OPENGL = (
    r"uniform\s+(?:\w+p\s+)?(?:[iubd]?vec\d|d?mat\d(?:x\d)?|float|u?int|bool|struct)\b",
    r"atomic_uint\b",
    r"gl_(?:VertexID|FragColor|FragData|ModelView|MultiTexCoord)",
    r"subroutine(?<!\wsubroutine)\b",
    r"#[ \t]*version[ \t]+(?:1[0-3]0|300|\d+[ \t]+compatibility)",
    r"GL_(?:ARB_bindless_texture|OES_EGL_image_external)",
    r"layout\s*\(\s*(?:shared|packed)\b",
)
_VULKAN_WORDS = tuple(map(re.compile, _ONLY_VULKAN))
_OPENGL_WORDS = tuple(map(re.compile, _ONLY_OPENGL))
_DATA_STRUCT = re.compile(r"struct\s+(\w+)\s*\{[^{}]{0,999}?\b(?:[iu]?vec\d|mat\d|float|u?int)\b")
_UNIFORM_TYPE = re.compile(r"uniform\s+(\w+)\s+\w")
_TESTS_VULKAN = re.compile(r"#[ \t]*(?:el)?if[^\r\n]{0,200}?\bVULKAN\b")
_DEFINED_BUILT_IN = re.compile(r"#[ \t]*define[ \t]+(gl_\w+)")  # as code that was ported has
_DISABLED = re.compile(r"#[ \t]*if[ \t]+0[ \t]*\r?\n(?:[^#]++|#(?![ \t]*(?:el|endif)))*+")
# The same for HLSL: words that fxc does not take at all, and those that need its last model.
OLDEST_MODEL, LAST_OF_FXC, FIRST_OF_DXC = "5_0", "5_1", "6_0"
_ONLY_DXC = (
    r"Wave(?:Active|Read|Get|Prefix|IsFirst)\w*\s*\(",
    r"template\s*<",
    r"vk::",
    r"DescriptorHeap\s*\[",
    r"RaytracingAccelerationStructure",
    r"SetMeshOutputCounts|DispatchMesh",
    r"\[\s*shader\s*\(",
    r"SV_(?:ViewID|Barycentrics|ShadingRate)",
)
_NEEDS_RANGES = (r"space\d+\s*\)", r"ConstantBuffer\s*<", r"\[\s*\]\s*:\s*register")
_MODEL_WORDS = {
    FIRST_OF_DXC: tuple(map(re.compile, _ONLY_DXC)),
    LAST_OF_FXC: tuple(map(re.compile, _NEEDS_RANGES)),
}
_WITH_BINDINGS = 420  # the first such version on the desktop
_ES_WITH_BINDINGS = (310, 320)
_BINDINGS_EXTENSION = "GL_ARB_shading_language_420pack"

_WGSL = re.compile(r"@(?:group\s*\(|(?:vertex|fragment|compute)\b[^;{]{0,200}\bfn\b)")


class Clues(TextClues):
    def __init__(self, text: Text) -> None:
        super().__init__(text)
        self._path = text.path
        self.sections = godot.sections(text)
        self.unity = unity.pragmas(text)

    @cached_property
    def language(self) -> Language | None:
        """None if nothing suggests that this is a shader."""
        if kind_of(self._path) is FileKind.CPP:
            return None
        usual, versioned = usual_language(self._path), self.version is not None
        if usual is Language.WGSL or (usual is None and _WGSL.search(self._code)):
            return Language.WGSL
        if usual is Language.SLANG and (not versioned or self.marks_entries or self.kernels):
            return usual
        hlsl = self.count_words_of(Language.HLSL)
        if self.looks_like_slang and (usual or hlsl):
            return Language.SLANG
        glsl = self.count_words_of(Language.GLSL)
        if versioned or glsl > hlsl:
            # glslang takes a file of this name for HLSL whatever is in it; slangc reads GLSL too.
            return Language.SLANG if extension(self._path) == "hlsl" else Language.GLSL
        return Language.HLSL if hlsl > glsl else usual

    @cached_property
    def is_effect(self) -> bool:
        return "echnique" in self._content and bool(TECHNIQUE.search(self._code))

    @cached_property
    def oldest_model(self) -> str:
        """The oldest shader model that has all that this HLSL uses."""
        models = (
            model
            for model, words in _MODEL_WORDS.items()
            if any(w.search(self._code) for w in words)
        )
        return next(models, OLDEST_MODEL)

    @cached_property
    def only_api(self) -> Target | None:
        """The API that this GLSL must be for. Code that serves both is taken for Vulkan."""
        if self.sections.stages:
            return Target.OPENGL if self.sections.has_modes else Target.VULKAN
        code = _DISABLED.sub("", self._code)
        if any(word.search(code) for word in _VULKAN_WORDS):
            return Target.VULKAN
        return Target.OPENGL if _needs_opengl(code) and not _TESTS_VULKAN.search(code) else None

    @property
    def is_old_glsl(self) -> bool:
        """Whether it cannot write a `binding`, which every resource needs on Vulkan."""
        version = self.version or _WITH_BINDINGS
        is_old = version < _WITH_BINDINGS and version not in _ES_WITH_BINDINGS
        return is_old and _BINDINGS_EXTENSION not in self._code


def _needs_opengl(code: str) -> bool:
    macros = set(_DEFINED_BUILT_IN.findall(code))
    if any(one[0] not in macros for word in _OPENGL_WORDS for one in word.finditer(code)):
        return True
    return not set(_DATA_STRUCT.findall(code)).isdisjoint(_UNIFORM_TYPE.findall(code))


@cached_on_owner
def clues(text: Text) -> Clues:
    return Clues(text)
