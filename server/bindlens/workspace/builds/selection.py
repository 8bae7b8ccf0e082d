"""Chooses, from all that a project's files tell, what applies to one shader."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, reduce
from operator import or_

from bindlens import compilers
from bindlens.checks.device import HostHabit
from bindlens.invocation import CommandError, Compiler, FlagOrigin, Language, Target
from bindlens.workspace.builds import matching
from bindlens.workspace.builds.evidence import Evidence, Format, format_of
from bindlens.workspace.builds.flags import Call, merged, stray
from bindlens.workspace.configuration.templates import CommandTemplate, PartialCommand
from bindlens.workspace.inference.dialects import COMPILERS, unknown_shifts
from bindlens.workspace.tree import ancestors

_ABOUT_SHADERS = re.compile("shader|compil|[df]xc", re.IGNORECASE)
_Named = tuple[str, Call]  # a call, and the configuration or build folder that has it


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
        self._shader_folders = shader_folders
        self._is_unread = is_unread
        self._depths = {folder: -steps for steps, folder in enumerate(ancestors(shader))}
        self._scripts: dict[Language | None, list[PartialCommand]] = {}

    @cached_property
    def whole_commands(self) -> list[CommandTemplate]:
        """Configurations that pass the same flags count as one."""
        if not all(call.arguments for _, call in self._generated):
            return []
        distinct: dict[Hashable, _Named] = {}
        for name, call in self._generated:
            with suppress(CommandError):
                parsed = compilers.parse_command(call.arguments, call.directory)
                distinct.setdefault(replace(parsed, arguments=(), directory=""), (name, call))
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
    def _generated(self) -> list[_Named]:
        """The calls of Ninja, else those of MSBuild. They give every file by its name."""
        by_ninja = [
            (os.path.basename(os.path.dirname(one.path)), call)
            for one in self._evidence
            if one.by_file is not None
            for call in one.by_file.calls(self._shader)
        ]
        projects = (one.project for one in self._evidence if one.project)
        return by_ninja or [named for project in projects for named in project.calls(self._shader)]

    @cached_property
    def _stray_flags(self) -> list[FlagOrigin]:
        return [
            flag for one in self._evidence for flag in one.stray_flags if self._serves(one.path)
        ]

    def _from_scripts(self, language: Language) -> list[PartialCommand]:
        usual = self._hlsl_compiler if language is Language.HLSL else COMPILERS[language]
        exact, by_pattern, unnamed = self._script_calls({usual, Compiler.SLANGC}, usual)
        exact = [named for named in self._generated if named[1].compiler is usual] or exact
        compiler = next((call.compiler for call in (*(c for _, c in exact), *by_pattern)), usual)
        exact = list(
            {_flags_of(c): (n, c) for n, c in exact[::-1] if c.compiler is compiler}.values()
        )
        exact.reverse()
        hosts = [call for one in self._evidence if one.format is Format.HOST for call in one.calls]
        general = [call for call in by_pattern if call.compiler is compiler]
        named_targets = {call.target for call in general}
        for_any = hosts if exact or general else unnamed + hosts
        for_any = [call for call in for_any if call.compiler is compiler]
        general += self._likeliest(one for one in for_any if one.target not in named_targets)
        rest = self._with_calls(general, compiler, elsewhere=(*unnamed, *hosts))
        rest = rest._replace(flags=(*rest.flags, stray(self._stray_flags, general)))
        if compiler is Compiler.FXC and not rest.built_for:
            rest = rest._replace(built_for=tuple(filter(None, [self._libraries.get(compiler)])))
        own = [
            rest._replace(
                entry=call.entry,
                is_library=call.is_library,
                flags=(*call.extra_flags(), stray(self._stray_flags, [call])),
                only_for=call.target,
                variant=variant,
            )
            for (_, call), variant in zip(exact, _variant_names(exact), strict=True)
        ]
        return own if any(one.only_for is None for one in own) else [*own, rest]

    @cached_property
    def _hlsl_compiler(self) -> Compiler:
        """fxc, if the surest evidence of how the shader is compiled has it, and lacks dxc."""
        pair = {Compiler.DXC, Compiler.FXC}
        exact, by_pattern, _ = self._script_calls(pair, Compiler.DXC)
        unnamed = [call for one in pair for call in self._script_calls({one}, one)[2]]
        passed = (call for one in self._evidence if one.format is Format.HOST for call in one.calls)
        general = {call.compiler for call in self._likeliest([*unnamed, *passed])}
        named = ([call for _, call in self._generated], [call for _, call in exact], by_pattern)
        found = (
            *({call.compiler for call in calls} for calls in named),
            general | {*self._libraries},
        )
        surest = next((one & pair for one in found if one & pair), pair)
        return Compiler.DXC if Compiler.DXC in surest else Compiler.FXC

    @cached_property
    def _libraries(self) -> dict[Compiler, Target | None]:
        """The compilers that the nearest host code calls, of that which serves the shader."""
        users = [one for one in self._evidence if one.hlsl_compilers and self._serves(one.path)]
        nearest = max((self._nearness(one.path) for one in users), default=0)
        found: dict[Compiler, Target | None] = {}
        for one in users:
            for compiler, target in one.hlsl_compilers.items():
                if self._nearness(one.path) == nearest:
                    found[compiler] = found.get(compiler) or target
        return found

    def _script_calls(
        self, if_named: Collection[Compiler], usual: Compiler
    ) -> tuple[list[_Named], list[Call], list[Call]]:
        """Those that name the shader, those with a pattern for it, and those for any file."""
        exact, by_pattern, unnamed = [], [], []
        for one in self._evidence:
            for call in one.calls if one.format is not Format.HOST else ():
                if call.by_shadermake or call.compiler not in if_named:
                    continue
                patterns = [glob for glob in call.inputs if self._is_named_by(glob, one.path)]
                if any(map(matching.is_exact, patterns)):
                    exact.append(("", call))
                elif not all(map(matching.is_open, patterns)):
                    by_pattern.append(call)
                elif call.compiler is usual and any(map(self._fits_open_pattern, call.inputs)):
                    unnamed.append(call)
        return exact, by_pattern, unnamed

    def _fits_open_pattern(self, pattern: str) -> bool:
        return matching.is_open(pattern) and matching.matches(pattern, self._shader)

    def _is_named_by(self, pattern: str, script: str) -> bool:
        """A script that has no shaders beside or below it may well be run from a folder above."""
        if pattern.startswith("**"):
            return self._serves(script) and matching.matches(pattern, self._shader)
        if matching.matches(pattern, self._shader):
            return True
        folder = os.path.join(os.path.dirname(script), "")
        if not pattern.startswith(folder) or folder[:-1] in self._shader_folders:
            return False
        return self._serves(script) and matching.matches(
            f"**/{pattern[len(folder) :]}", self._shader
        )

    def _serves(self, file: str) -> bool:
        """A file serves the shaders of the nearest folder at or above it that has any."""
        nearest = (
            one for one in ancestors(file) if one in self._depths or one in self._shader_folders
        )
        return next(nearest, "") in self._depths

    def _nearness(self, file: str) -> int:
        return next((self._depths[one] for one in ancestors(file) if one in self._depths), -1000)

    def _likeliest(self, calls: Iterable[Call]) -> list[Call]:
        """Of calls that do not say what they compile, those that likeliest compile the shader."""
        serving = [call for call in calls if self._serves(call.origin.path)]
        nearest = max((self._nearness(call.origin.path) for call in serving), default=0)
        near = [call for call in serving if self._nearness(call.origin.path) == nearest]
        ranks = [self._rank(call.origin.path) for call in near]
        best: dict[Target | None, int] = defaultdict(int)
        for call, rank in zip(near, ranks, strict=True):
            best[call.target] = max(best[call.target], rank)
        return [call for call, rank in zip(near, ranks, strict=True) if rank == best[call.target]]

    def _rank(self, file: str) -> int:
        """A script above the shader comes first. Other host code may compile shaders of its own."""
        folder, name = os.path.split(file)
        if format_of(name) is not Format.HOST:
            return 2 if folder in self._depths else 1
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
        nearest = max((self._nearness(one.path) for one in users), default=0)
        found: dict[Target, FlagOrigin] = {}
        for one in users:
            for api, line in one.apis.items() if self._nearness(one.path) == nearest else ():
                found.setdefault(api, FlagOrigin(api.label, one.path, line))
        if Target.D3D12 in found:  # then Direct3D 11 is there for Direct2D or for video
            found.pop(Target.D3D11, None)
        return tuple((api, found[api]) for api in Target if api in found)


def _flags_of(call: Call) -> Hashable:
    arguments = tuple(
        flag.arguments for flag in (*call.flags, *call.uncertain) if flag.name != "-o"
    )
    return call.target, arguments


def _variant_names(calls: Sequence[_Named]) -> Iterator[str]:
    """Configurations are named only where they differ, and without the platform if that will do."""
    rivals = defaultdict(list)
    for name, call in calls:
        rivals[call.target, call.entry].append(name)
    for name, call in calls:
        names = set(rivals[call.target, call.entry])
        short = {one.partition("|")[0] for one in names}
        shown = name.partition("|")[0] if len(short) == len(names) else name
        yield shown.replace(" ", "-") if len(names) > 1 else ""
