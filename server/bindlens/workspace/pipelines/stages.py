"""Lays out the other stages of a shader."""

from collections.abc import Iterable, Sequence

from bindlens.workspace.analyser import Analyser
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.model import Command, View
from bindlens.workspace.pipelines.parts import Part, parts_of
from bindlens.workspace.pipelines.variants import companions, role
from bindlens.workspace.planner import Planner
from bindlens.workspace.switch_effects import Switches


class Stages:
    """It serves one report, and so plans each file only once."""

    def __init__(
        self,
        configuration: Configuration,
        planner: Planner,
        analyser: Analyser,
        switches: Switches,
        planned: dict[str, Sequence[Command]],
    ) -> None:
        self._configuration = configuration
        self._planner = planner
        self._analyser = analyser
        self._switches = switches
        self._planned = planned

    def commands(self, path: str) -> Sequence[Command]:
        if path not in self._planned:
            self._planned[path] = self._planner.commands(path)
        return self._planned[path]

    def companions(self, path: str, shader: str, like: Command) -> list[Command]:
        """The commands of a file that are built together with one command of a shader."""
        found = companions(self.commands(path), like, self.commands(shader))
        return [like if path == shader and role(one) == role(like) else one for one in found]

    def parts(self, path: str, commands: Iterable[Command]) -> list[Part]:
        analysis = self._analyser.analysis
        return parts_of(path, (View(one, analysis(one.invocation), "") for one in commands))

    def with_permutations(self, path: str, view: View) -> View:
        device = self._configuration.project(path).device_for(path)
        return self._switches.explore(path, view, device).view
