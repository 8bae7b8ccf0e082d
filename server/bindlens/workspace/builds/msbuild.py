"""Visual Studio projects: their `FxCompile` items, and `CustomBuild` items that run a compiler.

As MSBuild does, it settles properties and imports first, then item definitions, then items, and
does so once for each configuration.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from bindlens.compilers.options import absolute
from bindlens.source.files import Unreadable
from bindlens.workspace.builds import values
from bindlens.workspace.builds.calls import calls_in
from bindlens.workspace.builds.flags import Call
from bindlens.workspace.builds.matching import matches
from bindlens.workspace.builds.msbuild_properties import ITEM_KINDS, Properties
from bindlens.workspace.builds.msbuild_syntax import Element, expanded, parse
from bindlens.workspace.builds.reading import Reading
from bindlens.workspace.builds.values import Piece, Value

_PROFILES = {
    "vertex": "vs",
    "hull": "hs",
    "domain": "ds",
    "geometry": "gs",
    "pixel": "ps",
    "compute": "cs",
    "mesh": "ms",
    "amplification": "as",
    "library": "lib",
    "effect": "fx",
}
_METADATA = re.compile(r"%\((?:\w+\.)?(\w+)\)")
_ITEM_ATTRIBUTES = {"include", "exclude", "update", "remove", "condition", "label"}
_WILDCARD_ITEM = re.compile(rb'include="[^"]*[*?]|\.vcxitems|include="[$@]\([^)]*\)"')
_AS_ONE_LINE = str.maketrans("\n\r", "  ")
_MOST_CONFIGURATIONS = 64

_Metadata = dict[str, Value]  # by lower-case name


class Project:
    """A `.vcxproj`. It is evaluated only when asked about a shader that it may list."""

    def __init__(self, path: str, data: bytes, reading: Reading) -> None:
        self.path = path
        self.reading = reading
        self._lowered = data.replace(b"\0", b"").lower()
        self._may_list_any = bool(_WILDCARD_ITEM.search(self._lowered))
        self._parsed: dict[str, Element | None] = {}

    def calls(self, shader: str) -> Iterator[tuple[str, Call]]:
        """Each run of a compiler on a shader, with the name of its configuration."""
        name = os.path.basename(shader).lower()
        # Any other name may be escaped in the file.
        is_plain = re.fullmatch(r"[\w. -]+", name, re.ASCII)
        if self._may_list_any or not is_plain or name.encode() in self._lowered:
            for configuration in self._configurations:
                yield from ((configuration.name, call) for call in configuration.calls(shader))

    def document(self, path: str) -> Element | None:
        if path not in self._parsed:
            self._parsed[path] = None
            with suppress(Unreadable):
                self._parsed[path] = parse(self.reading.data(path), path)
        return self._parsed[path]

    @cached_property
    def _configurations(self) -> list["_Configuration"]:
        if (top := self.document(self.path)) is None:
            return []
        items = (item for group in top.children for item in group.children)
        names = [one.get("include") for one in items if one.name == "projectconfiguration"]
        if not names:  # a fragment, or a file that imports its list
            compared = (found for one in top.walk() for found in one.compared_configurations())
            names = list(dict.fromkeys(compared)) or ["Release|x64"]
        try:
            return [_Configuration(self, top, name) for name in names[:_MOST_CONFIGURATIONS]]
        except RecursionError:
            return []


class _Configuration:
    """A project as it is for one configuration and platform, such as `Debug|x64`."""

    def __init__(self, project: Project, top: Element, name: str) -> None:
        self.name = name
        self._load = project.reading.text
        self._folder = os.path.dirname(project.path)
        self._properties = Properties(top, name, project.reading, project.document)
        self._definitions: dict[str, _Metadata] = {kind: {} for kind in ITEM_KINDS}
        for definition in self._members("itemdefinitiongroup"):
            self._define(self._definitions[definition.name], definition)
        # Items by the file that they name, and those with wildcards. Each has its place in order.
        self._by_file: dict[str, list[tuple[int, Element]]] = defaultdict(list)
        self._by_pattern: list[tuple[str, int, Element]] = []
        for number, item in enumerate(self._members("itemgroup")):
            for path in self._paths(item, "include", "update", "remove"):
                if "*" in path or "?" in path:
                    self._by_pattern.append((path, number, item))
                else:
                    self._by_file[path.casefold()].append((number, item))

    def calls(self, shader: str) -> Iterator[Call]:
        for item, metadata in self._items(shader):
            text = {name: values.text_of(value).strip().lower() for name, value in metadata.items()}
            if text.get("excludedfrombuild") == "true":
                continue
            is_custom = item.name == "custombuild"
            line = metadata.get("command", ()) if is_custom else self._line(item, metadata, text)
            line = self._with_file(line, shader)
            has_profile = (
                text.get("shadertype") in _PROFILES and text.get("shadermodel", "")[:1].isdigit()
            )
            is_whole = self._properties.is_complete and (is_custom or has_profile)
            for call in calls_in((line,), values.mask_path(self._folder), self._load):
                if any(matches(pattern, shader) for pattern in call.inputs):
                    yield call if is_whole else call._replace(arguments=())

    def _members(self, kind: str) -> Iterator[Element]:
        for group in self._properties.groups:
            members = [one for one in group.children if one.name in ITEM_KINDS]
            if group.name == kind and members and self._properties.holds(group):
                yield from filter(self._properties.holds, members)

    def _paths(self, item: Element, *attributes: str) -> list[str]:
        written = self._properties.text(";".join(map(item.get, attributes)), item).split(";")
        known = (one.strip() for one in written if one.strip() and not values.has_hole(one))
        return [absolute(unquote(values.readable(one)), self._folder) for one in known]

    def _items(self, shader: str) -> list[tuple[Element, _Metadata]]:
        listed = [*self._by_file.get(shader.casefold(), ())]
        listed += [(at, item) for glob, at, item in self._by_pattern if matches(glob, shader)]
        items: list[tuple[Element, _Metadata]] = []
        for _, item in sorted(dict(listed).items()):
            if item.get("remove"):
                items = [one for one in items if one[0].name != item.name]
            elif item.get("update"):
                for _, metadata in (one for one in items if one[0].name == item.name):
                    self._define(metadata, item)
            elif not any(matches(glob, shader) for glob in self._paths(item, "exclude")):
                items.append((item, dict(self._definitions[item.name])))
                self._define(items[-1][1], item)
        return items

    def _define(self, metadata: _Metadata, item: Element) -> None:
        def look_up(found: re.Match[str], piece: Piece) -> Value:
            is_of_file = found[1].lower() in _file_metadata("")
            late = (piece._replace(text=found[0]),) if is_of_file else ()
            return metadata.get(found[1].lower(), late)

        attributes = (
            Element(name, {}, item.path, item.line, [], [text])
            for name, text in item.attributes.items()
            if name not in _ITEM_ATTRIBUTES
        )
        for one in (*attributes, *item.children):
            if self._properties.holds(one):
                metadata[one.name] = expanded(
                    self._properties.value(one.content(), one), _METADATA, look_up
                )

    def _line(self, item: Element, metadata: _Metadata, text: Mapping[str, str]) -> Value:
        """The command line of an `FxCompile`, less the options that move nothing."""

        def flag(written: str, name: str) -> Piece:
            return next(iter(metadata.get(name, ())), item.piece())._replace(text=f" {written}")

        kind, model = _PROFILES.get(text.get("shadertype", "")), text.get("shadermodel", "")
        program = "dxc" if model.startswith("6") or values.has_hole(model) else "fxc"
        line = [item.piece()._replace(text=f"{program} %(FullPath)")]
        if kind:
            number = model[:4].replace(".", "_").rstrip("_") or "4_0"
            line.append(
                flag(f"-T {kind}_{model if values.has_hole(model) else number}", "shadermodel")
            )
        entry = values.text_of(metadata.get("entrypointname", ())).strip()
        if entry and kind not in ("lib", "fx"):
            line.append(flag(f"-E {entry}", "entrypointname"))
        for prefix, name in (
            ("-D", "preprocessordefinitions"),
            ("-I", "additionalincludedirectories"),
        ):
            for one in _list_items(metadata.get(name, ())):
                line.append(one._replace(text=f" {prefix}{values.mask(unquote(one.text))}"))
        is_debug = self._properties.text("$(UseDebugLibraries)", item).lower() == "true"
        if text.get("disableoptimizations", str(is_debug).lower()) == "true":
            line.append(flag("-Od", "disableoptimizations"))
        options = values.translated((metadata.get("additionaloptions", ()),), _AS_ONE_LINE)
        return (*line, item.piece()._replace(text=" "), *options[0])

    def _with_file(self, line: Value, shader: str) -> Value:
        known = _file_metadata(shader)

        def look_up(found: re.Match[str], piece: Piece) -> Value:
            return (piece._replace(text=values.mask_path(known.get(found[1].lower(), ""))),)

        return expanded(line, _METADATA, look_up)


def _file_metadata(path: str) -> dict[str, str]:
    """The metadata that every item has."""
    folder, name = os.path.split(path)
    stem, extension = os.path.splitext(name)
    return {
        "fullpath": path,
        "identity": path,
        "filename": stem,
        "extension": extension,
        "rootdir": "",
        "directory": folder + "/",
        "relativedir": folder + "/",
    }


def _list_items(value: Value) -> Iterator[Piece]:
    """The items between semicolons, each on the line where it starts."""
    pending: Piece | None = None
    for piece in (*value, Piece(";", "", 0)):
        for number, part in enumerate(piece.text.split(";")):
            if number and pending:
                yield pending._replace(text=pending.text.strip().strip('"'))
                pending = None
            if pending:
                pending = pending._replace(text=pending.text + part)
            elif part.strip():
                pending = piece._replace(text=part)
