"""What fxc has defined before it reads a file, and how its preprocessor behaves."""

from dataclasses import replace

from bindlens.compilers.fxc import unity
from bindlens.compilers.fxc.command_line import options_of
from bindlens.compilers.hlsl.allocator import EFFECT_TYPES
from bindlens.compilers.stage_parameters import PATCHES, STREAMS
from bindlens.invocation import Invocation, Language
from bindlens.program.model import Request
from bindlens.source.expansion import PragmaOnce, Settings

_MACROS = (("DIRECT3D", ""), ("D3DX", ""), ("D3DX_VERSION", "0x0a2f"), ("HLSL_VERSION", "2"))
# Effects of Direct3D 9 give a texture its shape in lower case, and read it through a sampler.
NOT_DATA = EFFECT_TYPES | {"texture1D", "texture2D", "texture3D", "textureCUBE"}
_INTRINSICS = NOT_DATA | PATCHES | STREAMS


def request(invocation: Invocation) -> Request:
    options = options_of(invocation)
    settings = Settings(
        defines=(*_MACROS, *invocation.defines),
        include_paths=invocation.include_paths,
        include_aliases=invocation.include_aliases,
        search_includers=True,
    )
    if unity.is_unity(invocation):  # It preprocesses the file itself, in the standard way.
        settings = replace(settings, defines=(*unity.MACROS, *invocation.defines))
    else:
        settings = replace(
            settings,
            expand_before_paste=True,
            integer_bits=32,
            unsigned_integers=True,
            pragma_once=PragmaOnce.EITHER if invocation.guessed else PragmaOnce.IGNORED,
        )
    return Request(
        (invocation.files,),
        settings,
        Language.HLSL,
        invocation.entries,
        intrinsics=_INTRINSICS,
        first_order=None if options.flags.isdisjoint(("-Zpr", "-Zpc")) else options.order,
        macro=options.root_signature,
        is_effect=options.is_effect,
    )
