"""Lists and reads a project's host code once, and pairs it with each shader that asks."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from bindlens import limits
from bindlens.findings import Finding
from bindlens.hosts import HostFile, Hosts, HostStruct, language_of
from bindlens.hosts.nearby import readable
from bindlens.source.files import Files
from bindlens.source.text import Text
from bindlens.workspace import policy
from bindlens.workspace.configuration import Configuration
from bindlens.workspace.configuration.project import Project
from bindlens.workspace.hosts import sketch
from bindlens.workspace.hosts.links import Links, closure, is_source
from bindlens.workspace.hosts.pairing import Pairing, Read
from bindlens.workspace.hosts.reports import extended, mismatches
from bindlens.workspace.inference.includers import referred_to
from bindlens.workspace.inference.names import FileKind, kind_of
from bindlens.workspace.model import Monitor, Paired, Report, View
from bindlens.workspace.tree import Tree, is_hidden

_TASK = "Reading host code"
_MOST_ENTRIES = 200_000  # that are listed below one root
_GLANCE = 40  # folders that a keystroke may list to learn that a project has no host code
_VENDORED = re.compile(
    r"[\\/]_?(?:(?:third|3rd)[-_ ]?party|extern(?:als?)?|vendor(?:ed)?|deps|vcpkg\w*)[\\/]", re.I
)
_SHADERS = (FileKind.SHADER, FileKind.HEADER, FileKind.AMBIGUOUS)


class _Code:
    """The host code below one root, until any of it changes."""

    def __init__(self, links: Links, sources: Sequence[str], shaders: Sequence[str]) -> None:
        self.links = links
        self.sources = tuple(sources)
        self.shaders = tuple(shaders)
        self.consulted = set(sources)
        self.read: dict[tuple[str, str, str | None], HostFile] = {}


class HostCheck:
    def __init__(
        self, files: Files, tree: Tree, configuration: Configuration, monitor: Monitor
    ) -> None:
        self._files = files
        self._tree = tree
        self._configuration = configuration
        self._monitor = monitor
        self._sketches = sketch.Sketches(files)
        self._listed: dict[str, tuple[list[str], list[str]]] = {}  # host files and shaders, by root
        self._may_have_code: dict[str, bool] = {}
        self._readers: dict[object, Hosts] = {}  # These follow changes by themselves.
        self._code: dict[str, _Code] = {}
        self._version = files.version  # at which `_code` was last known to hold

    def forget(self) -> None:
        """Files came or went, or the configuration changed."""
        for table in (self._listed, self._may_have_code, self._readers, self._code):
            table.clear()

    def trim(self) -> None:
        """Free the readers. The structs stay, since reading their headers again is slow."""
        files = (file for code in self._code.values() for file in code.read.values())
        for struct in (struct for file in files for struct in file.structs):
            struct.settle()
        self._readers.clear()

    def rests_on(self, changed: Collection[str]) -> bool:
        """Whether a change to these files could change any pair."""
        return any(
            not self._code[root].consulted.isdisjoint(changed)
            if root in self._code
            else any(map(language_of, changed))
            for root, (hosts, _) in self._listed.items()
            if hosts
        )

    def is_due(self, report: Report) -> bool:
        """Whether `added_to` or `with_shaders` may have something to add. This is quick."""
        if report.views:
            could_pair = any(view.layout.buffers for view in report.views)
        else:
            could_pair = language_of(report.path) is not None
        if not could_pair or not os.path.isabs(report.path):
            return False
        root = self._tree.root_of(report.path)
        if root not in self._may_have_code:
            self._may_have_code[root] = self._glance(root)
        return self._may_have_code[root]

    def added_to(self, report: Report) -> Report:
        """A shader's report with its pairs, and the findings about them."""
        views = [view for view in report.views if view.command.checked]
        views += [other for view in views for other in view.permutations]
        paired = self.pairs(views)
        project = self._configuration.project(report.path)
        texts = {one.pair.struct.text.path: one.pair.struct.text for one in paired}
        unmade, their_texts = self._unmade(views, paired)
        texts |= {**their_texts, **report.texts}
        found = policy.wanted((*mismatches(paired, views), *unmade), project.severities_in, texts)
        unread = self._unread(report.path)
        return extended(report, Report("", texts=texts, pairs=paired, unread_hosts=unread), found)

    def pairs(self, views: Iterable[View]) -> tuple[Paired, ...]:
        found: list[Paired] = []
        for view in views:
            shader = view.layout.invocation.files[0]
            project = self._configuration.project(shader)
            if view.layout.buffers and (code := self._code_near(shader)):
                with self._noting_reads(code):
                    read = self._reader(code, project)
                    pairing = Pairing(view.analysis, code.links, read, project.host.pairs)
                    found += (Paired(view, *one) for one in pairing.pairs())
        return tuple(found)

    def is_included(self, header: str) -> bool:
        """Whether host code includes this file."""
        if (code := self._code_near(header)) is None:
            return False
        with self._noting_reads(code):
            return bool(code.links.sources_including(header))

    def shaders_meeting(self, host: str) -> list[str]:
        """Those that a struct of this file may be paired with, the likeliest first."""
        code = self._code_near(host)
        if code is None or host not in code.links.sketches:
            return []
        links, root = code.links, self._tree.root_of(host)
        records = links.sketches[host].records
        declared = [
            one.shader
            for one in self._configuration.project(host).host.pairs
            if one.host == host and one.paired
        ]
        declared += (
            s for file, _ in links.commented.get(host, ()) for s in links.meant(file, host)
        )
        with self._noting_reads(code):
            near = links.named_near(host) if records else []
        likeness = {}
        for shader in near:
            texts = closure(shader, lambda path: referred_to(path, root, self._files, self._tree))
            keys = set[str]().union(*map(sketch.keys, readable(self._files, texts)))
            likeness[shader] = max(len(record.keys & keys) for record in records)
        named = sorted(
            (one for one in likeness if likeness[one] > 1), key=lambda one: -likeness[one]
        )
        return list(dict.fromkeys((*declared, *named)))

    def _unmade(
        self, views: Sequence[View], paired: Sequence[Paired]
    ) -> tuple[list[Finding], dict[str, Text]]:
        """The findings about declared pairs that cannot be made, and the texts that they are in."""
        if not views or not (
            code := self._code_near(shader := views[0].layout.invocation.files[0])
        ):
            return [], {}
        project = self._configuration.project(shader)
        if not (code.links.commented or project.host.pairs):
            return [], {}
        from bindlens.workspace.hosts.unmade import Unmade

        unmade = Unmade(views, paired, code.links, self._reader(code, project))
        with self._noting_reads(code):
            configured = unmade.in_configuration(project.host.pairs, self._files)
            return [*unmade.in_comments(), *configured], unmade.texts

    def _unread(self, path: str) -> dict[str, str]:
        if (code := self._code_near(path)) is None:
            return {}
        troubles = {file.path: file.trouble for file in code.read.values() if file.trouble}
        return code.links.passed_over | troubles

    def _reader(self, code: _Code, project: Project) -> Read:
        def read(path: str, includer: str | None) -> Sequence[HostStruct]:
            if (key := (project.path, path, includer)) not in code.read:
                self._monitor.step(_TASK, 0, 1)
                if (owner := (project.path, code.sources[0])) not in self._readers:
                    options = project.host.options._replace(
                        sources=code.sources, shaders=code.shaders
                    )
                    self._readers[owner] = Hosts(self._files, options)
                code.read[key] = self._readers[owner].read(path, includer)
                self._monitor.step(_TASK, 1, 1)
            return code.read[key].structs

        return read

    @contextmanager
    def _noting_reads(self, code: _Code) -> Iterator[None]:
        """A host file may include a shader's header, whose name does not show that."""
        others, self._files.consulted = self._files.consulted, code.consulted
        try:
            yield
        finally:
            self._files.consulted = others

    def _code_near(self, path: str) -> _Code | None:
        changed, self._version = self._files.changed_since(self._version), self._files.version
        for root in [r for r, code in self._code.items() if not code.consulted.isdisjoint(changed)]:
            del self._code[root]
        root = self._tree.root_of(path)
        if root not in self._listed:
            self._listed[root] = self._list(root)
            self._may_have_code[root] = bool(self._listed[root][0])
        hosts, shaders = self._listed[root]
        if hosts and root not in self._code:
            own = [one for one in hosts if not _VENDORED.search(one, len(root))]
            self._sketch_in_steps(own[: limits.HOST_FILES])
            links = Links(self._files, self._sketches, own, shaders)
            self._code[root] = _Code(links, hosts, shaders)
        return self._code.get(root)

    def _sketch_in_steps(self, paths: Sequence[str]) -> None:
        """An editor's request then need not wait for all."""
        for done, path in enumerate(paths):
            self._sketches.of(path)
            self._monitor.step(_TASK, done, len(paths))
        self._monitor.step(_TASK, 1, 1)

    def _list(self, root: str) -> tuple[list[str], list[str]]:
        walk = self._tree.walk(root, self._is_entered)
        paths = list(islice(walk, _MOST_ENTRIES))
        hosts = list(filter(language_of, paths)) if any(map(is_source, paths)) else []
        return hosts, [path for path in paths if kind_of(path) in _SHADERS]

    def _is_entered(self, folder: str) -> bool:
        return not self._configuration.is_excluded(folder, is_folder=True)

    def _glance(self, root: str) -> bool:
        folders = [root]
        for folder in folders:  # The list grows as folders are found.
            for name, is_folder in self._tree.listing(folder).items():
                if is_folder and not is_hidden(name):
                    folders.append(os.path.join(folder, name))
                if len(folders) > _GLANCE or (not is_folder and is_source(name)):
                    return True
        return False
