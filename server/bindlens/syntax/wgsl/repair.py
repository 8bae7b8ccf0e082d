"""Turning half-typed WGSL into statements that parse, with every character in its place.

WGSL reserves its keywords, so they show where a declaration starts whatever is missing before
them. What cannot be saved becomes `?`, which reads as a malformed declaration or member.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from bindlens.caches import Caches, cached
from bindlens.syntax import trees
from bindlens.syntax.records import Fragment

LOST = "?"
_LONGEST = 200_000  # characters of a broken statement that is worth repairing
_BROKEN_MEMBERS = 100  # in a list with more, the rest is not worth reading

# These stand only at module scope, or among the attributes of something that does.
_GLOBAL = (
    r"\b(?:(?:(?:override|virtual)[ \t]++)?fn|struct|alias|override|enable|requires)\b"
    r"|\bvar\s*+<\s*+(?:uniform|storage|private|workgroup)\b"
    r"|@\s*+(?:group|binding|id|vertex|fragment|compute|workgroup_size|must_use)\b"
)
_MARKS = re.compile(
    rf"(?P<global>{_GLOBAL})|\b(?:var|const|const_assert|diagnostic)\b|@\w*+|[{{}};]"
)
_KEYWORD = re.compile(r"\b(?:var|const|override|fn|struct|alias)\b")
_ATTRIBUTE_NAME = re.compile(rf"@[ \t]*+(?!{_KEYWORD.pattern})\w++|@")
_ARGUMENTS_END = re.compile(rf"[()@;]|{_KEYWORD.pattern}")
_OPENING = re.compile(r"[ \t]*+\(")
_FUNCTION = re.compile(r"\bfn\s++\w++")
_VARIABLE = re.compile(r"(?:\bvar\s*+<[\w\s,]*+>\s*+|\b(?:var|const|override)\s++)\w++")
_BRACKETS = re.compile(r"[(<\[]|[)>\]]|,")
_BRACES = re.compile(r"[{}]")

_Parses = Callable[[str], bool]


def statements(text: str) -> Iterator[Fragment]:
    """The top-level statements, each still to be repaired."""
    for start, end in pairwise((0, *_starts(text), len(text))):
        if stripped := text[start:end].lstrip():
            yield Fragment(stripped.rstrip(), end - len(stripped))


def _starts(text: str) -> Iterator[int]:
    """Where statements start. A closing brace too many joins all since its block's own."""
    depth, keyword, block_end = 0, "", None
    pending: list[int] = []  # the starts since the last block, which may yet prove to be inside it
    for mark in _MARKS.finditer(text):
        word = mark[0]
        if word in "{};":
            if word == "}" and depth == 0 and block_end is not None:
                pending = [block_end]
            depth = max(depth + (word == "{") - (word == "}"), 0)
            is_block = keyword.endswith(("fn", "struct"))
            if depth == 0 and (word == ";" or (word == "}" and (is_block or not keyword))):
                pending.append(mark.end())
                block_end = mark.end() if is_block and word == "}" else block_end
                keyword = ""
            continue
        is_attribute = word[0] == "@"
        has_attributes = keyword.endswith(("fn", "struct")) and is_attribute
        if mark["global"] or (depth == 0 and not has_attributes):
            pending += [mark.start()] if keyword or depth else []
            depth, keyword = 0, "" if is_attribute else word
        if mark["global"]:
            yield from pending
            pending, block_end = [], None
    yield from pending


@cached(256)
def _parses(text: str) -> bool:
    return trees.parse(text, grammar="wgsl") is not None


def repaired(caches: Caches, statement: str) -> list[Fragment]:
    """The statement as pieces that parse, in order.

    A piece may overlap the next by as many characters as it lacked at its end.
    """
    parses = partial(_parses, caches)
    if parses(statement):
        return [Fragment(statement, 0)]
    if len(statement) <= _LONGEST:
        text = _without_strays(_with_whole_attributes(statement))
        mend = _function if _FUNCTION.search(text) else _struct if "struct" in text else _variable
        for candidate in filter(parses, mend(text, parses)):
            return [Fragment(candidate, 0), Fragment(LOST, len(statement) - 1)]
    return [Fragment(LOST, 0)]


