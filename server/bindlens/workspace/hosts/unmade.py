"""Tells of the pairs that a user declares and that cannot be made."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from bindlens.checks.hosts.pair import Part
from bindlens.findings import Finding, Severity
from bindlens.hosts import HostStruct
from bindlens.hosts.nearby import readable
from bindlens.source.files import Files
from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake
from bindlens.workspace.configuration.project import DeclaredPair
from bindlens.workspace.hosts import sketch
from bindlens.workspace.hosts.links import Links
from bindlens.workspace.hosts.pairing import Read, is_named_by
from bindlens.workspace.hosts.reports import NOT_PAIRED, RULE
from bindlens.workspace.model import Paired, View


class _Obstacle(NamedTuple):
    words: str
    severity: Severity = Severity.WARNING


class Unmade:
    """Of all the views of one shader, since a buffer may exist in only one of them."""

    def __init__(
        self, views: Sequence[View], paired: Sequence[Paired], links: Links, read: Read
    ) -> None:
        self._views = views
        self._paired = paired
        self._links = links
        self._read = read
        self.texts: dict[str, Text] = {}  # that the findings so far are in

    def in_comments(self) -> Iterator[Finding]:
        for host, comments in self._links.commented.items():
            own = [one for one in comments if self._is_concerned(host, *one)]
            for struct in self._read(host, self._links.first_includer(host)) if own else ():
                for file, buffer in filter(own.__contains__, sketch.declared_pairs(struct.comment)):
                    if found := self._obstacle(struct, self._links.meant(file, host), buffer):
                        self.texts[struct.text.path] = struct.text
                        message = f"`{struct.name}` {NOT_PAIRED}: {found.words}"
                        about = struct.qualified_name, buffer or file
                        yield Finding(RULE, found.severity, struct.place, message, about=about)

    def in_configuration(self, declared: Sequence[DeclaredPair], files: Files) -> Iterator[Finding]:
        for one in declared:
            if not one.paired or one.shader not in self._shader_texts:
                continue
            if not list(readable(files, [one.host])):  # The configuration tells of that itself.
                continue
            structs = self._read(one.host, self._links.first_includer(one.host))
            found: _Obstacle | None = _Obstacle("no such struct is defined in that file")
            if struct := next((it for it in structs if is_named_by(one, it)), None):
                found = self._obstacle(struct, [one.shader], one.buffer)
            if found:
                text = self.texts[one.written_in] = files.read(one.written_in)
                mistake = Mistake(f"`{one.struct}` {NOT_PAIRED}: {found.words}", one.line)
                yield mistake.finding(text, found.severity)

    def _is_concerned(self, host: str, file: str, buffer: str) -> bool:
        """A comment whose file is not found is told of with the shaders that have its buffer."""
        meant = self._links.meant(file, host)
        return any(one in self._shader_texts for one in meant) if meant else buffer in self._names

    def _obstacle(self, struct: HostStruct, meant: Sequence[str], buffer: str) -> _Obstacle | None:
        if not meant:
            return _Obstacle("no shader has the name that its comment gives, or several have")
        if buffer in self._names:
            return None
        for whole in self._wholes:
            if buffer in whole.names:
                return _Obstacle(f"`{whole.name}` holds `{whole.type.name}`, which has no members")
        # Another stage of that name, or another includer of a header, may have the buffer.
        if len(meant) > 1 or meant[0] not in self._views[0].layout.invocation.files:
            return None
        is_sure = all(view.layout.certain for view in self._views)
        if buffer:  # If it is spelled there, a define that is not set may yet declare it.
            word = buffer.rpartition(".")[2]
            is_sure &= not any(word in text.content for text in self._shader_texts.values())
            words = f"no buffer, and no struct in one, is named `{buffer}`"
        elif any(one.pair.struct.place == struct.place for one in self._paired):
            return None
        else:
            words = "it has too few of any buffer's member names; name the buffer in its comment"
        return _Obstacle(words, Severity.WARNING if is_sure else Severity.INFO)

    @cached_property
    def _shader_texts(self) -> dict[str, Text]:
        return {path: text for view in self._views for path, text in view.analysis.texts.items()}

    @cached_property
    def _wholes(self) -> list[Part]:
        return [Part(buffer) for view in self._views for buffer in view.layout.buffers]

    @cached_property
    def _names(self) -> set[str]:
        """Those of all the parts that can be paired."""
        parts = [whole for whole in self._wholes if whole.buffer.members]
        for part in parts:  # The list grows as inner structs are found.
            parts += part.inner()
        return {name for part in parts for name in part.names}
