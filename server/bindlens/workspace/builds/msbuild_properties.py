"""The first pass of MSBuild over a project, which settles its properties and imports."""

import os
import re
from collections.abc import Callable

from bindlens.compilers.options import absolute
from bindlens.workspace.builds import values
from bindlens.workspace.builds.msbuild_syntax import Element, expanded, holds
from bindlens.workspace.builds.reading import Reading
from bindlens.workspace.builds.values import Piece, Value

ITEM_KINDS = ("fxcompile", "custombuild")  # those that may compile a shader

_PROPERTY = re.compile(r"\$\(((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+)\)")
_FILE_ABOVE = re.compile(
    r"\[MSBuild\]::Get(DirectoryName|Path)OfFileAbove\(([^,]*)(?:,(.*))?\)", re.IGNORECASE
)
# Visual Studio's own files are not read, but two of them import a file of the project.
_STANDS_FOR = {
    "microsoft.cpp.default.props": "Directory.Build.props",
    "microsoft.cpp.targets": "Directory.Build.targets",
}
_INSTALLED = re.compile(r"\$\((?:VC|UserRootDir|MSBuild(?!This|Project))|vcpkg", re.IGNORECASE)
_MOST_IMPORTS = 200


class Properties:
    """Those of one configuration and platform, such as `Debug|x64`."""

    def __init__(
        self, top: Element, name: str, reading: Reading, document: Callable[[str], Element | None]
    ) -> None:
        """`document` parses a file that is imported."""
        self.groups: list[Element] = []  # of items and of their definitions, in order
        self.is_complete = True  # False if something that could hold flags was not read
        self._reading = reading
        self._document = document
        self._folder = os.path.dirname(top.path)
        self._imported = {top.path}
        self._values = self._predefined(top.path, name)
        self._evaluate(top)

    def _predefined(self, project: str, name: str) -> dict[str, Value]:
        configuration, _, platform = name.partition("|")
        stem = os.path.splitext(os.path.basename(project))[0]
        folder = values.mask_path(self._folder)
        known = {
            "configuration": configuration,
            "platform": platform,
            "projectdir": folder + "/",
            "msbuildprojectdirectory": folder,
            "projectname": stem,
            "msbuildprojectname": stem,
        }
        if solution := self._above(self._folder, ".sln", ".slnx"):
            known["solutiondir"] = values.mask_path(os.path.dirname(solution)) + "/"
        return {name: (Piece(text, project, 0),) for name, text in known.items()}

    def _evaluate(self, parent: Element) -> None:
        for element in parent.children:
            if element.name in ("itemgroup", "itemdefinitiongroup"):
                self.groups.append(element)
            elif element.name == "choose":
                chosen = next(filter(self.holds, element.children), None)
                self._evaluate(chosen or element._replace(children=[]))
            elif element.name == "importgroup" and self.holds(element):
                self._evaluate(element)
            elif element.name == "import" and self.holds(element):
                self._import(element)
            elif element.name == "propertygroup" and self.holds(element):
                for one in element.children:
                    if one.name not in ("configuration", "platform") and self.holds(one):
                        self._values.setdefault(one.name, ())
                        self._values[one.name] = self.value(one.content(), one)

    def _import(self, element: Element) -> None:
        written = self.text(element.get("project"), element)
        if implied := _STANDS_FOR.get(re.split(r"[\\/]", written)[-1].lower()):
            path = self._above(self._folder, implied)
        else:
            path = self._found(written, os.path.dirname(element.path))
            is_optional = "*" in written or _INSTALLED.search(element.get("project"))
            self.is_complete &= bool(path or is_optional)
        if path and path not in self._imported and len(self._imported) < _MOST_IMPORTS:
            self._imported.add(path)
            document = self._document(path)
            self.is_complete &= document is not None
            self._evaluate(document or element)

    def _found(self, written: str, folder: str) -> str | None:
        if values.has_hole(written):
            return None
        return self._reading.find(absolute(values.readable(written).strip(), folder))

    def _above(self, folder: str, *endings: str) -> str | None:
        return self._reading.above(folder, endings)

    def holds(self, element: Element) -> bool:
        if not (condition := element.get("condition")):
            return True
        folder = os.path.dirname(element.path) if "import" in element.name else self._folder
        verdict = holds(
            condition,
            lambda operand: self.text(operand, element),
            lambda path: self._found(path, folder) is not None,
        )
        if verdict is None and any(one.name in (*ITEM_KINDS, "import") for one in element.walk()):
            self.is_complete = False
        return bool(verdict)

    def text(self, written: str, element: Element) -> str:
        return values.text_of(self.value((Piece(written, element.path, element.line),), element))

    def value(self, written: Value, element: Element) -> Value:
        def look_up(found: re.Match[str], piece: Piece) -> Value:
            name, own_folder = found[1].strip().lower(), os.path.dirname(element.path)
            if name == "msbuildthisfiledirectory":
                return (piece._replace(text=values.mask_path(own_folder) + "/"),)
            if (search := _FILE_ABOVE.fullmatch(found[1])) and (
                path := self._search(search, element)
            ):
                return (piece._replace(text=values.mask_path(path)),)
            return self._values.get(name, (piece._replace(text=values.hole(found[0])),))

        return expanded(written, _PROPERTY, look_up)

    def _search(self, call: re.Match[str], element: Element) -> str | None:
        """`GetDirectoryNameOfFileAbove(folder, name)` or `GetPathOfFileAbove(name, folder)`."""
        first, second = (
            self.text((one or "").strip(" '`\""), element) for one in call.groups()[1:]
        )
        wants_path = call[1].lower() == "path"
        start, name = (second, first) if wants_path else (first, second)
        path = self._above(absolute(values.readable(start), os.path.dirname(element.path)), name)
        return path if wants_path else path and os.path.dirname(path)
