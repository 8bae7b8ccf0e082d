"""What a file's text suggests before it is preprocessed. Each clue is sought at most once."""

import re
from collections import Counter
from functools import cached_property

from bindlens.invocation import Language
from bindlens.source.text import Text

# Every pattern starts with a literal, which `re` finds many times faster than anything else.
_COMMENT = re.compile(r"/(?<!res:/)(?:/[^\r\n]*|\*.*?(?:\*/|\Z))", re.DOTALL)
_VERSION = re.compile(r"#[ \t]*version[ \t]+(\d{1,3})")
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*["<](?:res://)?([^">\r\n]{1,1024})')
_COMPUTED_INCLUDE = re.compile(r"#[ \t]*include[ \t]+\w")
_IMPORT = re.compile(r'(?:import|__include)[ \t]+"?([\w./\\-]{1,1024})"?[ \t]*;')
_IMPLEMENTING = re.compile(r'implementing[ \t]+[\w."/-]+[ \t]*;')
_VULKAN_SWITCH = re.compile(r"#[ \t]*(?:el)?if[^\r\n]{0,200}?(?i:spirv|vulkan)")
_BOTH_BINDINGS = re.compile(r"vk::binding[^;{]{0,300}register[ \t]*\(")
_VULKAN_ONLY = re.compile(r"vk::(?:constant_id|push_constant(?![^;{]{0,300}register))")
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


class TextClues:
    def __init__(self, text: Text) -> None:
        self._content = text.content

    @cached_property
    def _code(self) -> str:
        return _COMMENT.sub(" ", self._content)

    @cached_property
    def version(self) -> int | None:
        """The number of its `#version` directive."""
        match = _VERSION.search(self._code)
        return int(match[1]) if match else None

    @property
    def looks_like_slang(self) -> bool:
        code = self._code
        return bool(self._imports) or self.is_part or any(word in code for word in _SLANG_WORDS)

    def count_words_of(self, language: Language) -> int:
        """How often it has a word that is typical of HLSL, or of GLSL."""
        return sum(map(self._code.count, _GLSL_WORDS if language is Language.GLSL else _HLSL_WORDS))

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The files that it includes or imports, under any condition."""
        return (*_INCLUDE.findall(self._code), *map(module_file, self._imports))

    @cached_property
    def computes_an_include(self) -> bool:
        """Whether it includes a file that a macro names."""
        return bool(_COMPUTED_INCLUDE.search(self._code))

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


def module_file(name: str) -> str:
    """The file that `import name;` looks for."""
    if name.endswith((".slang", ".slangh")):
        return name
    return f"{name if '/' in name else name.replace('.', '/')}.slang"