def _with_whole_attributes(text: str) -> str:
    """A lone `@` is blanked, and so are arguments that are not closed."""
    parts, at = list[str](), 0
    for name in _ATTRIBUTE_NAME.finditer(text):
        start, end = name.span()
        if name[0] != "@":
            start, (end, is_closed) = end, _end_of_arguments(text, end)
            if is_closed:
                continue
        parts += text[at:start], " " * (end - start)
        at = end
    return "".join((*parts, text[at:]))


def _end_of_arguments(text: str, start: int) -> tuple[int, bool]:
    """Where the arguments of an attribute end or break off, and whether they are whole."""
    if not _OPENING.match(text, start):
        return start, True
    depth = 0
    for mark in _ARGUMENTS_END.finditer(text, start):
        if mark[0] not in "()":
            return mark.start(), False
        depth += 1 if mark[0] == "(" else -1
        if depth == 0:
            return mark.end(), True
    return len(text), False


def _without_strays(text: str) -> str:
    """Before its keyword, a declaration has only attributes. The rest is of a half-typed line."""
    stop = keyword.start() if (keyword := _KEYWORD.search(text)) else 0
    parts, at = list[str](), 0
    for name in _ATTRIBUTE_NAME.finditer(text, 0, stop):
        end, _ = _end_of_arguments(text, name.end())
        parts += " " * (name.start() - at), text[name.start() : end]
        at = end
    return "".join((*parts, " " * (stop - at), text[stop:]))


def _variable(text: str, _: _Parses) -> Iterator[str]:
    """The whole declaration, or else less and less of it."""
    yield f"{text};"
    yield f"{text.partition('=')[0]};"
    if named := _VARIABLE.search(text):
        yield f"{text[: named.end()]};"


def _struct(text: str, parses: _Parses) -> Iterator[str]:
    header, _, rest = text.partition("{")
    inside, closing, _ = rest.partition("}")
    # Without its closing brace, it may have more members to come.
    yield f"{header}{{{_members(inside, parses)}{'' if closing else LOST}}}"
    yield f"{header}{{{LOST}}}"


def _function(text: str, parses: _Parses) -> Iterator[str]:
    header, _, rest = text.partition("{")
    named = _FUNCTION.search(header)
    if named is None:
        return
    lead, signature = header[: named.end()], header[named.end() :]
    before, arrow, result = signature.partition("->")
    inside = before.strip().removeprefix("(").removesuffix(")")
    indent = before.find("(")
    parameters = f"{' ' * indent}({_members(inside, parses)})".ljust(len(before))
    depth = 1 + sum(1 if brace == "{" else -1 for brace in _BRACES.findall(rest))
    for start in (header, lead + parameters + arrow + result, lead + parameters, lead):
        yield f"{start.ljust(len(header))}{{{rest}{'}' * depth}"


def _members(text: str, parses: _Parses) -> str:
    """A list of members or parameters, with a mark in place of each that does not parse."""
    kept, broken = [], 0
    for part in (part for line in text.splitlines(keepends=True) for part in _items(line)):
        # A line may also hold only the attributes of the member below.
        if broken > _BROKEN_MEMBERS or not (part.isspace() or parses(f"struct _{{{part} ?}}")):
            part = LOST.rjust(len(part) - len(part.lstrip()) + 1).ljust(len(part))[-len(part) :]
            broken += 1
        kept.append(part)
    return "".join(kept)


def _items(line: str) -> Iterator[str]:
    """The line, cut after each comma that is outside brackets."""
    start = depth = 0
    for mark in _BRACKETS.finditer(line):
        depth += (mark[0] in "(<[") - (mark[0] in ")>]")
        if mark[0] == "," and depth <= 0:
            yield line[start : mark.end()]
            start = mark.end()
    if line[start:]:
        yield line[start:]
