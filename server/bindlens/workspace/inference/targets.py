"""Decides which targets a shader without a command line is checked for."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from bindlens.invocation import STAGE_EXTENSIONS, Compiler, Language, Target
from bindlens.workspace.configuration.templates import PartialCommand
from bindlens.workspace.inference.clues import OLDEST_MODEL, Clues
from bindlens.workspace.inference.dialects import targets_of
from bindlens.workspace.inference.names import extension

_API_WORDS = {
    **dict.fromkeys(("gl", "gles", "ogl", "opengl"), Target.OPENGL),
    **dict.fromkeys(("vk", "vulkan"), Target.VULKAN),
}


def checked_targets(
    path: str,
    compiler: Compiler,
    partials: Sequence[PartialCommand],
    written_for: Sequence[Target],
    model: str,
) -> list[Target]:
    """What the user asks for; else what the project builds and uses; else what the code says.

    `model` is the oldest shader model that can compile the code.
    """
    own, last = targets_of(compiler), partials[-1]
    if (compiler, "-spirv") in last.arguments:
        return [Target.VULKAN]
    if asked := [target for target in last.settings.targets if target in own]:
        return asked
    built = {*last.built_for, *(partial.only_for for partial in partials)}
    if compiler is Compiler.GLSLANG:
        return _glsl_targets(path, [one for one in own if one in built], written_for, last)
    if compiler is Compiler.FXC:  # Whichever Direct3D runs it, the shader model decides its rules.
        by_code = Target.D3D11 if model == OLDEST_MODEL else Target.D3D12
        return [one for one in own if one in built] or [by_code]
    # Files that are named as glslang expects say more of themselves than the host does.
    if extension(path) not in STAGE_EXTENSIONS:
        built |= api_targets(compiler, last, model)
    return [one for one in own if one in built] or [one for one in written_for if one in own]


def _glsl_targets(
    path: str, built: list[Target], written_for: Sequence[Target], partial: PartialCommand
) -> list[Target]:
    """GLSL says more of itself than the host does, which only chooses where the code fits both."""
    if built and (built != [Target.OPENGL] or Target.OPENGL in written_for):
        return built
    apis = {api for api, _ in partial.apis}.intersection(written_for)
    if len(apis) > 1 and (named := _api_in_name(path)):
        return [named]
    return list(apis) if len(apis) == 1 else list(written_for[:1])


def _api_in_name(path: str) -> Target | None:
    """That of the file's name, or else of its nearest folders, as in `GL01_sky.frag`."""
    names = (name.partition(".")[0].lower() for name in PurePath(path).parts[:-4:-1])
    words = (word for name in names for word in re.findall("[a-z]+", name))
    return next(filter(None, map(_API_WORDS.get, words)), None)


def api_targets(compiler: Compiler, partial: PartialCommand, model: str) -> set[Target]:
    """The targets for the host's APIs. HLSL that is too new for Direct3D 11 is taken for 12."""
    if compiler is Compiler.FXC:
        return set()
    apis = {api for api, _ in partial.apis} - {Target.OPENGL}  # A build for it says so itself.
    if Target.D3D11 in apis and compiler is Compiler.DXC and model != OLDEST_MODEL:
        apis = apis - {Target.D3D11} | {Target.D3D12}
    return apis.intersection(targets_of(compiler))


def written_for(path: str, read: Iterable[Clues], language: Language | None) -> tuple[Target, ...]:
    """The targets that a shader's code suggests, given the clues of all its files.

    GLSL is for one of them, and the likelier comes first.
    """
    found = list(read)
    if language is Language.WGSL:
        return (Target.WEBGPU,)
    if language is Language.GLSL:
        return _glsl_written_for(found)
    if extension(path) in STAGE_EXTENSIONS:  # HLSL for Vulkan often keeps glslang's file names
        return (Target.VULKAN,)
    if any(one.names_vulkan for one in found) and not any(one.switches_on_vulkan for one in found):
        both = any(one.binds_for_both for one in found)
        return (Target.D3D12, Target.VULKAN) if both else (Target.VULKAN,)
    return (Target.D3D12,)


def _glsl_written_for(found: Sequence[Clues]) -> tuple[Target, ...]:
    """A header may fit OpenGL's words to Vulkan, so code that includes one can be for either."""
    apis = [one.only_api for one in found if one.only_api]
    if apis and (apis[0] is Target.VULKAN or Target.VULKAN not in apis or found[0].sections.stages):
        return (apis[0],)
    either = Target.VULKAN, Target.OPENGL
    return either[::-1] if any(one.is_old_glsl for one in found) else either
