"""Completes command lines. A guess is laid out, and then corrected by what its program shows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bindlens import compilers
from bindlens.invocation import (
    CommandError,
    Compiler,
    Entry,
    FlagOrigin,
    Invocation,
    Language,
    Stage,
)
from bindlens.program.effects import compiled_entries, effect_of
from bindlens.program.model import Program
from bindlens.source.files import Files, Unreadable
from bindlens.source.text import Text
from bindlens.workspace.configuration.templates import CommandTemplate, PartialCommand
from bindlens.workspace.inference import godot, names, unity
from bindlens.workspace.inference.clues import OLDEST_MODEL, Clues, clues
from bindlens.workspace.inference.dialects import DIALECTS, EFFECT_MODEL
from bindlens.workspace.inference.entries import find_entries, is_marked
from bindlens.workspace.inference.roots import missing_names, roots_for
from bindlens.workspace.inference.targets import written_for
from bindlens.workspace.inference.writer import CommandWriter, Guess, parsed
from bindlens.workspace.model import Choice, Command
from bindlens.workspace.tree import Tree

_ROUNDS = 8  # Each include root that is found may reveal the need for another.


class _LastGuess(NamedTuple):
    guess: Guess
    outline: object  # the file's language and includes; if they change, guessing starts afresh
    inputs: object  # the command and the texts that it was checked against


class Guesser:
    """Starts from its last guess at a file, so that a keystroke builds no more than it shows."""

    def __init__(self, files: Files, tree: Tree, build: Callable[[Invocation], Program]) -> None:
        self._files = files
        self._tree = tree
        self._build = build
        self._last_guesses: dict[tuple[str, Compiler], _LastGuess] = {}

    def forget(self) -> None:
        self._last_guesses.clear()

    def clues(self, path: str) -> Clues:
        try:
            return clues(self._files.read(path))
        except Unreadable:
            return clues(Text(path, ""))

    def from_templates(self, path: str, templates: Sequence[CommandTemplate]) -> list[Command]:
        """A command line that names no entry point gets those that its compiler must be told."""
        commands, guesses = [], {}
        for template in templates:
            compiler = _compiler_without_entry(template)
            if compiler and compiler not in guesses:
                guesses[compiler] = self._guess_entries(path, template, compiler)
            commands += self._finish(template, compiler, guesses[compiler] if compiler else Guess())
        return self._named(path, commands)

    def from_partial_commands(
        self, path: str, partials: Sequence[PartialCommand], choice: Choice
    ) -> list[Command]:
        """One for each partial command, entry point and target; none if the file is no shader."""
        language = self.clues(path).language
        if language is None and choice.compiler is None:
            return []
        if self.clues(path).sections.stages:
            partials = godot.with_versions(partials, self._files.read(path), self._files)
        elif choice.compiler in (None, Compiler.FXC):
            partials = self._for_fxc(path, partials)
        writer = CommandWriter(
            path, language or Language.HLSL, partials, choice, self._files.caches
        )
        needs_roots = not partials[0].settings.include_paths
        guess = self._refine(
            path,
            writer.compiler,
            lambda: self._first_guess(path, writer.compiler, with_roots=needs_roots),
            lambda guess: next(writer.commands(guess)).invocation,
            lambda guess, program: self._correct(guess, program, writer),
        )
        return self._named(path, list(writer.commands(guess)))

    def _for_fxc(self, path: str, partials: Sequence[PartialCommand]) -> Sequence[PartialCommand]:
        """Unity's compute shaders and effects say how they are compiled, unless a build does."""
        found = self.clues(path)
        if found.unity.kernels:
            return unity.with_kernels(partials[-1], path, self._files, self._tree)
        is_effect = found.language is Language.HLSL and found.is_effect
        if (
            not is_effect
            or found.oldest_model != OLDEST_MODEL
            or any(one.entry for one in partials)
        ):
            return partials
        return [one._replace(compiler=Compiler.FXC, model=EFFECT_MODEL) for one in partials]

    def _named(self, path: str, commands: list[Command]) -> list[Command]:
        if (pragmas := self.clues(path).unity).kernels:
            return [replace(command, switches=pragmas.switches) for command in commands]
        return godot.named_by_stage(commands) if self.clues(path).sections.stages else commands

    def _guess_entries(self, path: str, template: CommandTemplate, compiler: Compiler) -> Guess:
        return self._refine(
            path,
            compiler,
            lambda: self._first_guess(path, compiler, with_roots=False),
            lambda guess: self._finish(template, compiler, guess)[0].invocation,
            lambda guess, program: Guess(_entries_to_name(program, path, compiler)),
        )

    def _refine(
        self,
        path: str,
        compiler: Compiler,
        start: Callable[[], Guess],
        write: Callable[[Guess], Invocation],
        correct: Callable[[Guess, Program], Guess],
    ) -> Guess:
        """Corrects a guess until the program that it gives suggests the same guess."""
        found = self.clues(path)
        outline, last = (found.language, found.references), self._last_guesses.get((path, compiler))
        guess, inputs = (
            (last.guess, last.inputs) if last and last.outline == outline else (start(), None)
        )
        for _ in range(_ROUNDS):
            program = self._build(invocation := write(guess))
            if inputs == (seen := (invocation, program.troubles, *program.texts.values())):
                break
            before, guess, inputs = guess, correct(guess, program), seen
            if guess == before:
                break
        self._last_guesses[path, compiler] = _LastGuess(guess, outline, inputs)
        return guess

    def _first_guess(self, path: str, compiler: Compiler, *, with_roots: bool) -> Guess:
        """A guess from the text alone. It is right for most files, which are then built once."""
        found, stage = self.clues(path), names.stage_of_file(path)
        entries = tuple(Entry(name, Stage.COMPUTE) for name in found.kernels)
        if found.sections.stages:
            entries = _of_sections(found)
        elif compiler is Compiler.SLANGC and found.marks_entries:
            entries = ()
        elif stage and (not entries or stage is not Stage.COMPUTE):
            entries = (Entry("main", stage),)
        imports = ((name, path) for name in found.references if name.endswith(".slang"))
        roots = roots_for(imports, (), self._files, self._tree) if with_roots else ()
        return Guess(entries, written_for(path, [found], found.language), roots, found.oldest_model)

    def _correct(self, guess: Guess, program: Program, writer: CommandWriter) -> Guess:
        return Guess(
            _entries_to_name(program, writer.path, writer.compiler),
            written_for(writer.path, map(clues, program.texts.values()), writer.language),
            roots_for(missing_names(program), guess.roots, self._files, self._tree),
            max(
                (clues(text).oldest_model for text in program.texts.values()), default=OLDEST_MODEL
            ),
        )

    def _finish(
        self, template: CommandTemplate, compiler: Compiler | None, guess: Guess
    ) -> list[Command]:
        """The template as it stands, or with each guessed entry point added for `compiler`."""
        is_guessed = compiler is not None and (
            compiler is not Compiler.SLANGC or bool(guess.entries)
        )
        entries = [DIALECTS[compiler].entry(one, None) for one in guess.entries] if compiler else []
        if compiler and _is_whole_effect(template):  # Its passes leave nothing to be guessed.
            entries, is_guessed = [("-E", one.name) for one in guess.entries], False
        # Flags from other lines have origins of their own; this one stands for all the rest.
        line = FlagOrigin(template.arguments[0], template.source, template.line)
        return [
            Command(
                parsed(
                    self._files.caches,
                    (*template.arguments, *entry),
                    template.directory,
                    template.include_aliases,
                    guessed=is_guessed,
                ),
                template.source,
                template.variant,
                origins=(line, *template.origins),
                model_is_guessed=compiler is Compiler.DXC,
            )
            for entry in dict.fromkeys(entries) or [()]
        ]


