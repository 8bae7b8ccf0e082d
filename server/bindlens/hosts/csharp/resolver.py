"""From the declarations of types and constants to layouts and numbers."""

from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location
from bindlens.hosts.csharp import library
from bindlens.hosts.csharp.declarations import (
    Field,
    field_names,
    fields,
    first_condition,
    is_struct,
    type_parameters,
)
from bindlens.hosts.csharp.names import Item, Names, parts_of
from bindlens.hosts.model import Exemption, HostOptions, HostType, Written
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
from bindlens.hosts.trees import Constants, Node, child, children
from bindlens.source.files import Files

Arguments = tuple[tuple[str, HostType], ...]
_BOOL = library.KEYWORDS["bool"]
_MARSHALLED_AS_BYTE = ("U1", "I1")


class _Automatic(Unresolved):
    """The runtime chooses the order: it was asked to, or the struct holds a reference."""

    def __init__(self, name: str) -> None:
        super().__init__(Doubt(DoubtKind.NOT_EVALUATED, name, detail="has no layout that is fixed"))


class Resolver:
    def __init__(self, files: Files, options: HostOptions) -> None:
        self.types = library.TYPES | library.KEYWORDS | dict(options.types)
        self.names = Names(files, options.sources, self.types.__contains__)
        self.budget = Budget()
        self._layouts: dict[tuple[Item, Arguments], HostType] = {}

    def layout(self, item: Item) -> HostType | Exemption:
        if type_parameters(item):
            return Exemption.GENERIC
        is_partial = "partial" in item.file.modifiers(item.node)
        parts = self.names.parts(item.file.types[item.node], item.file) if is_partial else [item]
        try:
            return self.type_of(parts, ())
        except _Automatic:
            return Exemption.AUTOMATIC
        except Unresolved:
            return Exemption.NOT_PARSED

    def type_of(self, parts: list[Item], arguments: Arguments) -> HostType:
        item = next((each for each in parts if field_names(each)), parts[0])
        if (item, arguments) not in self._layouts:
            with self.budget.entering((item, arguments)):
                self._layouts[item, arguments] = self._type_of(item, parts, arguments)
        return self._layouts[item, arguments]

    def _type_of(self, item: Item, parts: list[Item], arguments: Arguments) -> HostType:
        (file, node), code = item, _Code(self, item, arguments)
        name = file.types[node][-1]
        if len(parts) > 1 and "partial" not in file.modifiers(node):
            raise Unresolved(not_modelled(f"which {name} is meant"))
        if node.type == "enum_declaration":
            if switch := file.condition(node.start_byte, child(node, "body").start_byte):
                raise Unresolved(switch)
            base = next(children(next(children(node, "base_list"), None)), None)
            return code.type(base) if base else library.KEYWORDS["int"]
        owner = next((p for p in parts if p.file.attribute(p.node, "StructLayout")), item)
        asked = owner.file.attribute(owner.node, "StructLayout") or {}
        order = parts_of(owner.file.of(asked.get(0)))[-1] or "Sequential"
        if order not in ("Sequential", "Explicit"):
            raise _Automatic(name)
        if any(each.type == "ERROR" or each.is_missing for each in node.children):
            raise Unresolved(file.unparsed(node))
        numbers = {
            k: _Code(self, owner, ()).value(asked[k]) for k in ("Pack", "Size") if k in asked
        }
        placer = Placer(doubt=self._hidden_fields(item, parts))
        self._add_fields(placer, item, code, numbers.get("Pack", 0), explicit=order == "Explicit")
        if (inline := file.attribute(node, "InlineArray")) and len(placer.members) == 1:
            element = placer.members[0].type._replace(doubt=placer.doubt)
            return array(element, code.value(inline[0]) if 0 in inline else -1)
        size = max(numbers["Size"], placer.end) if numbers.get("Size") else None
        return placer.finish(size if placer.end or size else 1)

    def _hidden_fields(self, item: Item, parts: list[Item]) -> Doubt | None:
        node = item.node
        if sum(bool(field_names(each)) for each in parts) > 1:
            return not_modelled("a partial struct with fields in several parts")
        if node.type != "record_declaration" and any(children(node, "parameter_list")):
            return not_modelled("a primary constructor")
        if not is_struct(node) and any(children(node, "base_list")):
            return not_modelled("a base class")
        return None

    def _add_fields(
        self, placer: Placer, item: Item, code: "_Code", pack: int, *, explicit: bool
    ) -> None:
        file, node = item
        body = node.child_by_field_name("body")
        broken = [m for m in children(body) if m.has_error and "method" not in m.type]
        switch = first_condition(item)
        switch_place = switch and switch.place
        for field in fields(item):
            if broken and broken[0].start_byte <= field.statement.start_byte:
                placer.suspect(file.unparsed(broken[0]))
            if isinstance(switch_place, Location) and switch_place.start < field.statement.end_byte:
                placer.suspect(switch)
            name, offset = file.of(field.name).lstrip("@"), None
            try:
                if explicit:
                    given = file.attribute(field.statement, "FieldOffset") or {}
                    offset = code.value(given.get(0, field.name))
                kind = code.field_type(field)
            except _Automatic:
                raise
            except Unresolved as error:
                kind = unknown(error.at(file.locate(field.type)))
            alignment = min(kind.alignment, checked_alignment(pack or kind.alignment))
            spelled = file.of(field.type) + (f"[{file.of(field.length)}]" if field.length else "")
            written = Written(
                spelled,
                file.locate(field.name),
                file.locate(field.type),
                file.locate(field.statement),
                field.shares_statement,
                editable=field.statement.type != "parameter",
            )
            placer.add(name, placer.reserve(kind.size, alignment, offset), kind, written)
        placer.suspect(file.unparsed(broken[0]) if broken else switch)


