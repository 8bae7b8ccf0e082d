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
from bindlens.workspace.builds.msbuild_syntax import Element, expanded, holds, parse
from bindlens.workspace.builds.reading import Reading
from bindlens.workspace.builds.values import Piece, Value

_KINDS = ("fxcompile", "custombuild")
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
_PROPERTY = re.compile(r"\$\(((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+)\)")
_METADATA = re.compile(r"%\((?:\w+\.)?(\w+)\)")
_FILE_ABOVE = re.compile(
    r"\[MSBuild\]::Get(DirectoryName|Path)OfFileAbove\(([^,]*)(?:,(.*))?\)", re.IGNORECASE
)
# Visual Studio's own files are not read, but two of them import a file of the project.
_STANDS_FOR = {
    "microsoft.cpp.default.props": "Directory.Build.props",
    "microsoft.cpp.targets": "Directory.Build.targets",
}
_INSTALLED = re.compile(r"\$\((?:VC|UserRootDir|MSBuild(?!This|Project))|vcpkg", re.IGNORECASE)
_ITEM_ATTRIBUTES = {"include", "exclude", "update", "remove", "condition", "label"}
_WILDCARD_ITEM = re.compile(rb'include="[^"]*[*?]|\.vcxitems|include="[$@]\([^)]*\)"')
_MOST_CONFIGURATIONS = 64
_MOST_IMPORTS = 200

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
        self._project = project
        self._folder = os.path.dirname(project.path)
        self._properties: dict[str, Value] = {}
        self._imported = {project.path}
        self._groups: list[Element] = []  # of items and of their definitions, in order
        self._is_complete = True  # False if something that could hold flags was not read
        self._start_properties(top)
        self._evaluate(top)
        self._definitions: dict[str, _Metadata] = {kind: {} for kind in _KINDS}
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
            is_whole = self._is_complete and (is_custom or has_profile)
            for call in calls_in(
                (line,), values.mask_path(self._folder), self._project.reading.text
            ):
                if any(matches(pattern, shader) for pattern in call.inputs):
                    yield call if is_whole else call._replace(arguments=())

    # Properties and imports

    def _start_properties(self, top: Element) -> None:
        configuration, _, platform = self.name.partition("|")
        stem = os.path.splitext(os.path.basename(top.path))[0]
        folder, solution = (
            values.mask_path(self._folder),
            self._above(self._folder, ".sln", ".slnx"),
        )
        known = {
            "configuration": configuration,
            "platform": platform,
            "projectdir": folder + "/",
            "msbuildprojectdirectory": folder,
            "projectname": stem,
            "msbuildprojectname": stem,
            **(
                {"solutiondir": values.mask_path(os.path.dirname(solution)) + "/"}
                if solution
                else {}
            ),
        }
        self._properties = {name: (Piece(text, top.path, 0),) for name, text in known.items()}

    def _evaluate(self, parent: Element) -> None:
        for element in parent.children:
            if element.name in ("itemgroup", "itemdefinitiongroup"):
                self._groups.append(element)
            elif element.name == "choose":
                chosen = next(filter(self._holds, element.children), None)
                self._evaluate(chosen or element._replace(children=[]))
            elif element.name == "importgroup" and self._holds(element):
                self._evaluate(element)
            elif element.name == "import" and self._holds(element):
                self._import(element)
            elif element.name == "propertygroup" and self._holds(element):
                for one in element.children:
                    if one.name not in ("configuration", "platform") and self._holds(one):
                        self._properties.setdefault(one.name, ())
                        self._properties[one.name] = self._value(one.content(), one)

    def _import(self, element: Element) -> None:
        written = self._text(element.get("project"), element)
        if implied := _STANDS_FOR.get(re.split(r"[\\/]", written)[-1].lower()):
            path = self._above(self._folder, implied)
        else:
            path = self._found(written, os.path.dirname(element.path))
            is_optional = "*" in written or _INSTALLED.search(element.get("project"))
            self._is_complete &= bool(path or is_optional)
        if path and path not in self._imported and len(self._imported) < _MOST_IMPORTS:
            self._imported.add(path)
            document = self._project.document(path)
            self._is_complete &= document is not None
            self._evaluate(document or element)

    def _found(self, written: str, folder: str) -> str | None:
        if values.has_hole(written):
            return None
        return self._project.reading.find(absolute(values.readable(written).strip(), folder))

    def _above(self, folder: str, *endings: str) -> str | None:
        return self._project.reading.above(folder, endings)

    def _holds(self, element: Element) -> bool:
        if not (condition := element.get("condition")):
            return True
        folder = os.path.dirname(element.path) if "import" in element.name else self._folder
        verdict = holds(
            condition,
            lambda operand: self._text(operand, element),
            lambda path: self._found(path, folder) is not None,
        )
        if verdict is None and any(one.name in (*_KINDS, "import") for one in element.walk()):
            self._is_complete = False
        return bool(verdict)

    def _text(self, written: str, element: Element) -> str:
        return values.text_of(self._value((Piece(written, element.path, element.line),), element))

    def _value(self, written: Value, element: Element) -> Value:
        def look_up(found: re.Match[str], piece: Piece) -> Value:
            name, own_folder = found[1].strip().lower(), os.path.dirname(element.path)
            if name == "msbuildthisfiledirectory":
                return (piece._replace(text=values.mask_path(own_folder) + "/"),)
            if (search := _FILE_ABOVE.fullmatch(found[1])) and (
                path := self._search(search, element)
            ):
                return (piece._replace(text=values.mask_path(path)),)
            return self._properties.get(name, (piece._replace(text=values.hole(found[0])),))

        return expanded(written, _PROPERTY, look_up)

    def _search(self, call: re.Match[str], element: Element) -> str | None:
        """`GetDirectoryNameOfFileAbove(folder, name)` or `GetPathOfFileAbove(name, folder)`."""
        first, second = (
            self._text((one or "").strip(" '`\""), element) for one in call.groups()[1:]
        )
        wants_path = call[1].lower() == "path"
        start, name = (second, first) if wants_path else (first, second)
        path = self._above(absolute(values.readable(start), os.path.dirname(element.path)), name)
        return path if wants_path else path and os.path.dirname(path)

    # Items

    def _members(self, kind: str) -> Iterator[Element]:
        for group in self._groups:
            members = [one for one in group.children if one.name in _KINDS]
            if group.name == kind and members and self._holds(group):
                yield from filter(self._holds, members)

    def _paths(self, item: Element, *attributes: str) -> list[str]:
        written = self._text(";".join(map(item.get, attributes)), item).split(";")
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
            if self._holds(one):
                metadata[one.name] = expanded(self._value(one.content(), one), _METADATA, look_up)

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
        is_debug = self._text("$(UseDebugLibraries)", item).lower() == "true"
        if text.get("disableoptimizations", str(is_debug).lower()) == "true":
            line.append(flag("-Od", "disableoptimizations"))
        options = values.translated((metadata.get("additionaloptions", ()),), {10: 32, 13: 32})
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
