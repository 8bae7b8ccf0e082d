"""What a path means in Rust: blocks, modules, `use`, and the crates of one workspace."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import tree_sitter_rust

from bindlens import limits
from bindlens.caches import cached_on_owner
from bindlens.hosts.nearby import folders_above, readable, refusal
from bindlens.hosts.rust import library
from bindlens.hosts.trees import Node, ParsedFile, ancestors, children
from bindlens.source.files import Files
from bindlens.source.text import Text

Path: TypeAlias = tuple[str, ...]
_ITEMS = ("struct_item", "union_item", "enum_item", "type_item", "const_item", "mod_item")
_ROOTS = ("lib.rs", "main.rs")
_ROOT_FOLDERS = ("bin", "examples", "tests", "benches")


class Scope(NamedTuple):
    items: dict[str, list[Node]]
    uses: dict[str, list[Path]]  # by the name that each brings in; globs are under `*`


class RustFile(ParsedFile):
    def __init__(self, text: Text) -> None:
        super().__init__(tree_sitter_rust.language(), text)
        self._scopes: dict[Node, Scope] = {}

    def scope(self, block: Node) -> Scope:
        if block not in self._scopes:
            scope = self._scopes[block] = Scope(defaultdict(list), defaultdict(list))
            for item in children(block, *_ITEMS):
                scope.items[self.of(item.child_by_field_name("name"))].append(item)
            for use in children(block, "use_declaration"):
                for name, path in self._used(use.child_by_field_name("argument"), ()):
                    scope.uses[name].append(path)
            for crate in children(block, "extern_crate_declaration"):
                if alias := self.of(crate.child_by_field_name("alias")):
                    scope.uses[alias].append(("", self.of(crate.child_by_field_name("name"))))
        return self._scopes[block]

    def _used(self, node: Node | None, prefix: Path) -> Iterator[tuple[str, Path]]:
        if node and node.type in ("use_list", "scoped_use_list"):
            stem = node.child_by_field_name("path")
            for each in children(node.child_by_field_name("list") or node):
                yield from self._used(each, prefix + (self.path_of(stem) if stem else ()))
        elif node:
            alias = node.child_by_field_name("alias")
            path = prefix + self.path_of(node.child_by_field_name("path") if alias else node)
            stem_only = len(path) > 1 and path[-1] in ("*", "self")
            name = path[-2] if stem_only and path[-1] == "self" else path[-1]
            yield self.of(alias) or name, path[:-1] if stem_only else path

    def path_of(self, node: Node | None) -> Path:
        return tuple(re.sub(r"\s", "", self.of(node)).split("::"))

    def attributes(self, node: Node) -> list[Node]:
        """Those before an item or a field, in the order of the text."""
        found, earlier = [], node.prev_named_sibling
        while earlier and re.search(r"attribute_item|comment|visibility", earlier.type):
            found += [earlier] if earlier.type == "attribute_item" else []
            earlier = earlier.prev_named_sibling
        return found[::-1]


@cached_on_owner
def parsed(text: Text) -> RustFile:
    return RustFile(text)


class Item(NamedTuple):
    """A node with its file. A module is its `mod` item, or the root of its file."""

    file: RustFile
    node: Node


Found: TypeAlias = Item | str | None  # a string is the path of a library's type
AMBIGUOUS = "?"  # several items have the name, under different `cfg`s


class Names:
    def __init__(self, files: Files, sources: Sequence[str], added: Callable[[str], bool]) -> None:
        self._files = files
        self._sources = sources
        self._added = added
        self._searching: set[tuple[Item, Path]] = set()
        self._steps = 0

    def find(self, path: Path, at: Item) -> Found:
        """What a path means where it is written."""
        if not path[0]:
            return self._external(path[1:])
        for block in (at.node, *ancestors(at.node)):
            is_module = not block.parent or block.parent.type == "mod_item"
            is_scope = is_module or block.type == "block"
            if is_scope and (found := self._within(Item(at.file, block), path)):
                return found
            if is_module:
                break
        return self._external(path)

    def _within(self, block: Item, path: Path) -> Found:
        """Globs may lead back here, and their ways may multiply."""
        self._steps = self._steps + 1 if self._searching else 0
        spent = self._steps > limits.HOST_DEFINITIONS or len(self._searching) > limits.NESTING
        if spent or not path or len(path) > limits.NESTING or (block, path[:1]) in self._searching:
            return None
        self._searching.add((block, path[:1]))
        try:
            return self._search(block, path)
        finally:
            self._searching.remove((block, path[:1]))

    def _search(self, block: Item, path: Path) -> Found:
        name, rest = path[0], path[1:]
        if name in ("crate", "super", "self"):
            module = self._relative(name, block)
            return module and (self._within(module, rest) if rest else module)
        scope = block.file.scope(block.node)
        items, uses = scope.items.get(name, []), scope.uses.get(name, [])
        if len(items) + len(uses) > 1:
            return AMBIGUOUS
        if items:
            item = Item(block.file, items[0])
            module = self._module(item) if rest else None
            return (module and self._within(module, rest)) if rest else item
        if uses:
            return self.find(uses[0] + rest, block) or AMBIGUOUS
        globs = (self.find(each + path, block) for each in scope.uses.get("*", []))
        return next(filter(None, globs), None)

    def _external(self, path: Path) -> Found:
        if library.knows(name := library.canonical("::".join(path))) or self._added(name):
            return name
        folders = path[0], path[0].replace("_", "-")
        endings = tuple(os.sep + os.path.join(folder, "src", "lib.rs") for folder in folders)
        roots = [each for each in self._sources if each.endswith(endings)] if path[1:] else []
        root = self._open(*roots) if len(roots) == 1 else None
        return root and self._within(root, path[1:])

    def _open(self, *paths: str | None) -> Item | None:
        """The root of the first of these files that can be read."""
        for text in readable(self._files, filter(None, paths)):
            if not refusal(text):
                return Item(parsed(text), parsed(text).root)
        return None

    def _first(self, names: Sequence[str], folder: str) -> Item | None:
        return self._open(*(self._files.find(name, [folder]) for name in names))

    def _module(self, item: Item) -> Item | None:
        file, node = item
        if node.type != "mod_item":
            return None
        if body := node.child_by_field_name("body"):
            return Item(file, body)
        name, folder = file.of(node.child_by_field_name("name")), os.path.dirname(file.path)
        if any("path" in file.of(each) for each in file.attributes(node)):
            return None
        if not _is_root(file.path) and os.path.basename(file.path) != "mod.rs":
            folder = file.path.removesuffix(".rs")
        outer = [each for each in ancestors(node) if each.type == "mod_item"]
        inner = [file.of(each.child_by_field_name("name")) for each in reversed(outer)]
        return self._first([f"{name}.rs", f"{name}/mod.rs"], os.path.join(folder, *inner))

    def _relative(self, name: str, block: Item) -> Item | None:
        file, blocks = block.file, (block.node, *ancestors(block.node))
        modules = [each for each in blocks if not each.parent or each.parent.type == "mod_item"]
        if name == "self" or (name == "super" and modules[1:]):
            return Item(file, modules[name == "super"])
        if _is_root(file.path):
            return Item(file, file.root) if name == "crate" else None
        folders = folders_above(file.path)
        if name == "crate":
            roots = (self._first(_ROOTS, each) for each in folders)
            return next(filter(None, roots), Item(file, file.root))
        folder = folders[os.path.basename(file.path) == "mod.rs"] if folders[1:] else ""
        return self._first(["mod.rs", f"../{os.path.basename(folder)}.rs", *_ROOTS], folder)


def _is_root(path: str) -> bool:
    folder, name = os.path.split(path)
    return name in _ROOTS or (os.path.basename(folder) in _ROOT_FOLDERS and name != "mod.rs")
