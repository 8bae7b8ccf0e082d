"""The parts of a class, and of one declaration. tree-sitter sees one short statement at a time,
so that a method or a macro that it cannot parse spoils nothing else.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar, cast

import tree_sitter_cpp

from bindlens.caches import cached
from bindlens.hosts.cpp import brackets
from bindlens.hosts.cpp.outline import HEAD, Declared, Parameter, template_end, template_parameters
from bindlens.hosts.cpp.unit import Unit
from bindlens.hosts.trees import Node, children, parse, text_of
from bindlens.source.scan import without_literals

_Part = TypeVar("_Part")
_MOST_STATEMENTS = 1000  # that declare data, in one class
_LONGEST_DECLARATION = 4000  # characters before any brace
_BEFORE = "struct _{"
_INLINE = "__"  # the type of a declaration that defines a record or an enum in place
_NO_DATA = re.compile(r"\b(static|friend|using|typedef|template|static_assert|_Static_assert)\b")
_FORWARD = re.compile(r"(struct|class|union|enum(\s+class|\s+struct)?)\s+\w+\s*(:[\w\s:]+)?;")
_MACRO_LINE = re.compile(r"[A-Z][A-Z\d]*_[A-Z\d_]*[^\S\n]*\n")
_LAYOUT_MACRO = re.compile(r"\b[A-Z\d_]*(ALIGN|PACK)[A-Z\d_]*\b")


class Declarator(NamedTuple):
    name: Node | None  # None for an unnamed bit-field
    # Pointers and arrays, in the order in which they apply to the statement's type.
    steps: list[Node]
    end: int  # of the part of the statement that is its own
    bits: Node | None = None
    value: Node | None = None


class Statement(NamedTuple):
    """A declaration of members, constants or aliases. Its offsets count in `text`."""

    text: str
    shift: int  # makes an offset in the unit of one in `text`
    type: Node | None  # None if it could not be parsed
    declarators: list[Declarator]
    attributes: list[brackets.Attribute]
    inline: Declared | None

    @property
    def extent(self) -> tuple[int, int]:
        return self.shift + len(_BEFORE), self.shift + len(self.text) - len("};")

    @property
    def declaring_end(self) -> int:
        """In the unit, before a last initialiser, which moves nothing."""
        value = self.declarators[-1].value if self.declarators else None
        return self.shift + value.start_byte - 1 if value else self.extent[1]

    @property
    def is_bare(self) -> bool:
        """It defines a record or an enum, and declares nothing else."""
        return bool(self.inline) and self.text[len(_BEFORE) :].split() == [_INLINE, ";};"]

    def attributes_of(self, declarator: Declarator) -> list[brackets.Attribute]:
        """Its own, and those before the first name, which apply to all."""
        first = self.declarators[0]
        shared = first.name.start_byte if first.name else first.end
        start = max((each.end for each in self.declarators if each.end < declarator.end), default=0)
        return [a for a in self.attributes if a.start < shared or start <= a.start < declarator.end]


class Head(NamedTuple):
    """All of a record or an enum but its body."""

    keyword: str
    start: int  # of the keyword, in the unit
    name: tuple[int, int]  # the keyword, if it has no name at all
    close: int | None  # the closing brace
    end: int  # after the attributes that follow that
    bases: list[str]
    parameters: list[Parameter] | None
    attributes: list[brackets.Attribute]
    unknown_macro: str  # one that may change its alignment


class Body(NamedTuple):
    statements: list[Statement]
    functions: list[tuple[int, int]]  # the extents of all that holds no data
    is_virtual: bool
    is_plain: bool  # it has no constructor, initialiser or hidden member, as a C struct has none


@cached(8192)
def _parsed(text: str) -> Node | None:
    record = next(children(parse(tree_sitter_cpp.language(), text)), None)
    body = record and record.child_by_field_name("body")
    nodes = list(children(body))
    if not body or len(nodes) != 1 or body.end_byte != len(text) - 1:
        return None
    # The grammar takes the name of an unnamed bit-field to be missing.
    broken = body.has_error and re.search(r"\((ERROR|MISSING (?!field_identifier))", str(body))
    return None if broken else nodes[0]


def fragment(unit: Unit, code: str, *, is_type: bool) -> tuple[str, Node | None]:
    """A type or an expression, with the text in which the node's offsets count."""
    text = f"{_BEFORE}using _={code};}};" if is_type else f"{_BEFORE}int _=({code});}};"
    node = _parsed(unit.caches, text)
    return text, node and node.child_by_field_name("type" if is_type else "default_value")


def statement(unit: Unit, start: int, end: int) -> Statement:
    text, shift = _BEFORE + unit.text(start, end), start - len(_BEFORE)
    inline = unit.type_at(shift + brace) if (brace := text.find("{", len(_BEFORE))) > 0 else None
    if inline:
        around = head(unit, inline)
        text = brackets.blanked(text, around.start - shift, min(end, around.end) - shift, _INLINE)
    if skipped := template_end(text):
        text = brackets.blanked(text, len(_BEFORE), skipped)
    text, attributes = brackets.without_attributes(text)
    text = re.sub(r"\b(__extension__|__restrict(__)?)\b", lambda m: " " * len(m[0]), text) + "};"
    if (bare := Statement(text, shift, None, [], attributes, inline)).is_bare:
        return bare
    node = _parsed(unit.caches, text)
    kind = node and node.child_by_field_name("type")
    return Statement(text, shift, kind, list(_declarators(node)), attributes, inline)


