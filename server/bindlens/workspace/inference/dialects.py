"""How each compiler's command line spells a target, an entry point and a file."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bindlens.invocation import (
    PROFILE_STAGES,
    STAGE_EXTENSIONS,
    Compiler,
    Entry,
    FlagOrigin,
    Language,
    Stage,
    Target,
    UncertainFlag,
)
from bindlens.workspace.configuration.templates import ExtraFlags
from bindlens.workspace.inference.names import usual_language

COMPILERS = {
    Language.HLSL: Compiler.DXC,
    Language.SLANG: Compiler.SLANGC,
    Language.GLSL: Compiler.GLSLANG,
    Language.WGSL: Compiler.TINT,
}
_MODEL = "6_6"  # the first with descriptor heaps, which engines test for
FXC_MODELS = {Target.D3D11: "5_0", Target.D3D12: "5_1"}
EFFECT_MODEL = "fx_5_0"
# Examples of shifts that are not known. They are far enough apart that no two classes meet.
SHIFT_EXAMPLES = {f"-fvk-{c}-shift": str(n * 100_000) for n, c in enumerate("btus", 1)}
ANY_SHIFTS = tuple(word for pair in SHIFT_EXAMPLES.items() for word in (*pair, "all"))
_PROFILES = {stage: prefix for prefix, stage in PROFILE_STAGES.items()}
_GLSLANG_STAGES = {stage: name for name, stage in STAGE_EXTENSIONS.items()}


class Dialect(NamedTuple):
    targets: Mapping[Target, str]  # the flags of each, the default first
    entry: Callable[[Entry, str | None], tuple[str, ...]]  # given the shader model, if known
    names_entry: re.Pattern[str]  # matches an argument that settles the entry point or stage
    file: Callable[[str, Language], tuple[str, ...]] = lambda path, language: (path,)
    library: Callable[[str | None], tuple[str, ...]] = lambda model: ()  # all its entry points

    def target_flags(self, target: Target, model: str | None) -> list[str]:
        return self.targets[target].replace(_MODEL, model or _MODEL).split()


def unknown_shifts(origin: FlagOrigin) -> ExtraFlags:
    """Stands for the flags of a Vulkan build that exists but has not been seen."""
    return ExtraFlags(Target.VULKAN, Compiler.DXC, uncertain=(UncertainFlag(origin, ANY_SHIFTS),))


def _dxc_entry(entry: Entry, model: str | None) -> tuple[str, ...]:
    if entry.stage is None:
        return ("-E", entry.name)
    if entry.stage in _PROFILES:
        return ("-T", f"{_PROFILES[entry.stage]}_{model or _MODEL}", "-E", entry.name)
    return ("-T", f"lib_{model or ('6_8' if entry.stage is Stage.NODE else _MODEL)}")


def _fxc_entry(entry: Entry, model: str | None) -> tuple[str, ...]:
    """fxc ignores `-E` for an effect. There it only chooses the shader that is shown."""
    if model == EFFECT_MODEL:
        return "-T", model, "-E", entry.name
    if entry.stage in _PROFILES:
        profile = f"{_PROFILES[entry.stage]}_{model or FXC_MODELS[Target.D3D11]}"
        return "-T", profile, "-E", entry.name
    return "-E", entry.name


def _slangc_entry(entry: Entry, model: str | None) -> tuple[str, ...]:
    return ("-entry", entry.name, *(("-stage", entry.stage.value) if entry.stage else ()))


def _slangc_file(path: str, language: Language) -> tuple[str, ...]:
    return (path,) if usual_language(path) is language else ("-lang", language.value, path)


def _glslang_entry(entry: Entry, model: str | None) -> tuple[str, ...]:
    return ("-S", _GLSLANG_STAGES[entry.stage]) if entry.stage in _GLSLANG_STAGES else ()


def glslc_start(path: str, entry: Sequence[str], target: Target) -> tuple[str, ...]:
    """How glslc is given a file, and the stage that glslang's `entry` flags name."""
    stages = (f"-fshader-stage={stage}" for stage in entry[1:])
    environment = "opengl" if target is Target.OPENGL else "vulkan1.2"
    return "glslc", *stages, path, f"--target-env={environment}"


DIALECTS = {
    Compiler.DXC: Dialect(
        {Target.D3D12: "", Target.VULKAN: "-spirv"},
        _dxc_entry,
        re.compile(r"(?:--?|/)T(?:$|=?[a-z]+_)"),
        library=lambda model: ("-T", f"lib_{model or _MODEL}"),
    ),
    Compiler.FXC: Dialect(
        dict.fromkeys(FXC_MODELS, ""), _fxc_entry, re.compile(r"[-/]T(?:$|[a-z]+_)")
    ),
    Compiler.GLSLANG: Dialect(
        {Target.VULKAN: "-V --target-env vulkan1.2", Target.OPENGL: ""},
        _glslang_entry,
        re.compile(rf"-S$|-fshader-stage|.*\.(?:{'|'.join(STAGE_EXTENSIONS)})(?:\.glsl)?$"),
    ),
    # WGSL marks its entry points, so no command line leaves them open.
    Compiler.TINT: Dialect({Target.WEBGPU: ""}, lambda entry, model: (), re.compile("")),
    Compiler.SLANGC: Dialect(
        {
            Target.D3D12: f"-target hlsl -profile sm_{_MODEL}",
            Target.VULKAN: "-target spirv",
            Target.METAL: "-target metal",
            Target.WEBGPU: "-target wgsl",
            Target.D3D11: "-target hlsl -profile sm_5_0",
        },
        _slangc_entry,
        re.compile("-entry$|-stage$"),
        _slangc_file,
    ),
}


def compiler_for(usual: Compiler, target: Target) -> Compiler:
    """For a target that a file's usual compiler may lack. dxc and fxc stand in for each other."""
    hlsl = (Compiler.DXC, Compiler.FXC)
    candidates = (usual, *(hlsl if usual in hlsl else ()))
    return next((one for one in candidates if target in DIALECTS[one].targets), Compiler.SLANGC)


def targets_of(usual: Compiler) -> list[Target]:
    """Its own, and those of the compiler that stands in for it."""
    shared = (one for one in Target if compiler_for(usual, one) is not Compiler.SLANGC)
    return list(dict.fromkeys((*DIALECTS[usual].targets, *shared)))
