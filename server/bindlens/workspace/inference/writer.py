"""Writes a shader's command lines from what is known of them and what was guessed."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bindlens import compilers
from bindlens.caches import Caches, cached
from bindlens.invocation import Compiler, Entry, Invocation, Language, Target, UncertainFlag
from bindlens.workspace.configuration.templates import ExtraFlags, PartialCommand
from bindlens.workspace.inference.clues import FIRST_OF_DXC, LAST_OF_FXC, OLDEST_MODEL
from bindlens.workspace.inference.dialects import (
    COMPILERS,
    DIALECTS,
    FXC_MODELS,
    compiler_for,
    glslc_start,
    unknown_shifts,
)
from bindlens.workspace.inference.targets import checked_targets
from bindlens.workspace.model import Choice, Command

# Once the user gives one flag of such a family, the build's flags of that family do not count.
_FAMILY = re.compile(r"-fvk-[btus](-shift)|-fvk-use-\w+(-layout)|(-Zp)[rc]|(-matrix-layout)-.*")
_FLAG = re.compile(r"-.*|/\w+")  # dxc and fxc read `/Zpr` as `-Zpr`


class Guess(NamedTuple):
    """What a shader's own code suggests."""

    entries: tuple[Entry, ...] = ()  # those that the command line must name
    targets: tuple[Target, ...] = ()  # those that the code is written for
    roots: tuple[str, ...] = ()  # the folders that its includes and imports are relative to
    model: str = OLDEST_MODEL  # the oldest shader model that can compile it


class CommandWriter:
    def __init__(
        self,
        path: str,
        language: Language,
        partials: Sequence[PartialCommand],
        choice: Choice,
        caches: Caches,
    ) -> None:
        self.path = path
        self.language = language
        # WGSL has one compiler and one target, and no other language has that compiler.
        if Compiler.TINT in (choice.compiler, COMPILERS[language]):
            choice = Choice(COMPILERS[language])
        self.compiler = choice.compiler or partials[0].compiler or COMPILERS[language]
        # A host that calls fxc may have dxc compile its newer shaders in a way that was not seen.
        self._may_be_dxc = not (choice.compiler or any(one.entry or one.model for one in partials))
        self._partials = partials
        self._chosen = choice.target
        self._caches = caches
        self._directory = os.path.dirname(path) if os.path.isabs(path) else os.getcwd()

    def commands(self, guess: Guess) -> Iterator[Command]:
        """One for each partial command, entry point and target. The checked targets come first."""
        usual = self._usual(guess)
        own = DIALECTS[usual].targets
        checked = checked_targets(self.path, usual, self._partials, guess.targets, guess.model)
        # GLSL is written for one API, and so is HLSL for fxc: the other would only mislead.
        others = () if usual in (Compiler.GLSLANG, Compiler.FXC) else own
        shown = (*(target for target in others if target is not Target.D3D11), self._chosen)
        described = {partial.only_for for partial in self._partials}
        for targets in (checked, [one for one in dict.fromkeys(shown) if one not in checked]):
            for partial in self._partials:
                for target in filter(None, targets):
                    if partial.only_for is (target if target in described else None):
                        yield from self._commands(partial, target, guess, target in checked)

    def _usual(self, guess: Guess) -> Compiler:
        is_too_new = self.compiler is Compiler.FXC and guess.model == FIRST_OF_DXC
        return Compiler.DXC if is_too_new and self._may_be_dxc else self.compiler

    def _commands(
        self, partial: PartialCommand, target: Target, guess: Guess, is_checked: bool
    ) -> Iterator[Command]:
        compiler = compiler_for(self._usual(guess), target)
        dialect, settings = DIALECTS[compiler], partial.settings
        if target not in dialect.targets:
            return
        found = [one for one in partial.flags if one.target is target]
        found = [one for one in found if one.compiler in (None, compiler)]
        found += _unseen_build(partial, target, guess) if compiler is Compiler.DXC else ()
        named_model = partial.model or next((one.model for one in found if one.model), None)
        model = _fitting_model(named_model, compiler, target)
        is_glslc = any(one.needs_glslc for one in found)
        own_program = "glslc" if is_glslc else compiler
        given = [word for program, word in partial.arguments if program == own_program]
        # The compilers disagree on which of two defines wins, so only the later one is kept.
        every_define = (*(define for one in found for define in one.defines), *settings.defines)
        defines = {define.partition("=")[0].strip(): define for define in every_define if define}
        ending = (
            *(f"-D{define}" for define in defines.values()),
            *(f"-I{folder}" for folder in settings.include_paths),
            *_not_overridden([word for one in found for word in one.arguments], given),
            *(f"-I{folder}" for folder in guess.roots),
            *given,
        )
        uncertain = tuple(
            UncertainFlag(flag.origin, example)
            for one in found
            for flag in one.uncertain
            if (example := _not_overridden(flag.example, given))
        )
        entries = [partial.entry] if partial.entry else guess.entries
        spellings = dict.fromkeys(dialect.entry(entry, model) for entry in entries) or [()]
        for entry in [dialect.library(model)] if partial.is_library else spellings:
            file, for_target = dialect.file(self.path, self.language), dialect.target_flags
            start = (compiler.value, *file, *entry, *for_target(target, model))
            arguments = (*(glslc_start(self.path, entry, target) if is_glslc else start), *ending)
            invocation = parsed(
                self._caches, arguments, self._directory, settings.include_aliases, uncertain
            )
            # Without a stage, fxc has no profile that could ask for Direct3D 12.
            if invocation.target is target or compiler is Compiler.FXC:
                yield Command(
                    invocation,
                    variant=partial.variant,
                    checked=is_checked,
                    origins=(*(one for flags in found for one in flags.origins), *settings.origins),
                    model_is_guessed=model is None,
                )


