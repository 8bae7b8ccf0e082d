"""From the declarations of types and constants to layouts and numbers."""

import re
from typing import TypeAlias

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt
from bindlens.hosts.library import SCALARS
from bindlens.hosts.model import Exemption, HostOptions, HostType, Written
from bindlens.hosts.nearby import folders_above, readable
from bindlens.hosts.placing import (
    POINTER,
    Budget,
    Placer,
    Unresolved,
    array,
    checked_alignment,
    not_modelled,
    undefined,
    unknown,
)
from bindlens.hosts.rust import library
from bindlens.hosts.rust.declarations import (
    RECORDS,
    attributes,
    condition,
    fields,
    repr_words,
    type_parameters,
)
from bindlens.hosts.rust.names import Item, Names
from bindlens.hosts.trees import Constants, Node, child, children
from bindlens.source.files import Files

Arguments: TypeAlias = tuple[tuple[str, HostType | int], ...]
_LAID_OUT = re.compile(r"\b(ShaderType|AsStd140|AsStd430)\b")


class Resolver:
    def __init__(self, files: Files, options: HostOptions) -> None:
        self._files = files
        self.added = dict(options.types)
        self.names = Names(files, options.sources, self.added.__contains__)
        self.budget = Budget()
        self._types: dict[tuple[Item, Arguments], HostType] = {}

    def layout(self, item: Item) -> HostType | Exemption:
        if _LAID_OUT.search(attributes(item)):
            return Exemption.LAID_OUT_BY_LIBRARY
        if not dict(repr_words(item)).keys() & {"C", "transparent"}:
            return Exemption.NO_REPR
        if type_parameters(item):
            return Exemption.GENERIC
        try:
            return self.type_of(item, ())
        except Unresolved:
            return Exemption.NOT_PARSED

    def type_of(self, item: Item, arguments: Arguments) -> HostType:
        if (item, arguments) not in self._types:
            with self.budget.entering((item, arguments)):
                self._types[item, arguments] = self._type_of(item, _Code(self, item, arguments))
        return self._types[item, arguments]

    def _type_of(self, item: Item, code: "_Code") -> HostType:
        file, node = item
        name, reprs = file.of(node.child_by_field_name("name")), dict(repr_words(item))
        if node.has_error:
            raise Unresolved(file.unparsed(node))
        if node.type == "type_item":
            return code.type(child(node, "type"))
        if node.type in RECORDS and reprs.keys() & {"C", "transparent"}:
            return self._record(item, code, reprs)
        variants = children(node.child_by_field_name("body"), "enum_variant")
        is_plain = node.type == "enum_item" and not any(
            v.child_by_field_name("body") for v in variants
        )
        if is_plain and len(reprs) == 1 and not condition(file, node, of_repr=True):
            (word,) = reprs
            if kind := SCALARS["int"] if word == "C" else library.PRIMITIVES.get(word):
                return kind
        raise Unresolved(Doubt(DoubtKind.NOT_EVALUATED, name, detail="has no layout that is fixed"))

    def _record(self, item: Item, code: "_Code", reprs: dict[str, str]) -> HostType:
        file, node = item
        placer = Placer(union=node.type == "union_item", doubt=condition(file, node, of_repr=True))
        pack = _alignment(reprs["packed"] or "1") if "packed" in reprs else None
        for name, field, written in fields(item):
            placer.suspect(condition(file, field))
            try:
                kind = code.type(written)
            except Unresolved as error:
                kind = unknown(error.at(file.locate(written)))
            if "transparent" in reprs and (kind.size or kind.doubt):
                return kind._replace(doubt=placer.doubt or kind.doubt)
            places = (
                file.locate(field.child_by_field_name("name") or field),
                file.locate(written),
                file.locate([*file.attributes(field), field][0], field),
            )
            offset = placer.reserve(kind.size, min(kind.alignment, pack or kind.alignment))
            placer.add(name, offset, kind, Written(" ".join(file.of(written).split()), *places))
        for asked in (number for word, number in repr_words(item) if word == "align"):
            placer.alignment = max(placer.alignment, _alignment(asked))
        return placer.finish()

    def library_type(self, path: str, given: list[HostType | int], user: str) -> HostType | None:
        kind = self.added.get(path) or library.type_at(path, given)
        name = path.removeprefix("glam::")
        for feature, changed in library.GLAM_FEATURES.items() if kind and name != path else ():
            if changed.fullmatch(name) and self._may_enable(feature, user):
                raise Unresolved(Doubt(DoubtKind.HOST_LIBRARY, name))
        return kind

    def _may_enable(self, feature: str, user: str) -> bool:
        """Whether a manifest above this file names glam and that feature."""
        paths = (self._files.find("Cargo.toml", [folder]) for folder in folders_above(user))
        manifests = (each.content for each in readable(self._files, filter(None, paths)))
        return any("glam" in one and re.search(f"[\"'/]{feature}[\"']", one) for one in manifests)