def _declarators(node: Node | None) -> Iterator[Declarator]:
    found = None
    for index, part in enumerate(node.children if node else ()):
        field = node.field_name_for_child(index) if node else None
        if field in ("declarator", "name"):
            found = declarator(part)
        elif found and part.type == "bitfield_clause":
            found = found._replace(bits=next(children(part), None))
        elif found and field == "default_value":
            found = found._replace(value=part)
        elif found and part.type in (",", ";"):
            yield found._replace(end=part.start_byte)
            found = None


def declarator(node: Node | None) -> Declarator:
    steps = []
    while node and node.type.endswith("declarator"):
        if "parenthesized" not in node.type:
            steps.append(node)
        wraps = "parenthesized" in node.type or "reference" in node.type
        node = next(children(node), None) if wraps else node.child_by_field_name("declarator")
    return Declarator(node if node and not node.is_missing else None, steps, 0)


def _kept(read: Callable[[Unit, Declared], _Part]) -> Callable[[Unit, Declared], _Part]:
    """A class is read once, though it is laid out under several ABIs."""

    def call(unit: Unit, declared: Declared) -> _Part:
        if (read, declared) not in unit.derived:
            unit.derived[read, declared] = read(unit, declared)
        return cast(_Part, unit.derived[read, declared])

    return call


@_kept
def head(unit: Unit, declared: Declared) -> Head:
    start, close = declared.start, unit.closing_brace(declared)
    text, attributes = brackets.without_attributes(without_literals(unit.text(start, declared.end)))
    match = HEAD.search(text)
    assert match, "the outline found it by the same pattern"
    after = without_literals(unit.text(close + 1, close + 200)).partition(";")[0] if close else ""
    rest, trailing = brackets.without_attributes(after)
    named = len(rest) - len(rest.lstrip())
    # Before the keyword, only `__declspec` belongs to the type. After the brace, only GNU's does.
    own = [a for a in attributes if a.start > match.start() or "declspec" in a.keyword]
    own += [a for a in trailing if a.start < named and a.keyword == "__attribute__"]
    name = match.span("name" if match["name"] else "keyword")
    if close and not match["name"] and (variable := re.match(r"[\s*]*(\w+)", rest)):
        name = (close + 1 - start + variable.start(1), close + 1 - start + variable.end(1))
    macros = [word for word in match["macros"].split() if not re.search("API|EXPORT|DLL", word)]
    macros += [found[0] for found in _LAYOUT_MACRO.finditer(f"{text[: match.start()]} {rest}")]
    if not rest.strip():  # Only some compilers give the type a leading `alignas`.
        macros += [
            a.keyword for a in attributes if a not in own and "align" in a.keyword + a.content
        ]
    bases = match["bases"] or ""
    return Head(
        match["keyword"],
        start + match.start(),
        (start + name[0], start + name[1]),
        close,
        (close or declared.end) + 1 + named,
        [bases[first:last] for first, last in brackets.split(bases)],
        template_parameters(text[: match.start()]),
        own,
        macros[0] if macros else "",
    )


@_kept
def body(unit: Unit, declared: Declared) -> Body:
    first = declared.end + 1
    text = without_literals(unit.text(first, unit.closing_brace(declared) or first))
    found: list[Statement] = []
    functions, is_virtual = [], False
    is_plain = not re.search(r"\b(private|protected)\s*:", text)
    is_plain &= head(unit, declared).keyword != "class" or text.lstrip().startswith("public")
    for start, end in brackets.statements(text):
        code = text[start:end]
        if len(found) >= _MOST_STATEMENTS or len(code.partition("{")[0]) > _LONGEST_DECLARATION:
            rest = _BEFORE + code[:200] + "};"  # It stands for all that is left, as unparsed.
            found.append(Statement(rest, first + start - len(_BEFORE), None, [], [], None))
            break
        lead = brackets.without_attributes(code.partition("{")[0])[0].strip()
        name = brackets.function_name(code)
        is_macro = _is_unknown_macro(lead, name, declared.name)
        if not is_macro and (name or _NO_DATA.search(lead) or _FORWARD.fullmatch(lead)):
            functions.append((first + start, first + end))
            is_virtual = is_virtual or bool(re.search(r"\b(virtual|override)\b", lead))
            is_plain = is_plain and name not in (declared.name, "operator")
            continue
        each = statement(unit, first + start, first + end)
        found.append(each._replace(type=None, declarators=[], inline=None) if is_macro else each)
        is_plain = is_plain and not any(part.value for part in each.declarators)
    return Body(found, functions, is_virtual, is_plain)


def _is_unknown_macro(lead: str, function: str | None, owner: str) -> bool:
    """A macro that no header defined looks like a function without a type, or beside a name."""
    if _MACRO_LINE.match(lead) and (function or _NO_DATA.search(lead)):
        return True
    if function is None:
        return False
    if _LAYOUT_MACRO.fullmatch(function):
        return True
    has_no_type = lead.startswith(function) and bool(re.match(r"\w+\s*\(", lead))
    return has_no_type and function not in (owner, "operator") and "_assert" not in lead


def name_of(each: Statement, part: Declarator) -> str:
    return text_of(part.name, each.text)