@cached(2048)
def parsed(
    arguments: tuple[str, ...],
    directory: str,
    aliases: tuple[tuple[str, str], ...],
    uncertain: tuple[UncertainFlag, ...] = (),
    *,
    guessed: bool = True,
) -> Invocation:
    invocation = compilers.parse_command(arguments, directory)
    return replace(invocation, include_aliases=aliases, guessed=guessed, uncertain_flags=uncertain)


def _fitting_model(model: str | None, compiler: Compiler, target: Target) -> str | None:
    """The shader model that was named, unless it belongs to another compiler or target."""
    is_new = model is not None and model.startswith("6")
    if compiler is not Compiler.FXC:
        return model if is_new else None
    fits = model and not is_new and (model == LAST_OF_FXC) == (target is Target.D3D12)
    return model if fits else FXC_MODELS[target]


def _unseen_build(partial: PartialCommand, target: Target, guess: Guess) -> list[ExtraFlags]:
    """Code that was written for Direct3D can work on Vulkan only if something shifts its slots."""
    is_told = partial.settings.targets or ("dxc", "-spirv") in partial.arguments
    if target is not Target.VULKAN or is_told or target in (*partial.built_for, *guess.targets):
        return []
    if partial.only_for or any(one.uncertain for one in partial.flags if one.target is target):
        return []
    places = (origin for api, origin in partial.apis if api is target)
    return [unknown_shifts(replace(origin, flag="-fvk-*-shift")) for origin in places]


def _not_overridden(arguments: Iterable[str], given: Sequence[str]) -> tuple[str, ...]:
    """Without each flag, and its values, whose family is among the flags that the user gives."""
    families, kept, is_dropped = set(map(_family, filter(_FLAG.fullmatch, given))), [], False
    for word in arguments:
        if _FLAG.fullmatch(word):
            is_dropped = _family(word) in families and not word.startswith("-I")
        kept += [] if is_dropped else [word]
    return tuple(kept)


def _family(flag: str) -> str:
    found = _FAMILY.fullmatch(dashed := f"-{flag[1:]}")
    return found[found.lastindex or 0] if found else dashed
