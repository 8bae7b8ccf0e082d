"""What a name means in C#: types around it, namespaces, and `using` in any file of the project."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import tree_sitter_c_sharp

from bindlens.caches import cached_on_owner
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location
from bindlens.hosts.nearby import nearest, readable, refusal
from bindlens.hosts.trees import Node, ParsedFile, ancestors, children
from bindlens.source.files import Files
from bindlens.source.text import Text

Path: TypeAlias = tuple[str, ...]
TYPES = ("struct_declaration", "class_declaration", "record_declaration", "enum_declaration")
_NAMESPACES = ("namespace_declaration", "file_scoped_namespace_declaration")
_DEFINED = re.compile(r"(?:struct|class|record|enum)\s+(?=(\w+))")
_DIRECTIVE = re.compile(r"(?<![^\r\n])[ \t]*#[ \t]*(if|elif|else|endif)\b([^\r\n/]*)")
_USING = re.compile(
    r"(?m)(?:^|(?<=[;{\r]))[ \t]*(global\s+)?using\s+(?:static\s+)?(?:(\w+)\s*=\s*)?([\w.:]+)\s*;"
)


class Using(NamedTuple):
    is_global: bool
    alias: str
    path: Path


class _Conditional(NamedTuple):
    start: int
    end: int
    doubt: Doubt
    has_branches: bool = False


class CSharpFile(ParsedFile):
    def __init__(self, text: Text) -> None:
        super().__init__(tree_sitter_c_sharp.language(), text)
        self._file_scoped = list(children(self.root, _NAMESPACES[1]))
        found = self.definitions("struct|class|record|enum", TYPES)
        self.types = {node: self.path_at(node) for node in found}

    def path_at(self, node: Node) -> Path:
        """The names of the namespaces and types around a node, and its own if it is a type."""
        around = [each for each in (node, *ancestors(node)) if each.type in TYPES + _NAMESPACES]
        around += [each for each in self._file_scoped if each not in around]
        names = (self.of(each.child_by_field_name("name")) for each in reversed(around))
        return tuple(part for name in names for part in parts_of(name))

    @cached_property
    def _conditionals(self) -> list[_Conditional]:
        """The tree does not nest them, and may leave a branch out."""
        found, opened = [], list[_Conditional]()
        for match in _DIRECTIVE.finditer(self.content):
            if match[1] == "if":
                place = Location(self.path, match.start(1) - 1, match.end())
                doubt = Doubt(DoubtKind.HOST_SWITCH, match[2].strip()[:120], place)
                opened.append(_Conditional(match.start(1), len(self.content), doubt))
            elif opened and match[1] == "endif":
                found.append(opened.pop()._replace(end=match.start(1)))
            elif opened:
                opened[-1] = opened[-1]._replace(has_branches=True)
        return sorted([*found, *opened], key=lambda each: each.start)

    def condition(self, start: int, end: int) -> Doubt | None:
        """An `#if` that decides a part of this range, or that has another branch in its place."""
        for each in self._conditionals:
            cuts = start <= each.start < end or start <= each.end < end
            if cuts or (each.has_branches and each.start < start < each.end):
                return each.doubt
        return None

    def modifiers(self, node: Node) -> set[str]:
        return set(map(self.of, children(node, "modifier")))

    def attribute(self, node: Node, name: str) -> dict[str | int, Node] | None:
        """The arguments of the attribute with this name, by their names or positions."""
        for listed in children(node, "attribute_list"):
            for each in children(listed, "attribute"):
                written = parts_of(self.of(each.child_by_field_name("name")))[-1]
                if written.removesuffix("Attribute") == name:
                    given = children(next(children(each, "attribute_argument_list"), None))
                    return dict(self._argument(*pair) for pair in enumerate(given))
        return None

    def _argument(self, index: int, argument: Node) -> tuple[str | int, Node]:
        name = argument.child_by_field_name("name")
        is_property = name and name.next_sibling and name.next_sibling.type == "="
        return self.of(name) if is_property else index, [argument, *children(argument)][-1]


@cached_on_owner
def parsed(text: Text) -> CSharpFile:
    return CSharpFile(text)


@cached_on_owner
def _defined_names(text: Text) -> set[str]:
    return set(_DEFINED.findall(text.content))


@cached_on_owner
def _usings(text: Text) -> list[Using]:
    found = _USING.findall(text.content)
    return [Using(bool(everywhere), alias, parts_of(path)) for everywhere, alias, path in found]


def parts_of(name: str) -> Path:
    return tuple(re.sub(r"\s|@|global::", "", name).split("."))


class Item(NamedTuple):
    file: CSharpFile
    node: Node


class Names:
    def __init__(self, files: Files, sources: Sequence[str], known: Callable[[str], bool]) -> None:
        self._files = files
        self._sources = sources
        self._known = known

    @cached_property
    def _texts(self) -> list[Text]:
        paths = (path for path in self._sources if path.lower().endswith(".cs"))
        return list(readable(self._files, paths))

    def parts(self, path: Path, near: CSharpFile) -> list[Item]:
        """The declarations of the type with this full name; a partial one has several."""
        others = [
            text for text in self._texts if path[-1] in _defined_names(text) and not refusal(text)
        ]
        files = [near, *(parsed(text) for text in others if text.path != near.path)]
        found = [Item(f, node) for f in files for node, own in f.types.items() if own == path]
        if all("partial" in file.modifiers(node) for file, node in found):
            return found
        closest = nearest([each.file.path for each in found], near.path)  # of several projects
        return [each for each in found if each.file.path in closest]

    def type(self, path: Path, at: Item) -> list[Item] | str:
        """A type's declarations, or the full name of a library's. Empty if it is unknown."""
        for group in self._candidates(path, at):
            found = [self.parts(each, at.file) or self._library(each) for each in group]
            if found := [each for each in found if each]:
                return found[0] if len(found) == 1 else []
        return []

    def constant(self, path: Path, at: Item) -> Item | None:
        """The declarator of a `const`, or the member of an enum."""
        for group in self._candidates(path, at):
            for full in group:
                for file, owner in self.parts(full[:-1], at.file) if full[1:] else ():
                    for member in children(owner.child_by_field_name("body")):
                        if found := _constant_in(Item(file, member), full[-1]):
                            return found
        return None

    def _library(self, path: Path) -> str:
        return name if self._known(name := ".".join(path)) else ""

    def _candidates(self, path: Path, at: Item) -> Iterator[list[Path]]:
        """The full names that a path may have, in groups of equal rank."""
        scope = at.file.path_at(at.node)
        yield from ([scope[:depth] + path] for depth in range(len(scope), -1, -1))
        usings = [each for text in self._texts for each in _usings(text) if each.is_global]
        usings += _usings(self._files.read(at.file.path))
        yield list({each.path + path[1:] for each in usings if each.alias == path[0]})
        yield list({each.path + path for each in usings if not each.alias})
        yield [("System", *path)]  # Projects use it implicitly.


def _constant_in(member: Item, name: str) -> Item | None:
    file, node = member
    named = [node] if node.type == "enum_member_declaration" else []
    if "const" in file.modifiers(node):
        named = list(children(next(children(node, "variable_declaration"), None)))
    matching = (each for each in named if file.of(each.child_by_field_name("name")) == name)
    return next((Item(file, each) for each in matching), None)