class _Code(Constants):
    """The types and expressions of one declaration."""

    def __init__(self, resolver: Resolver, item: Item, arguments: Arguments) -> None:
        self.text = item.file.content
        self._resolver = resolver
        self._file = item.file
        self._arguments = dict(arguments)

    def field_type(self, field: Field) -> HostType:
        file = self._file
        marshal = file.attribute(field.statement, "MarshalAs") or {}
        way, written = parts_of(file.of(marshal.get(0)))[-1], field.type
        length = field.length
        if way == "ByValArray" and written.type == "array_type" and "SizeConst" in marshal:
            # This can only be marshalled, so its layout is the marshalled one.
            written, length, way = child(written, "type"), marshal["SizeConst"], ""
        kind = self.type(written)
        is_char = file.of(written) == "char"
        if (kind == _BOOL and way not in _MARSHALLED_AS_BYTE) or is_char:
            kind = kind._replace(doubt=Doubt(DoubtKind.HOST_MARSHALLING, file.of(field.name)))
        return array(kind, self.value(length)) if length else kind

    def type(self, node: Node) -> HostType:
        file, written = self._file, self._file.of(node)
        if node.type in ("pointer_type", "function_pointer_type"):
            return POINTER
        if node.type == "array_type" or written in ("string", "object"):
            raise _Automatic(written)
        if known := self._arguments.get(written) or self._resolver.types.get(written):
            return known
        found = self._resolver.names.type(parts_of(written.partition("<")[0]), Item(file, node))
        last = node.child_by_field_name("name") if node.type == "qualified_name" else node
        given = list(children(next(children(last, "type_argument_list"), None)))
        if isinstance(found, str) and not given:
            return self._resolver.types[found]
        if isinstance(found, list) and (
            parts := [p for p in found if len(type_parameters(p)) == len(given)]
        ):
            if not is_struct(parts[0].node) and parts[0].node.type != "enum_declaration":
                raise _Automatic(written)
            arguments = tuple(zip(type_parameters(parts[0]), map(self.type, given), strict=True))
            return self._resolver.type_of(parts, arguments)
        raise undefined(written)

    def operand(self, node: Node) -> int:
        file = self._file
        if node.type == "sizeof_expression" and not (kind := self.type(child(node, "type"))).doubt:
            return kind.size
        is_name = node.type in ("identifier", "member_access_expression")
        found = self._resolver.names.constant(parts_of(file.of(node)), Item(file, node))
        if not is_name or not found:
            raise self.not_evaluated(node)
        with self._resolver.budget.entering(found):
            return self._constant(found)

    def _constant(self, item: Item) -> int:
        """A member of an enum without a value follows the one before it."""
        file, node = item
        in_enum = node.type == "enum_member_declaration"
        listed = list(children(node.parent, node.type)) if in_enum else [node]
        if switch := file.condition(listed[0].start_byte, node.end_byte):
            raise Unresolved(switch)
        for steps, each in enumerate(reversed(listed[: listed.index(node) + 1])):
            if any(part.type == "=" for part in each.children):
                return _Code(self._resolver, item, ()).value([*children(each)][-1]) + steps
        return listed.index(node)
