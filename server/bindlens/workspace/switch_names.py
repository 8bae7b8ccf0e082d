"""Which of the names that a shader's conditions test are switches."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from itertools import chain, islice

from bindlens.analysis import Analysis
from bindlens.invocation import Compiler, Target
from bindlens.program.digest import Digest
from bindlens.source.branches import Values, default_given_by, defined_in, number_in
from bindlens.source.expansion import Condition, TroubleKind
from bindlens.source.files import Files, Unreadable
from bindlens.workspace.inference.names import FileKind, kind_of
from bindlens.workspace.model import Command
from bindlens.workspace.tree import Tree

SHADER_MODEL = "__SHADER_TARGET_MINOR"  # dxc has only shader models 6.x
VULKAN = "VULKAN"  # glslang defines it; for the others, a Vulkan build has to
_MOST_FILES = 100_000  # that are listed; it keeps a search of a home folder short
_ARITHMETIC = re.compile(r"[\w\s()]+(?:(?:[-+*/]|<<)[\w\s()]+)+")
_COMPILER_OR_PLATFORM = re.compile(
    r"__\w*|GL_\w+|_(?:MSC|XBOX|GAMING|M)_\w+|_?WIN(?:32|64)|_XBOX|_DURANGO|true|false"
)


def may_have_switches(command: Command, analysis: Analysis) -> bool:
    """Whether there may be switches that are worth trying. This is quick, and reads no file."""
    kinds = [trouble.kind for trouble in analysis.layout.troubles]
    # Several `#error`s mean that the shader needs many defines at once. It is unsure as it is.
    if TroubleKind.TOO_LARGE in kinds or kinds.count(TroubleKind.ERROR_DIRECTIVE) > 1:
        return False
    return command.invocation.guessed and any(
        _is_open(name, condition, command) and default_given_by(condition) != ""
        for condition in analysis.program.conditions
        for name in condition.macros
    )


def _is_open(name: str, condition: Condition, command: Command) -> bool:
    if command.switches is not None:
        return name in command.switches and condition.macros[name] is None
    if name == SHADER_MODEL:
        return command.model_is_guessed
    if command.source:  # Its defines are given, even if its entry point is guessed.
        return False
    if name == VULKAN:
        by_itself = command.invocation.compiler is Compiler.GLSLANG
        if by_itself or command.invocation.target is not Target.VULKAN:
            return False
    return condition.macros[name] is None and not _COMPILER_OR_PLATFORM.fullmatch(name)


class SwitchNames:
    """The switches of one command."""

    def __init__(
        self, command: Command, named: Collection[str], in_project: Callable[[str], bool]
    ) -> None:
        """The build or the host has `named` some macros. Shader files define those `in_project`."""
        self._command = command
        self._named = named if command.switches is None else command.switches
        self._in_project = in_project
        # Permutations have most conditions in common.
        self._verdicts = cache(partial(_verdicts, command, self._named))

    def among(self, digest: Digest) -> list[str]:
        """In the order of their first tests, with those that the build or the host names first."""
        found = {name: False for name, _ in self._command.invocation.defines}
        defined = cache(lambda: set[str]().union(*map(defined_in, digest.texts)))
        for name, verdict in chain.from_iterable(map(self._verdicts, digest.conditions)):
            if name in found:
                continue
            if verdict is None:
                verdict = not (name in defined() or self._in_project(name))
            found[name] = verdict
        return sorted(filter(found.__getitem__, found), key=lambda name: name not in self._named)

    def are_named(self, names: Iterable[str]) -> bool:
        return all(name in self._named for name in names)

    def without_example(self, digest: Digest) -> dict[str, Condition]:
        """Those that the host sets whose default is no number, but a type or a register."""
        return {
            name: condition
            for condition in digest.conditions
            for name in condition.macros
            if name in self._named and _is_open(name, condition, self._command)
            if (default := default_given_by(condition)) and _other_number(default) is None
        }

    def other_default(self, condition: Condition) -> Values | None:
        """For `#ifndef N` and `#define N 4`, a value of `N` that is not the default."""
        number = _other_number(default_given_by(condition) or "")
        return None if number is None else dict.fromkeys(condition.macros, number)


def _verdicts(
    command: Command, named: Collection[str], condition: Condition
) -> list[tuple[str, bool | None]]:
    """Whether each open name is a switch. None if it is one unless a shader defines it."""
    names = [name for name in sorted(condition.macros) if _is_open(name, condition, command)]
    if names and (default := default_given_by(condition)) is not None:
        # An empty default is an include guard. For a type, see `SwitchNames.without_example`.
        is_number = _other_number(default) is not None
        return [(name, is_number and name in named) for name in names]
    return [(name, name == SHADER_MODEL or name in named or None) for name in names]


def _other_number(default: str) -> int | None:
    """None if the default is no number. One such as `(4 * 4)` is taken not to be 1."""
    if (number := number_in(default)) is not None:
        return 0 if number == 1 else number + 1
    return 1 if _ARITHMETIC.fullmatch(default) else None


class ProjectMacros:
    """The macros that any shader file of a project defines.

    A file that defines a name and then includes a shader is a permutation already. For that shader
    by itself, the name is settled as off.
    """

    def __init__(self, files: Files, tree: Tree) -> None:
        self._files = files
        self._tree = tree
        self._by_root: dict[str, _Definers] = {}

    def forget(self) -> None:
        """Files have come or gone."""
        self._by_root.clear()

    def is_defined(self, shader: str, name: str) -> bool:
        root = self._tree.root_of(shader)
        if root not in self._by_root:
            paths = islice(self._tree.walk(root), _MOST_FILES)
            shaders = [
                path for path in paths if kind_of(path) in (FileKind.SHADER, FileKind.HEADER)
            ]
            self._by_root[root] = _Definers(self._files, shaders)
        return self._by_root[root].has(name)


class _Definers:
    def __init__(self, files: Files, paths: Collection[str]) -> None:
        self._files = files
        self._version = files.version
        self._names: dict[str, Collection[str]] = dict.fromkeys(paths, ())
        self._paths: Mapping[str, set[str]] = defaultdict(set)
        self._read(paths)

    def has(self, name: str) -> bool:
        files = self._files
        self._read(files.changed_since(self._version) & self._names.keys())
        self._version = files.version
        # The answer holds while any one of them defines it, so it rests on one that is not open.
        files.consulted.update(sorted(sorted(self._paths[name]), key=files.is_overlaid)[:1])
        return bool(self._paths[name])

    def _read(self, paths: Collection[str]) -> None:
        """A report is not said to rest on all these files, or any edit would outdate every one."""
        consulted, self._files.consulted = self._files.consulted, set()
        for path in paths:
            for name in self._names[path]:
                self._paths[name].remove(path)
            try:
                self._names[path] = defined_in(self._files.read(path))
            except Unreadable:
                self._names[path] = ()
            for name in self._names[path]:
                self._paths[name].add(path)
        self._files.consulted = consulted