def _alignment(number: str) -> int:
    return checked_alignment(int(number) if number.isdecimal() and len(number) < 10 else 0)


class _Code(Constants):
    """The types and expressions of one item."""

    has_bitwise_not = True

    def __init__(self, resolver: Resolver, item: Item, arguments: Arguments) -> None:
        self.text = item.file.content
        self._resolver = resolver
        self._file = item.file
        self._arguments = dict(arguments)

    def type(self, node: Node) -> HostType:
        file = self._file
        if node.type == "array_type" and (length := node.child_by_field_name("length")):
            return array(self.type(child(node, "element")), self.value(length))
        if node.type == "unit_type":
            return HostType(0)
        if node.type in ("pointer_type", "reference_type"):
            # A pointer to a slice, a string or a trait object is twice as large.
            if not re.fullmatch(r"\[[^;]*\]|str|dyn\b.*", file.of(child(node, "type")), re.DOTALL):
                return POINTER
            raise Unresolved(not_modelled(file.of(node)))
        generic = node.type == "generic_type"
        path = file.path_of(child(node, "type") if generic else node)
        name = "::".join(path)
        if isinstance(kind := self._arguments.get(name, self._resolver.added.get(name)), HostType):
            return kind
        if path[-1] == "PhantomData":
            return HostType(0)
        if node.type == "primitive_type" and name in library.PRIMITIVES:
            return library.PRIMITIVES[name]
        listed = [
            n for n in children(node.child_by_field_name("type_arguments")) if n.type != "lifetime"
        ]
        found = self._resolver.names.find(path, Item(file, node))
        if isinstance(found, Item) and found.node.type not in ("const_item", "mod_item"):
            return self._resolver.type_of(found, self._bind(found, listed))
        if isinstance(found, str):
            given = [self.value(n) if index else self.type(n) for index, n in enumerate(listed)]
            if kind := self._resolver.library_type(found, given, file.path):
                return kind
        raise undefined(file.of(node))

    def _bind(self, item: Item, given: list[Node]) -> Arguments:
        arguments: Arguments = ()
        for index, parameter in enumerate(type_parameters(item)):
            is_type = parameter.type == "type_parameter"
            code, node = self, given[index] if index < len(given) else None
            if node is None:
                code = _Code(self._resolver, item, arguments)
                node = child(parameter, "default_type" if is_type else "value")
            name = item.file.of(child(parameter, "name"))
            arguments += ((name, code.type(node) if is_type else code.value(node)),)
        return arguments

    def operand(self, node: Node) -> int:
        file = self._file
        if isinstance(value := self._arguments.get(file.of(node)), int):
            return value
        function = node.child_by_field_name("function")
        if function and function.type == "generic_function":
            name = file.path_of(child(function, "function"))[-1]
            kinds = [self.type(each) for each in children(child(function, "type_arguments"))]
            if name in ("size_of", "align_of") and len(kinds) == 1 and not kinds[0].doubt:
                return kinds[0].size if name == "size_of" else kinds[0].alignment
        if node.type.endswith("identifier"):
            found = self._resolver.names.find(file.path_of(node), Item(file, node))
            if isinstance(found, Item) and found.node.type == "const_item":
                with self._resolver.budget.entering(found):
                    return _Code(self._resolver, found, ()).value(child(found.node, "value"))
        raise self.not_evaluated(node)
