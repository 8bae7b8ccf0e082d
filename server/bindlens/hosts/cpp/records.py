"""The members of a class: their names, and their places under one ABI."""

import re

from bindlens import limits
from bindlens.doubts import DoubtKind
from bindlens.findings import Doubt, Location
from bindlens.hosts.cpp import syntax
from bindlens.hosts.cpp.abi import Alignment, ClassPlacer, CppType
from bindlens.hosts.cpp.names import Context, Entity
from bindlens.hosts.cpp.outline import Kind
from bindlens.hosts.cpp.resolver import Code, Resolver
from bindlens.hosts.cpp.unit import UNKNOWN_PACK, Unit
from bindlens.hosts.model import HostRecord, Written
from bindlens.hosts.placing import Unresolved, not_modelled, unknown
from bindlens.hosts.trees import text_of
from bindlens.source.tokens import excerpt


def member_names(resolver: Resolver, entity: Entity, seen: set[Entity]) -> list[str]:
    if entity in seen or len(seen) > limits.HOST_DEFINITIONS:
        return []
    seen.add(entity)
    names = [n for base in resolver.known_bases(entity) for n in member_names(resolver, base, seen)]
    for each in syntax.body(resolver.unit, entity.declared).statements:
        names += [syntax.name_of(each, part) for part in each.declarators if part.name]
        if each.inline and _is_anonymous(each):
            names += member_names(resolver, Entity(each.inline), seen)
    return names


def _is_anonymous(each: syntax.Statement) -> bool:
    inline = each.inline
    return bool(inline and inline.kind is Kind.RECORD and inline.name[0] == "{" and each.is_bare)


def lay_out(resolver: Resolver, entity: Entity) -> CppType:
    unit, declared = resolver.unit, entity.declared
    head = syntax.head(unit, declared)
    place = unit.origin(*head.name).location
    if head.close is None:
        raise Unresolved(Doubt(DoubtKind.UNREAD, "", place, "a struct that is not closed"))
    body, pack = syntax.body(unit, declared), unit.pack_at(declared.end)
    doubt = resolver.unsettled(declared.name, declared.start, declared.end)
    doubt = doubt or unit.unsettled.of_packing(place)
    if pack == UNKNOWN_PACK or pack != unit.pack_at(head.close):
        doubt, pack = doubt or not_modelled("this use of #pragma pack", place), 0
    if head.unknown_macro:
        doubt = doubt or Doubt(DoubtKind.UNDEFINED, head.unknown_macro, place)
    if body.is_virtual:  # Such a class is large, and none of its offsets would be certain.
        return CppType(unknown(not_modelled("virtual", place)))
    asked, size_doubt = Alignment(), None
    try:
        asked = resolver.alignment(head.attributes, entity.context)
    except Unresolved as error:
        size_doubt = error.doubt
    # A macro after the closing brace may stand for `packed`.
    doubt = doubt or _unsettled_tail(unit, unit.origin(head.close, head.close + 1).location)
    placer = ClassPlacer(resolver.abi, pack, asked, union=head.keyword == "union", doubt=doubt)
    _add_bases(placer, resolver, entity)
    brace = head.close, head.close + 1
    gaps = _Gaps(unit, declared.end, body.functions)
    for each in body.statements:
        start, end = each.extent
        own = syntax.head(unit, each.inline).end if each.inline else start
        placer.suspect(gaps.before(start, end, (min(own, end - 1), each.declaring_end)))
        _add_statement(
            placer, resolver, each, Context(declared.inside, each.extent[1], entity.arguments)
        )
    placer.suspect(gaps.before(*brace, brace) or size_doubt)
    return placer.finish_class(is_plain=body.is_plain)


def _unsettled_tail(unit: Unit, after: Location) -> Doubt | None:
    """Macros that expand to nothing leave no trace, so the written text is looked at."""
    rest = unit.expansion.texts[after.path].content[after.start : after.start + 200]
    end = after.start + len(rest.partition(";")[0])
    return unit.unsettled.of_words(after._replace(end=end))


