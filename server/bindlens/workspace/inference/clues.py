"""What a file's text suggests before it is preprocessed. Each clue is sought at most once."""

import re
from collections import Counter
from functools import cached_property

from bindlens.caches import cached_on_owner
from bindlens.invocation import Language
from bindlens.source.text import Text
from bindlens.workspace.inference.names import Sort, extension, sort_of, usual_language

# Every pattern starts with a literal, which `re` finds many times faster than anything else.
_COMMENT = re.compile(r"/(?:/[^\r\n]*|\*.*?(?:\*/|\Z))", re.DOTALL)
_VERSION = re.compile(r"#[ \t]*version[ \t]+(\d{1,3})")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<]([^">\r\n]{1,1024})')
_IMPORT = re.compile(r'(?:import|__include)[ \t]+"?([\w./\\-]{1,1024})"?[ \t]*;')
_IMPLEMENTING = re.compile(r'implementing[ \t]+[\w."/-]+[ \t]*;')
_VULKAN_SWITCH = re.compile(r"#[ \t]*(?:el)?if[^\r\n]{0,200}?(?i:spirv|vulkan)")
_BOTH_BINDINGS = re.compile(r"vk::binding[^;{]{0,300}register[ \t]*\(")
_VULKAN_ONLY = re.compile(r"vk::(?:constant_id|push_constant(?![^;{]{0,300}register))")
_PLAIN_UNIFORM = re.compile(r"uniform\s+(?:\w+p\s+)?(?:[iub]?vec\d|mat\d|float|u?int|bool)\b")
_DESCRIPTOR_SET = re.compile(r"set\s*=\s*\d+\s*[,)]")
_CALL_BACKWARDS = re.compile(r"\(\s*(\w+)")
_SHADER_ATTRIBUTE = re.compile(r"\[\s*shader\s*\(")
_SYSTEM_VALUE = re.compile(r":\s*[Ss][Vv]_")
_KERNEL = re.compile(r"numthreads[^\]]{1,200}\]\s*void\s+(\w+)")

_SLANG_WORDS = ("ParameterBlock<", "DescriptorHandle<", "__generic", "__exported", "typealias ")
_HLSL_WORDS = (
    *("float2", "float3", "float4", "cbuffer ", "register(", "SV_", "numthreads", "[[vk::"),
    *("Texture2D", "Texture3D", "TextureCube", "SamplerState", "StructuredBuffer", "ByteAddress"),
)
_GLSL_WORDS = ("vec2", "vec3", "vec4", "mat4", "layout(", "layout (", "gl_", "sampler2D ")


class Clues:
    def __init__(self, text: Text) -> None:
        self._path = text.path
        self._content = text.content

    @cached_property
    def _code(self) -> str:
        return _COMMENT.sub(" ", self._content)

    @cached_property
    def language(self) -> Language | None:
        """None if nothing suggests that this is a shader."""
        code, usual = self._code, usual_language(self._path)
        if sort_of(self._path) is Sort.SHARED:
            return None
        versioned = _VERSION.search(code)
        if usual is Language.SLANG and (not versioned or self.marks_entries or self.kernels):
            return usual
        looks_slang = self._imports or self.is_part or any(word in code for word in _SLANG_WORDS)
        hlsl = sum(map(code.count, _HLSL_WORDS))
        if looks_slang and (usual or hlsl):
            return Language.SLANG
        glsl = sum(map(code.count, _GLSL_WORDS))
        if versioned or glsl > hlsl:
            # glslang takes a file of this name for HLSL whatever is in it; slangc reads GLSL too.
            return Language.SLANG if extension(self._path) == "hlsl" else Language.GLSL
        return Language.HLSL if hlsl > glsl else usual

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The files that it includes or imports, under any condition."""
        return (*_INCLUDE.findall(self._code), *map(module_file, self._imports))

    @cached_property
    def _imports(self) -> list[str]:
        code = self._code
        return _IMPORT.findall(code) if "import" in code or "__include" in code else []

    @cached_property
    def is_part(self) -> bool:
        """Whether it is one file of a Slang module that another file starts."""
        return bool(_IMPLEMENTING.search(self._code))

    @cached_property
    def calls(self) -> Counter[str]:
        """How often each name stands before a bracket. Once is a function that nothing calls."""
        return Counter(name[::-1] for name in _CALL_BACKWARDS.findall(self._code[::-1]))

    @cached_property
    def may_have_entry(self) -> bool:
        return (
            "main" in self.calls
            or bool(_SYSTEM_VALUE.search(self._code))
            or self.marks_entries
            or bool(self.kernels)
        )

    @cached_property
    def marks_entries(self) -> bool:
        return bool(_SHADER_ATTRIBUTE.search(self._code))

    @cached_property
    def kernels(self) -> tuple[str, ...]:
        """The functions that follow a `[numthreads]`."""
        return tuple(dict.fromkeys(_KERNEL.findall(self._code)))

    @cached_property
    def names_vulkan(self) -> bool:
        marks = ("[vk::", "[vk_", "Sampler2D ", "SubpassInput", "[SpecializationConstant]")
        return any(mark in self._content and mark in self._code for mark in marks)

    @cached_property
    def switches_on_vulkan(self) -> bool:
        """Such code is written for Direct3D first, and built for Vulkan with flags unknown."""
        return bool(_VULKAN_SWITCH.search(self._content))

    @cached_property
    def binds_for_both(self) -> bool:
        both = self.names_vulkan and _BOTH_BINDINGS.search(self._code)
        return bool(both) and not _VULKAN_ONLY.search(self._code)

    @cached_property
    def is_for_opengl(self) -> bool:
        code = self._code
        if "push_constant" in code or _DESCRIPTOR_SET.search(code):
            return False
        version = _VERSION.search(code)
        old = version and int(version[1]) < 420 and int(version[1]) not in (310, 320)

        return bool(old or _PLAIN_UNIFORM.search(code) or "gl_VertexID" in code)


@cached_on_owner
def clues(text: Text) -> Clues:
    return Clues(text)


def module_file(name: str) -> str:
    """The file that `import name;` looks for."""
    if name.endswith((".slang", ".slangh")):
        return name
    return f"{name if '/' in name else name.replace('.', '/')}.slang"
