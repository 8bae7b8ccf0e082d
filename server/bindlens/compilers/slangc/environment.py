"""What slangc has defined before it reads a file."""

from bindlens.compilers.slangc import core_module
from bindlens.compilers.slangc.options import options_of
from bindlens.invocation import Invocation, Language
from bindlens.program.model import Request
from bindlens.source.expansion import Settings

# `__has_feature` answers in a condition, but is no macro: `#ifdef __has_feature` does not hold.
_FEATURES = (("__has_feature", frozenset({"hlsl_vk_buffer_pointer"})),)


def request(invocation: Invocation) -> Request:
    """Each module has the macros of its own language, and every imported one is Slang."""
    options = options_of(invocation)
    return Request(
        units=tuple(files for _, files in options.units),
        settings=_settings(invocation, Language.SLANG),
        language=Language.SLANG,
        entries=invocation.entries,
        glsl_names=options.allow_glsl or Language.GLSL in dict(options.units),
        prelude=core_module.PRELUDE,
        intrinsics=core_module.INTRINSICS,
        specializations=invocation.entries[-1].specializations if invocation.entries else (),
        unscoped_enums=options.unscoped_enums,
        module_settings=tuple(
            (files[0], _settings(invocation, language))
            for language, files in options.units
            if language is not Language.SLANG
        ),
    )


def _settings(invocation: Invocation, language: Language) -> Settings:
    predefined = (
        ("__COUNTER__", None),
        ("__has_include", None),
        ("__HLSL_VERSION", "2018"),
        ("__SLANG_COMPILER__", "1"),
        ("__HLSL__", "1" if language is Language.HLSL else "0"),
        ("__SLANG__", "1" if language is Language.SLANG else "0"),
    )
    return Settings(
        defines=predefined + invocation.defines,
        include_paths=invocation.include_paths,
        include_aliases=invocation.include_aliases,
        integer_bits=32,
        plain_integers=True,
        symbols_in_names=True,
        strict_continuation=True,
        features=_FEATURES,
    )