def _entries_to_name(program: Program, path: str, compiler: Compiler) -> tuple[Entry, ...]:
    if path in program.texts and (entries := _of_sections(clues(program.texts[path]))):
        return entries
    if (
        compiler is Compiler.FXC
        and (effect := effect_of(program.caches, program.expansions)).shaders
    ):
        return compiled_entries(effect)
    entries = find_entries(program, path)
    if compiler is Compiler.SLANGC and all(is_marked(program, one) for one in entries):
        return ()
    return entries


def _of_sections(found: Clues) -> tuple[Entry, ...]:
    return tuple(Entry("main", stage) for stage in found.sections.stages)


def _is_whole_effect(template: CommandTemplate) -> bool:
    """Whether it compiles all the shaders of an effect, each of which has registers of its own."""
    arguments = template.arguments
    if compilers.compiler_named(arguments[0]) is not Compiler.FXC:
        return False
    with suppress(CommandError):
        given = {one.name: one.values for one in compilers.scan_command(Compiler.FXC, arguments)}
        return "-E" not in given and given.get("-T", ("",))[0].startswith("fx_")
    return False


def _compiler_without_entry(template: CommandTemplate) -> Compiler | None:
    """The template's compiler, if its command line leaves the entry points open."""
    if _is_whole_effect(template):
        return Compiler.FXC
    compiler = None if template.complete else compilers.compiler_named(template.arguments[0])
    if compiler is None or any(map(DIALECTS[compiler].names_entry.match, template.arguments)):
        return None
    return compiler
