"""Makes up command lines. A guess is laid out, and then corrected by what its program shows."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from bindlens import compilers
from bindlens.invocation import (
    STAGE_EXTENSIONS,
    Compiler,
    Entry,
    Invocation,
    Language,
    Stage,
    Target,
)
from bindlens.program.model import Program
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.workspace.configuration.templates import CommandTemplate, PartialCommand
from bindlens.workspace.inference import names
from bindlens.workspace.inference.clues import Clues, clues
from bindlens.workspace.inference.entries import find_entries, is_marked
from bindlens.workspace.inference.roots import missing_names, roots_for
from bindlens.workspace.inference.spelling import COMPILERS, DIALECTS
from bindlens.workspace.model import Choice, Command
from bindlens.workspace.tree import Tree

_ROUNDS = 8  # each root that is found may reveal the need for another


class _Guess(NamedTuple):
    entries: tuple[Entry, ...] = ()  # to be named on the command line
    targets: tuple[Target, ...] = ()  # that the code is written for
    roots: tuple[str, ...] = ()


class _Settled(NamedTuple):
    guess: _Guess
    premise: object  # if this changes, the guess is no good even to start from
    evidence: object  # while this stands, it need not be corrected


class Guesser:
    """Starts from its last guess at a file, so that a keystroke builds no more than it shows."""

    def __init__(self, files: Files, tree: Tree, build: Callable[[Invocation], Program]) -> None:
        self._files = files
        self._tree = tree
        self._build = build
        self._settled: dict[tuple[str, Compiler], _Settled] = {}

    def forget(self) -> None:
        self._settled.clear()

    def clues(self, path: str) -> Clues:
        try:
            return clues(self._files.read(path))
        except Unreadable:
            return clues(Text(path, ""))

    def from_templates(self, path: str, templates: Sequence[CommandTemplate]) -> list[Command]:
        """A command line that names no entry point gets those that its compiler must be told."""
        commands, guesses = [], {}
        for template in templates:
            compiler = _open_compiler(template)
            if compiler and compiler not in guesses:
                guesses[compiler] = self._guess_entries(path, template, compiler)
            commands += _finish(template, compiler, guesses[compiler] if compiler else _Guess())
        return commands

    def from_partial_commands(
        self, path: str, partials: Sequence[PartialCommand], choice: Choice
    ) -> list[Command]:
        """One for each partial command, entry point and target. None if the file is no shader."""
        language = self.clues(path).language
        if language is None and choice.compiler is None:
            return []
        speller = _Speller(path, language or Language.HLSL, choice)
        needs_roots = not partials[0].settings.include_paths
        guess = self._settle(
            path,
            speller.compiler,
            lambda: self._first_guess(path, speller.compiler, with_roots=needs_roots),
            lambda guess: next(speller.commands(partials[0], guess)).invocation,
            lambda guess, program: self._correct(guess, program, speller),
        )
        return [command for partial in partials for command in speller.commands(partial, guess)]

    def _guess_entries(self, path: str, template: CommandTemplate, compiler: Compiler) -> _Guess:
        return self._settle(
            path,
            compiler,
            lambda: self._first_guess(path, compiler, with_roots=False),
            lambda guess: _finish(template, compiler, guess)[0].invocation,
            lambda guess, program: _Guess(_entries_to_name(program, path, compiler)),
        )

    def _settle(
        self,
        path: str,
        compiler: Compiler,
        start: Callable[[], _Guess],
        spell: Callable[[_Guess], Invocation],
        correct: Callable[[_Guess, Program], _Guess],
    ) -> _Guess:
        found = self.clues(path)
        premise, last = (found.language, found.references), self._settled.get((path, compiler))
        guess, evidence = (
            (last.guess, last.evidence) if last and last.premise == premise else (start(), None)
        )
        for _ in range(_ROUNDS):
            program = self._build(invocation := spell(guess))
            if evidence == (seen := (invocation, program.troubles, *program.texts.values())):
                break
            before, guess, evidence = guess, correct(guess, program), seen
            if guess == before:
                break
        self._settled[path, compiler] = _Settled(guess, premise, evidence)
        return guess

    def _first_guess(self, path: str, compiler: Compiler, *, with_roots: bool) -> _Guess:
        """From the text alone. It is right for most files, which saves building them twice."""
        found, stage = self.clues(path), names.stage_of_file(path)
        entries = tuple(Entry(name, Stage.COMPUTE) for name in found.kernels)
        if compiler is Compiler.SLANGC and found.marks_entries:
            entries = ()
        elif stage and (not entries or stage is not Stage.COMPUTE):
            entries = (Entry("main", stage),)
        imports = ((name, path) for name in found.references if name.endswith(".slang"))
        roots = roots_for(imports, (), self._files, self._tree) if with_roots else ()
        return _Guess(entries, _targets(path, [found], found.language), roots)

    def _correct(self, guess: _Guess, program: Program, speller: "_Speller") -> _Guess:
        return _Guess(
            _entries_to_name(program, speller.path, speller.compiler),
            _targets(speller.path, map(clues, program.texts.values()), speller.language),
            roots_for(missing_names(program), guess.roots, self._files, self._tree),
        )


class _Speller:
    def __init__(self, path: str, language: Language, choice: Choice) -> None:
        self.path = path
        self.language = language
        self.compiler = choice.compiler or COMPILERS[language]
        self._chosen = choice.target

    def commands(self, partial: PartialCommand, guess: _Guess) -> Iterator[Command]:
        """The checked targets first."""
        own = DIALECTS[self.compiler].targets
        written_for = [target for target in guess.targets if target in own]
        checked = [target for target in partial.settings.targets if target in own] or written_for
        if (self.compiler, "-spirv") in partial.arguments:
            checked = [Target.VULKAN]
        shown = [target for target in own if target is not Target.D3D11]
        for target in dict.fromkeys(filter(None, (*checked, *shown, self._chosen))):
            compiler = self.compiler if target in own else Compiler.SLANGC
            for arguments in self._command_lines(compiler, target, partial, guess):
                directory = os.path.dirname(self.path) if os.path.isabs(self.path) else os.getcwd()
                invocation = _guessed(arguments, directory, partial.settings.include_aliases)
                if invocation.target is target:
                    yield Command(
                        invocation,
                        variant=partial.variant,
                        checked=target in checked,
                        model_is_guessed=partial.model is None,
                    )

    def _command_lines(
        self, compiler: Compiler, target: Target, partial: PartialCommand, guess: _Guess
    ) -> Iterator[tuple[str, ...]]:
        dialect, settings = DIALECTS[compiler], partial.settings
        entries = [partial.entry] if partial.entry else guess.entries
        for entry in dict.fromkeys(dialect.entry(one, partial.model) for one in entries) or [()]:
            yield (
                compiler.value,
                *dialect.file(self.path, self.language),
                *entry,
                *dialect.targets[target].split(),
                *(f"-D{define}" for define in settings.defines if define),
                *(f"-I{folder}" for folder in (*settings.include_paths, *guess.roots)),
                *(word for program, word in partial.arguments if program == compiler),
            )


def _entries_to_name(program: Program, path: str, compiler: Compiler) -> tuple[Entry, ...]:
    entries = find_entries(program, path)
    if compiler is Compiler.SLANGC and all(is_marked(program, one) for one in entries):
        return ()
    return entries


def _targets(path: str, read: Iterable[Clues], language: Language | None) -> tuple[Target, ...]:
    found = list(read)
    if language is Language.GLSL:
        return () if any(one.is_for_opengl for one in found) else (Target.VULKAN,)
    if names.extension(path) in STAGE_EXTENSIONS:  # glslang's names, which HLSL for Vulkan keeps
        return (Target.VULKAN,)
    if any(one.names_vulkan for one in found) and not any(one.switches_on_vulkan for one in found):
        both = any(one.binds_for_both for one in found)
        return (Target.D3D12, Target.VULKAN) if both else (Target.VULKAN,)
    return (Target.D3D12,)


def _open_compiler(template: CommandTemplate) -> Compiler | None:
    """Its compiler, if the command line leaves the entry points open."""
    compiler = None if template.complete else compilers.compiler_named(template.arguments[0])
    if compiler is None or any(map(DIALECTS[compiler].names_entry.match, template.arguments)):
        return None
    return compiler


def _finish(template: CommandTemplate, compiler: Compiler | None, guess: _Guess) -> list[Command]:
    arguments, directory, aliases = template.arguments, template.directory, template.include_aliases
    if compiler is None or (compiler is Compiler.SLANGC and not guess.entries):
        invocations = [_parsed(arguments, directory, aliases)]
    else:
        entries = dict.fromkeys(DIALECTS[compiler].entry(one, None) for one in guess.entries)
        invocations = [
            _guessed((*arguments, *entry), directory, aliases) for entry in entries or [()]
        ]
    return [Command(invocation, template.source, template.variant) for invocation in invocations]


@lru_cache(maxsize=2048)
def _parsed(
    arguments: tuple[str, ...], directory: str, aliases: tuple[tuple[str, str], ...]
) -> Invocation:
    return replace(compilers.parse_command(arguments, directory), include_aliases=aliases)


@lru_cache(maxsize=2048)
def _guessed(
    arguments: tuple[str, ...], directory: str, aliases: tuple[tuple[str, str], ...]
) -> Invocation:
    invocation = compilers.parse_command(arguments, directory)
    return replace(invocation, include_aliases=aliases, guessed=True)
