"""Chooses, from all that a project's files tell, what applies to one shader."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from bindlens import compilers
from bindlens.checks.device import HostHabit
from bindlens.invocation import CommandError, Compiler, FlagOrigin, Language, Target
from bindlens.workspace.builds import matching
from bindlens.workspace.builds.evidence import Evidence, Format, format_of
from bindlens.workspace.builds.flags import Call, merged, missing_from
from bindlens.workspace.builds.proximity import Proximity
from bindlens.workspace.configuration.templates import CommandTemplate, PartialCommand
from bindlens.workspace.inference.dialects import COMPILERS, unknown_shifts

_ABOUT_SHADERS = re.compile("shader|compil|[df]xc", re.IGNORECASE)


class _Configured(NamedTuple):
    configuration: str  # of MSBuild, or Ninja's build folder; empty for a script
    call: Call


class _ScriptCalls(NamedTuple):
    """The calls of scripts that may compile a shader, by how they give their file."""

    by_name: list[Call]
    by_pattern: list[Call]
    for_any: list[Call]


class Selection:
    def __init__(
        self,
        shader: str,
        evidence: Sequence[Evidence],
        shader_folders: Collection[str],
        *,
        is_unread: bool = False,
    ) -> None:
        """`is_unread` says that there is no evidence only because none was looked for yet."""
        self._shader = shader
        self._evidence = evidence
        self._proximity = Proximity(shader, shader_folders)
        self._is_unread = is_unread
        self._scripts: dict[Language | None, list[PartialCommand]] = {}

    @cached_property
    def whole_commands(self) -> list[CommandTemplate]:
        """Configurations that pass the same flags count as one."""
        if not all(call.arguments for _, call in self._generated):
            return []
        distinct: dict[Hashable, _Configured] = {}
        for one in self._generated:
            with suppress(CommandError):
                parsed = compilers.parse_command(one.call.arguments, one.call.directory)
                distinct.setdefault(replace(parsed, arguments=(), directory=""), one)
        calls = list(distinct.values())
        return [
            CommandTemplate(
                call.arguments,
                call.directory,
                call.origin.path,
                variant,
                complete=True,
                line=call.origin.line,
                origins=call.origins(),
            )
            for (_, call), variant in zip(calls, _variant_names(calls), strict=True)
        ]

    def scripts(self, language: Language | None) -> list[PartialCommand]:
        """One partial command for each call that names the shader, and one for all the rest."""
        if language not in self._scripts:
            self._scripts[language] = self._from_scripts(language) if language else [self.apis()]
        return self._scripts[language]

    def shadermake(self, config: str) -> PartialCommand:
        """What the runs of ShaderMake add to the lines of a `.cfg`."""
        every = [call for one in self._evidence for call in one.calls if call.by_shadermake]
        calls = [one for one in every if any(matching.matches(glob, config) for glob in one.inputs)]
        compiler = calls[0].compiler if calls else None
        built = self._with_calls([call for call in calls if call.compiler is compiler], compiler)
        if calls:
            return built
        # ShaderMake shifts registers by default, and the run that says by how much was not found.
        shifts = unknown_shifts(FlagOrigin("--*RegShift", config, 0))
        return built._replace(flags=(*built.flags, shifts))

    @cached_property
    def habits(self) -> HostHabit:
        return reduce(or_, {one.habits for one in self._evidence}, HostHabit.NONE)

    def apis(self) -> PartialCommand:
        """Only what the host's graphics APIs say."""
        return self._with_calls((), None)

    @cached_property
    def _generated(self) -> list[_Configured]:
        """The calls of Ninja, else those of MSBuild. They give every file by its name."""
        by_ninja = [
            _Configured(os.path.basename(os.path.dirname(one.path)), call)
            for one in self._evidence
            if one.by_file is not None
            for call in one.by_file.calls(self._shader)
        ]
        projects = (one.project for one in self._evidence if one.project)
        return by_ninja or [
            _Configured(*pair) for project in projects for pair in project.calls(self._shader)
        ]

    @cached_property
    def _stray_flags(self) -> list[FlagOrigin]:
        return [
            flag
            for one in self._evidence
            for flag in one.stray_flags
            if self._proximity.serves(one.path)
        ]

    @cached_property
    def _host_calls(self) -> list[Call]:
        return [call for one in self._evidence if one.format is Format.HOST for call in one.calls]

    def _from_scripts(self, language: Language) -> list[PartialCommand]:
        usual = self._hlsl_compiler if language is Language.HLSL else COMPILERS[language]
        found = self._script_calls({usual, Compiler.SLANGC}, usual)
        named = [one for one in self._generated if one.call.compiler is usual]
        named = named or [_Configured("", call) for call in found.by_name]
        surest = [*(one.call for one in named), *found.by_pattern]
        compiler = surest[0].compiler if surest else usual
        named = _distinct(one for one in named if one.call.compiler is compiler)
        rest = self._for_other_targets(compiler, found, is_named=bool(named))
        own = [
            rest._replace(
                entry=call.entry,
                is_library=call.is_library,
                flags=(*call.extra_flags(), missing_from([call], self._stray_flags)),
                only_for=call.target,
                variant=variant,
            )
            for (_, call), variant in zip(named, _variant_names(named), strict=True)
        ]
        return own if any(one.only_for is None for one in own) else [*own, rest]

    def _for_other_targets(
        self, compiler: Compiler, found: _ScriptCalls, *, is_named: bool
    ) -> PartialCommand:
        """What holds on each target for which no call names the shader."""
        calls = [call for call in found.by_pattern if call.compiler is compiler]
        covered, unspecific = {call.target for call in calls}, found.for_any + self._host_calls
        calls += self._likeliest(
            call
            for call in (self._host_calls if is_named or calls else unspecific)
            if call.compiler is compiler and call.target not in covered
        )
        partial = self._with_calls(calls, compiler, elsewhere=unspecific)
        partial = partial._replace(flags=(*partial.flags, missing_from(calls, self._stray_flags)))
        if compiler is Compiler.FXC and (target := self._called_compilers.get(compiler)):
            return partial._replace(built_for=partial.built_for or (target,))
        return partial

    @cached_property
    def _hlsl_compiler(self) -> Compiler:
        """fxc, if the surest evidence of how the shader is compiled has it, and lacks dxc."""
        pair = {Compiler.DXC, Compiler.FXC}
        found = self._script_calls(pair, Compiler.DXC)
        for_any = found.for_any + self._script_calls(pair, Compiler.FXC).for_any
        likeliest = self._likeliest(for_any + self._host_calls)
        surest_first = (
            {one.call.compiler for one in self._generated},
            {call.compiler for call in found.by_name},
            {call.compiler for call in found.by_pattern},
            {call.compiler for call in likeliest} | {*self._called_compilers},
        )
        surest = next((one & pair for one in surest_first if one & pair), pair)
        return Compiler.DXC if Compiler.DXC in surest else Compiler.FXC

    @cached_property
    def _called_compilers(self) -> dict[Compiler, Target | None]:
        """The compilers that the nearest host code calls, of that which serves the shader."""
        near = self._proximity
        users = (one for one in self._evidence if one.hlsl_compilers and near.serves(one.path))
        found: dict[Compiler, Target | None] = {}
        for user in near.nearest(users, lambda one: one.path):
            for compiler, target in user.hlsl_compilers.items():
                found[compiler] = found.get(compiler) or target
        return found

    def _script_calls(self, if_named: Collection[Compiler], usual: Compiler) -> _ScriptCalls:
        """A call that may be for any file counts only if it runs the `usual` compiler."""
        found = _ScriptCalls([], [], [])
        for one in self._evidence:
            for call in one.calls if one.format is not Format.HOST else ():
                if call.by_shadermake or call.compiler not in if_named:
                    continue
                patterns = [glob for glob in call.inputs if self._is_named_by(glob, one.path)]
                if any(map(matching.is_exact, patterns)):
                    found.by_name.append(call)
                elif not all(map(matching.is_open, patterns)):
                    found.by_pattern.append(call)
                elif call.compiler is usual and any(map(self._fits_open_pattern, call.inputs)):
                    found.for_any.append(call)
        return found

    def _fits_open_pattern(self, pattern: str) -> bool:
        return matching.is_open(pattern) and matching.matches(pattern, self._shader)

    def _is_named_by(self, pattern: str, script: str) -> bool:
        """A script that has no shaders beside or below it may well be run from a folder above."""
        if pattern.startswith("**"):
            return self._proximity.serves(script) and matching.matches(pattern, self._shader)
        if matching.matches(pattern, self._shader):
            return True
        folder = os.path.join(os.path.dirname(script), "")
        if not pattern.startswith(folder) or self._proximity.has_shaders(folder[:-1]):
            return False
        return self._is_named_by(f"**/{pattern.removeprefix(folder)}", script)

    def _likeliest(self, calls: Iterable[Call]) -> list[Call]:
        """Of calls that do not say what they compile, those that likeliest compile the shader."""
        serving = [call for call in calls if self._proximity.serves(call.origin.path)]
        near = self._proximity.nearest(serving, lambda call: call.origin.path)
        ranks = [self._rank(call.origin.path) for call in near]
        best: dict[Target | None, int] = defaultdict(int)
        for call, rank in zip(near, ranks, strict=True):
            best[call.target] = max(best[call.target], rank)
        return [call for call, rank in zip(near, ranks, strict=True) if rank == best[call.target]]

    def _rank(self, file: str) -> int:
        """A script above the shader comes first. Other host code may compile shaders of its own."""
        folder, name = os.path.split(file)
        if format_of(name) is not Format.HOST:
            return 2 if self._proximity.is_above(folder) else 1
        return 1 if _ABOUT_SHADERS.search(name) else 0

    def _with_calls(
        self, calls: Sequence[Call], compiler: Compiler | None, elsewhere: Iterable[Call] = ()
    ) -> PartialCommand:
        """For calls of which any may be the one that compiles the shader."""
        by_target = defaultdict(list)
        for call in calls:
            by_target[call.target].append(call)
        flags = [one for alike in by_target.values() for one in merged(alike).extra_flags()]
        if not by_target.keys() & {Target.VULKAN, None}:
            # An engine's shifts hold for every shader that it loads, wherever that is kept.
            far = [c for c in elsewhere if c.target is Target.VULKAN and c.compiler is compiler]
            flags += merged(far).doubted().extra_flags() if far else ()
        if self._is_unread:
            flags.append(unknown_shifts(FlagOrigin("-fvk-*-shift", self._shader, 0)))
        targets = tuple(target for target in by_target if target)
        return PartialCommand(
            compiler=compiler, flags=tuple(flags), built_for=targets, apis=self._apis
        )

    @cached_property
    def _apis(self) -> tuple[tuple[Target, FlagOrigin], ...]:
        """The graphics APIs of the nearest host code that uses any."""
        users = [one for one in self._evidence if one.apis]
        found: dict[Target, FlagOrigin] = {}
        for user in self._proximity.nearest(users, lambda one: one.path):
            for api, line in user.apis.items():
                found.setdefault(api, FlagOrigin(api.label, user.path, line))
        if Target.D3D12 in found:  # then Direct3D 11 is there for Direct2D or for video
            found.pop(Target.D3D11, None)
        return tuple((api, found[api]) for api in Target if api in found)


def _distinct(calls: Iterable[_Configured]) -> list[_Configured]:
    """The first of those that differ only in their output file."""
    found: dict[Hashable, _Configured] = {}
    for one in calls:
        flags = (flag for flag in (*one.call.flags, *one.call.uncertain) if flag.name != "-o")
        found.setdefault((one.call.target, *(flag.arguments for flag in flags)), one)
    return list(found.values())


def _variant_names(calls: Sequence[_Configured]) -> Iterator[str]:
    """Configurations are named only where they differ, and without the platform if that will do."""
    rivals = defaultdict(list)
    for name, call in calls:
        rivals[call.target, call.entry].append(name)
    for name, call in calls:
        names = set(rivals[call.target, call.entry])
        short = {one.partition("|")[0] for one in names}
        shown = name.partition("|")[0] if len(short) == len(names) else name
        yield shown.replace(" ", "-") if len(names) > 1 else ""
