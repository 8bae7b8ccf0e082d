"""Recognising text that parses, but is not the declaration that it parses as.

The grammar is lenient, so that one grammar serves three languages. A half-typed line or a macro
that is not defined can therefore swallow the declaration after it. Each function here says whether
some part of a declaration holds only what that part can hold.
"""

import re
from collections.abc import Iterator, Sequence

from bindlens.expressions.tokens import LITERAL
from bindlens.syntax.records import Fragment, Head, VariableRecord
from bindlens.syntax.words import MODIFIERS, STORAGE, Declared, Word, WordKind, is_modifier

EFFECT_BLOCKS = frozenset({"technique", "technique10", "technique11", "pass", "semantic"})
_PRECISIONS = ("highp", "mediump", "lowp")
_REQUALIFIERS = frozenset({"invariant", "precise"})
_UNTYPED_FUNCTIONS = frozenset({"func", "__associatedfunc", "attribute_syntax"})
_BUILTIN_FUNCTIONS = ("__init", "__subscript", "__require_capability")

# Only these words stand right before or after a name in an expression or a constraint.
_INFIXES = frozenset({"as", "is", "where"})
_PREFIXES = _INFIXES | (MODIFIERS - STORAGE) | {"compile", "new", "optional", "sizeof", "try"}
_NAME = r"(?<![\w.])[^\W\d]\w*+"
_TWO_NAMES = rf"(?P<first>{_NAME})(?:<[\w\s,:]*+>)?\s++(?=(?P<second>{_NAME}))"
_ANY_TWO_NAMES = re.compile(_TWO_NAMES)
_MARKS = re.compile(rf"{LITERAL}|(?P<open>[(\[{{])|(?P<close>[)\]}}])|{_TWO_NAMES}")
_PLACING_ATTRIBUTE = re.compile(r"vk(?:::|_)(?:binding|push_constant|constant_id|offset)\b")
_CAPITALS = re.compile(r"(?P<name>[A-Z_][A-Z0-9_]*)\s*(?:\(.*\))?", re.DOTALL)
# The qualifiers that a variable can have without a value. GLSL takes them in any letter case.
_BARE_QUALIFIER = re.compile(
    r"STD140|STD430|SCALAR|SHARED|PACKED|(?:ROW|COLUMN)_MAJOR|PUSH_CONSTANT|BUFFER_(?:REFERENCE|TYPE)"
    r"|(?:HITOBJECT)?SHADERRECORD(?:EXT|NV)|(?:BINDLESS|BOUND)_(?:SAMPLER|IMAGE)|DESCRIPTOR_HEAP"
    r"|(?:R|RG|RGB|RGBA|BGRA|SIZE)[0-9]\w*"
)


def macros_among_qualifiers(head: Head) -> Iterator[Fragment]:
    """The words in `layout(...)` that are written as macros are, as in `layout(SET(0), FORMAT)`."""
    for qualifier in head.qualifiers:
        match = _CAPITALS.fullmatch(qualifier.content.text)
        if match and not _BARE_QUALIFIER.fullmatch(match["name"]):
            yield Fragment(match["name"], qualifier.content.start)


def holds_declaration(text: str) -> bool:
    """Whether a type and a name stand side by side, outside all brackets."""
    depth = 0
    for mark in _MARKS.finditer(text) if _ANY_TWO_NAMES.search(text) else ():
        depth += bool(mark["open"]) - bool(mark["close"])
        is_pair = mark["first"] and mark["first"] not in _PREFIXES
        if depth == 0 and is_pair and mark["second"] not in _INFIXES:
            return True
    return False


def is_keyword_statement(declared: Declared, *, has_block: bool, is_member: bool) -> bool:
    """Whether a statement that begins with `import`, `precision` or the like is only that."""
    head, type_ = declared.head, declared.type
    if "associatedtype" in head.modifiers:  # Its `where` clause is among the words.
        return is_member
    if declared.strays or head.qualifiers or head.modifiers & STORAGE:
        return False
    if "precision" in head.modifiers:
        return bool(type_ and isinstance(type_.base, Fragment) and type_.base.text in _PRECISIONS)
    return type_ is None and has_block == bool(head.modifiers & EFFECT_BLOCKS)


def needs_no_type(record: VariableRecord, *, has_others: bool) -> bool:
    """Whether the type is inferred, or the statement adds a qualifier to an earlier name."""
    head = record.head
    if head.modifiers & _REQUALIFIERS:
        return head.modifiers <= _REQUALIFIERS
    if has_others or not (head.modifiers or head.qualifiers):
        return False
    is_built_in = record.name.text.startswith("gl_") or record.name.text == "atomic_uint"
    may_infer = head.modifiers.isdisjoint(STORAGE) or not head.modifiers.isdisjoint(("let", "var"))
    return bool(record.initializer and may_infer) or is_built_in or record.is_reference


def needs_no_result(declared: Declared, *, may_be_constructor: bool) -> bool:
    """Whether a function can do without a return type. If not, it is probably a macro."""
    if declared.head.modifiers & _UNTYPED_FUNCTIONS:
        return True
    return may_be_constructor or declared.name.text.startswith(_BUILTIN_FUNCTIONS)


def is_function_trailer(words: Sequence[Word], *, has_arrow: bool) -> bool:
    """Whether the words after a parameter list name only a result and an error type."""
    names = [word.text for word in words if word.kind is WordKind.NAME and not is_modifier(word)]
    return len(names) <= has_arrow + 2 * names.count("throws") + names.count("noexcept")


def is_placed(record: VariableRecord) -> bool:
    """Whether it is given a slot or an offset, as no function can be."""
    if any(one.name.text in ("register", "packoffset") for one in record.annotations):
        return True
    return any(_PLACING_ATTRIBUTE.match(one.content.text) for one in record.head.attributes)
