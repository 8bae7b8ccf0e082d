"""What a project's build, its other tools and its host code say about how a shader is compiled.

There is one reader for each format. All of them only read: nothing is ever run.
"""

import os
from collections.abc import Iterable, Iterator, Mapping

from bindlens.checks.device import HostHabit
from bindlens.invocation import FlagOrigin, Language
from bindlens.source.files import Files
from bindlens.source.store import Store
from bindlens.workspace.builds import other_tools
from bindlens.workspace.builds.search import Found, Search
from bindlens.workspace.builds.selection import Selection
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.configuration.templates import CommandTemplate, PartialCommand
from bindlens.workspace.model import Monitor, Settings
from bindlens.workspace.tree import Tree


class Builds:
    def __init__(
        self, store: Store, files: Files, tree: Tree, configuration: Configuration, monitor: Monitor
    ) -> None:
        self._tree = tree
        self._configuration = configuration
        self._search = Search(
            store,
            files,
            tree,
            lambda path: configuration.is_excluded(path, is_folder=True),
            monitor,
        )
        self._selections: dict[str, Selection] = {}
        self._macros: dict[str, Mapping[str, FlagOrigin]] = {}  # by root
        # While an editor waits for its first answer, the search of a large project is put off.
        self.may_put_off = False
        self.has_put_off = False

    def whole_commands(self, shader: str) -> list[CommandTemplate]:
        """The command lines that Ninja or MSBuild run on a shader, where they are literal."""
        return self._selection(shader).whole_commands

    def partial_commands(
        self, shader: str, language: Language | None, editor: Settings
    ) -> list[PartialCommand]:
        """All that is known of a shader without a command line, on top of the editor's settings."""
        configuration, selection = self._configuration, self._selection(shader)
        slangd = configuration.above(shader, "slangdconfig.json", other_tools.read_slangd)
        files = list(self._shader_tools(shader))[::-1]
        tools, gives_arguments = other_tools.shader_tools_command(files, shader)
        own = configuration.project(shader).settings
        base = tools._replace(settings=editor | next(slangd, Settings()) | tools.settings | own)
        if lines := list(self._shadermake_lines(shader)):
            return [_with_line(base, line, selection.shadermake(config)) for config, line in lines]
        if gives_arguments:
            return [_with_line(base, PartialCommand(), selection.apis())]
        return [_with_line(base, PartialCommand(), one) for one in selection.scripts(language)]

    def apis(self, shader: str) -> PartialCommand:
        """A partial command with nothing but the graphics APIs that the host uses."""
        return self._selection(shader).apis()

    def macros(self, shader: str) -> Mapping[str, FlagOrigin]:
        """The names that the build or the host may define, each with a place that names it."""
        root, found = self._tree.root_of(shader), self._found(shader)
        if found is None:
            return {}
        if root not in self._macros:
            self._macros[root] = {
                name: FlagOrigin(name, one.path, line)
                for one in reversed(found.evidence)
                for name, line in one.macros.items()
            }
        return self._macros[root]

    def habits(self, shader: str) -> HostHabit:
        return self._selection(shader).habits

    def refresh(self, came_or_went: Iterable[str]) -> bool:
        """Look for changes on disk. Returns whether any answer may be different now."""
        if is_different := self._search.refresh(came_or_went):
            self._selections.clear()
            self._macros.clear()
        return is_different

    def start_over(self) -> None:
        """Search again when next asked, since the roots or what is excluded have changed."""
        self._search.start_over()
        self._selections.clear()
        self._macros.clear()

    def _found(self, shader: str) -> Found | None:
        if not os.path.isabs(shader):
            return Found((), frozenset())
        root = self._tree.root_of(shader)
        if self.may_put_off and not self._search.is_quick(root):
            self.has_put_off = True
            return None
        return self._search.project(root)

    def _selection(self, shader: str) -> Selection:
        if shader not in self._selections:
            if (found := self._found(shader)) is None:
                return Selection(shader, (), frozenset(), is_unread=True)
            evidence = (*found.evidence, *self._search.in_foreign_folders(shader))
            self._selections[shader] = Selection(shader, evidence, found.shader_folders)
        return self._selections[shader]

    def _shader_tools(self, shader: str) -> Iterator[other_tools.ShaderTools]:
        reader = other_tools.read_shader_tools
        for found in self._configuration.above(shader, "shadertoolsconfig.json", reader):
            yield found
            if found.is_root:
                return

    def _shadermake_lines(self, shader: str) -> Iterator[tuple[str, PartialCommand]]:
        for folder in self._tree.folders_above(shader):
            for name in self._tree.summary(folder, _configs):
                from bindlens.workspace.builds import shadermake

                config = os.path.join(folder, name)
                listed = self._configuration.load(config, shadermake.read) or {}
                yield from ((config, line) for line in listed.get(os.path.normcase(shader), ()))


def _configs(names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if name.endswith(".cfg"))


def _with_line(base: PartialCommand, line: PartialCommand, built: PartialCommand) -> PartialCommand:
    """A ShaderMake line outranks the settings, and those outrank what was found in the build."""
    is_library = base.is_library or built.is_library
    return built._replace(
        settings=base.settings | line.settings,
        entry=line.entry or base.entry or built.entry,
        model=line.model or base.model,
        is_library=line.is_library or (is_library and not (line.entry or base.entry)),
        arguments=base.arguments + line.arguments,
        flags=built.flags + line.flags,
        variant=line.variant or built.variant,
    )