class _Gaps:
    """Walks the written text of a class, for conditionals and macros that may change its data."""

    def __init__(self, unit: Unit, brace: int, functions: list[tuple[int, int]]) -> None:
        self._unit = unit
        self._path, self._at, _ = unit.origin(brace, brace + 1).location
        self._functions = list(reversed(functions))

    def before(self, start: int, end: int, declaring: tuple[int, int]) -> Doubt | None:
        """Go past the statement in this range, and look at the part that declares members."""
        unsettled, doubt = self._unit.unsettled, None
        while self._functions and self._functions[-1][0] < start:
            skipped = self._pass(self._unit.origin(*self._functions.pop()).location)
            doubt = doubt or skipped
        gap = self._pass(self._unit.origin(start, end).location)
        place = self._unit.origin(*declaring).location
        return doubt or gap or unsettled.of_parts(*place) or unsettled.of_words(place)

    def _pass(self, place: Location) -> Doubt | None:
        if place.path != self._path:
            return None
        unsettled, gap = self._unit.unsettled, Location(self._path, self._at, place.start)
        self._at = max(self._at, place.end)
        return unsettled.of_members(*gap) or unsettled.of_words(gap)


def _add_bases(placer: ClassPlacer, resolver: Resolver, entity: Entity) -> None:
    names, context = resolver.base_names(entity)
    for name in names:
        resolver.met_base = True
        try:
            if re.search(r"\bvirtual\b", name):
                raise Unresolved(not_modelled("virtual"))
            kind = resolver.parse_type(name, context)
        except Unresolved as error:
            placer.suspect(error.doubt)
            continue
        if not kind.host.shape and kind.host.doubt:
            placer.suspect(kind.host.doubt)
            continue
        if kind.as_base and isinstance(kind.host.shape, HostRecord):
            placer.add_base(kind, kind.as_base)
            continue
        # A library's class, as in `struct Color : glm::vec4`, is one member with its name.
        place = resolver.unit.origin(entity.declared.start, entity.declared.end).location
        placer.add_field(
            name, kind, Alignment(), Written(name, place, place, place, editable=False)
        )
        if kind.required > 1 and sum(s.size for _, s in kind.host.scalars()) < kind.host.size:
            placer.suspect(not_modelled(f"the padding of the base {name}", place))


def _add_statement(
    placer: ClassPlacer, resolver: Resolver, each: syntax.Statement, context: Context
) -> None:
    unit = resolver.unit
    place = unit.origin(*each.extent).location
    if each.inline and _is_anonymous(each):
        try:
            kind = resolver.type_of(Entity(each.inline, context.arguments))
            asked = resolver.alignment(each.attributes, context)
            placer.add_field("", kind, asked, Written("", place, place, place))
        except Unresolved as error:
            placer.suspect(error.doubt)
    elif not each.declarators and not each.is_bare:
        cause = f"{excerpt(unit.text(*each.extent))}, which could not be parsed"
        placer.suspect(Doubt(DoubtKind.UNREAD, "", place, cause))
    for part in each.declarators:
        name, written = syntax.name_of(each, part), _written(unit, each, part, place)
        try:
            kind = resolver.declared_type(each, part, context)
            asked = resolver.alignment(each.attributes_of(part), context)
            width = Code(resolver, each.text, context).value(part.bits) if part.bits else None
            if width is not None and (asked != Alignment() or kind.required > 1):
                raise Unresolved(not_modelled("an aligned bit-field", place))
        except Unresolved as error:
            kind, asked, width = CppType(unknown(error.at(written.type_place))), Alignment(), None
        if width is None:
            placer.add_field(name, kind, asked, written)
        else:
            placer.add_bits(name, kind.host, width, written)


def _written(
    unit: Unit, each: syntax.Statement, part: syntax.Declarator, place: Location
) -> Written:
    assert each.type, "a statement that was not parsed has no declarators"
    named = part.name or each.type
    name = unit.origin(each.shift + named.start_byte, each.shift + named.end_byte)
    kind = unit.origin(each.shift + each.type.start_byte, each.shift + each.type.end_byte)
    spelled = unit.expansion.texts[kind.location.path].content[slice(*kind.location[1:])]
    if each.inline:
        spelled = "struct" if each.inline.name[0] == "{" else each.inline.name
    outermost = part.steps[0] if part.steps else named
    suffix = text_of(outermost, each.text).replace(text_of(named, each.text), "", 1)
    spelled = " ".join(spelled.split()) + "".join(suffix.split())
    shared = len(each.declarators) > 1
    editable = name.editable and (kind.editable or bool(each.inline))
    return Written(spelled, name.location, kind.location, place, shared, editable)
