"""Turning half-typed text into statements that parse, with every character in its place.

tree-sitter's own recovery depends on the edits that led to a text. This depends on the text
alone. What cannot be saved becomes `_;`, which reads as a malformed declaration.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from bindlens.caches import Caches, cached
from bindlens.syntax import trees
from bindlens.syntax.records import Fragment

LOST = "_;"
_LONGEST = 200_000  # characters of a broken statement that is worth repairing
_DEEPEST = 8
_LINES_TRIED = 6

_LITERAL = r""""(?:[^"\\\n]|\\.)*+"|'\\?.'"""
_LITERALS = re.compile(_LITERAL)
_PUNCTUATION = re.compile(_LITERAL + r"|[{};]")
_NAMESPACE = re.compile(r"\bnamespace\b[\w\s.:]{0,200}\{")
_DECLARATOR = re.compile(r"\s*+(?:\w++\s*+(?:\[[^\]\n]*+\]\s*+)*+(?:[;,=]|:(?!:))|[;,])")
_NEXT_LINE = re.compile(r"\n[ \t]*+(?=[\w\[])")
_FIRST_INDENT = re.compile(r"\s*\n([ \t]*)|")
_AFTER_NAME = re.compile(r"(?<!:):(?!:)|=|(?<=\w)\[")


def open_braces(text: str) -> int:
    """How many more braces the text opens than closes."""
    if "{" not in text and "}" not in text:
        return 0
    if '"' in text or "'" in text:
        text = _LITERALS.sub("", text)
    return text.count("{") - text.count("}")


def statements(text: str) -> Iterator[Fragment]:
    """The top-level statements, each still to be repaired."""
    start = 0
    for begin, end in _unbalanced_declarations(text):
        yield from _split(text, start, begin)
        unclosed = open_braces(text[begin:end]) > 0
        yield from (_split if unclosed else _trimmed)(text, begin, end)
        start = end
    yield from _split(text, start, len(text))


def _unbalanced_declarations(text: str) -> list[tuple[int, int]]:
    """The extents of the declarations that have a brace too many or too few, by indentation."""
    if (total := open_braces(text)) == 0:
        return []
    indent = (_FIRST_INDENT.match(text) or [""] * 2)[1] or ""
    lines = re.finditer(rf"^{indent}(?=[A-Za-z_\[])", text, re.MULTILINE)
    opened: list[tuple[int, int]] = []
    unopened: list[tuple[int, int]] = []
    suspects: list[tuple[int, int]] = []
    for start, end in pairwise([0, *(line.end() for line in lines), len(text)]):
        net = open_braces(text[start:end])
        if net > 0 and not _NAMESPACE.search(text, start, end):
            suspects.append((start, end))
        opened += [(start, end)] * net
        if -net > len(opened):
            unopened.append((start, end))
        del opened[max(len(opened) + min(net, 0), 0) :]
    if total < 0:
        return unopened
    # An unclosed body takes the closing brace of its namespace, which then seems the culprit.
    return sorted(set(opened).intersection(suspects)) or suspects[-1:]


def _split(text: str, start: int, end: int) -> Iterator[Fragment]:
    depth = 0
    for mark in _PUNCTUATION.finditer(text, start, end):
        symbol, stop = mark[0], mark.end()
        if symbol == "{":
            opens_namespace = depth == 0 and _NAMESPACE.search(text, start, stop)
            depth += not opens_namespace
        elif symbol == "}" and depth == 0:
            yield from _trimmed(text, start, stop - 1)
            start = stop - 1
        elif symbol == "}":
            depth -= 1
            if depth == 0 and _DECLARATOR.match(text, stop, end):
                continue
        if depth == 0 and len(symbol) == 1:
            yield from _trimmed(text, start, stop)
            start = stop
    yield from _trimmed(text, start, end)


def _trimmed(text: str, start: int, end: int) -> Iterator[Fragment]:
    if stripped := text[start:end].lstrip():
        yield Fragment(stripped.rstrip(), end - len(stripped))


@cached(256)
def _parses_as(text: str) -> list[str] | None:
    """The kinds of the text's top-level nodes, or None if it has an error."""
    tree = trees.parse(text)
    return None if tree is None else [node.type for node in tree.root_node.children]


def repaired(caches: Caches, statement: str, depth: int = 0) -> list[Fragment]:
    """The statement as pieces that parse, in order.

    A piece may overlap the next by as many characters as the closing brackets that it lacked.
    """
    net, parses = open_braces(statement), partial(_parses_as, caches)
    lost_at_end = Fragment(LOST, len(statement) - 1)
    if len(statement) > _LONGEST or depth > _DEEPEST:
        return [Fragment(LOST, 0)]
    if net < 0 and statement != "}":  # The locals after the extra brace are not globals.
        first = next(_split(statement, 0, len(statement)))
        kept = repaired(caches, first.text, depth + 1) if open_braces(first.text) == 0 else []
        return [*kept, lost_at_end]
    if _NAMESPACE.search(statement) and parses(statement):
        return [Fragment(statement, 0)]
    if kinds := parses(closed := statement + "}" * max(net, 0) + ";"):
        if net > 0:
            is_whole = kinds[0] == "function" and _shows_its_end(statement)
        else:
            is_whole = statement.endswith((";", "}"))
        return [Fragment(closed, 0)] if is_whole else [Fragment(closed, 0), lost_at_end]
    header, brace, _ = statement.partition("{")
    kinds = parses(header + "{}") if brace else None
    if kinds and parses(whole := _repair_members(caches, statement, depth)):
        # What is lost among members is marked there. A body has no room for such marks.
        is_marked = net == 0 and "function" not in kinds
        return [Fragment(whole, 0)] if is_marked else [Fragment(whole, 0), lost_at_end]
    for line in list(_NEXT_LINE.finditer(header))[:_LINES_TRIED]:
        rest = statement[line.end() :]
        if parses(header[line.end() :] + ("{}" if brace else ";")):
            later = [
                Fragment(text, line.end() + at) for text, at in repaired(caches, rest, depth + 1)
            ]
            return repaired(caches, statement[: line.start()].rstrip(), depth + 1) + later
    if (cut := _AFTER_NAME.search(header)) and parses(named := statement[: cut.start()] + ";"):
        return [Fragment(named, 0), Fragment(LOST, min(cut.end(), len(statement) - 1))]
    return [Fragment(LOST, 0)]


def _shows_its_end(function: str) -> bool:
    """Whether a function that lacks a closing brace has clearly swallowed no declaration.

    That is so if it has no statement yet, or if its last line is a brace that stands to the left of
    all its statements.
    """
    body = function.partition("{")[2]
    *inner, last = [line for line in body.split("\n")[1:] if line.strip()] or [""]
    is_closed = last.strip() in ("}", "};") and all(_indent(it) > _indent(last) for it in inner)
    return is_closed or ";" not in body


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _repair_members(caches: Caches, statement: str, depth: int) -> str:
    start = statement.index("{") + 1
    balanced = open_braces(statement) == 0
    end = max(statement.rfind("}"), start) if balanced else len(statement)
    inside, result = statement[start:end], ""
    for member in statements(inside):
        for text, at in repaired(caches, member.text, depth + 1):
            if member.start + at < len(result):  # The piece before has run over this one.
                at = len(result) - member.start
                text = LOST
            result = result.ljust(member.start + at) + text.replace(";;", ";")
    return statement[:start] + result.ljust(len(inside)) + (statement[end:] if balanced else "}")
