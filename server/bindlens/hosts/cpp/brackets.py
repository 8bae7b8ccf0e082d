"""Cutting up preprocessed C++ by its brackets, so that only small parts need be parsed.

Every function takes text whose literals are masked, and keeps its offsets.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BRACKET = re.compile(r"[(){}\[\]]")
_OPENER_OR_END = re.compile(r"[({\[;}]")
_ATTRIBUTE = re.compile(r"\b(alignas|_Alignas|__declspec|_declspec|__attribute__)\s*\(|\[\[")
_ANGLES = re.compile(r"<[^<>;]*>")
_LABELS = re.compile(r"(?:\s*+(?:public|private|protected)\s*+:(?!:))*+\s*+")
_CALL = re.compile(r"(?:(?<!\w)(\w++)\s*+)?\(")
_POINTER = re.compile(r"\s*+[\w:]*+\s*+[*&][^()]*+\)\s*+[(\[]")  # as in `void (*f)(int)`
_BEFORE_INITIALIZER = re.compile(r"(?:[^={:]|::)*+")
_NEXT = re.compile(r"\s*+(.?)")


class Attribute(NamedTuple):
    start: int
    keyword: str  # `[[` for a standard attribute
    content: str  # what its brackets hold


def closing(text: str, opening: int) -> int:
    """The offset after the bracket that closes this one, or else the end of the text."""
    depth = 0
    for match in _BRACKET.finditer(text, opening):
        depth += 1 if match[0] in "({[" else -1
        if depth == 0:
            return match.end()
    return len(text)


def blanked(text: str, start: int, end: int, filling: str = "") -> str:
    return text[:start] + filling.ljust(end - start) + text[end:]


def without_attributes(text: str) -> tuple[str, list[Attribute]]:
    found = []
    while match := _ATTRIBUTE.search(text):
        opening = match.end() - 1 if match[1] else match.start()
        end = closing(text, opening)
        found.append(Attribute(match.start(), match[1] or "[[", text[opening + 1 : end - 1]))
        text = blanked(text, match.start(), end)
    return text, found


def outer(text: str) -> str:
    """The text with its brackets emptied, and with template arguments gone."""
    parts, at = [], 0
    while match := _BRACKET.search(text, at):
        end = closing(text, match.start()) if match[0] in "({[" else match.end()
        parts.append(text[at : match.end()].ljust(end - at - 1))
        parts.append(text[end - 1] if end > match.end() else "")
        at = end
    text, count = "".join(parts) + text[at:], 1
    while count:
        text, count = _ANGLES.subn(lambda match: " " * len(match[0]), text)
    return text


def split(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each item of a list with commas."""
    return (match.span() for match in re.finditer(r"[^,\s][^,]*", _with_angles_filled(text)))


def _with_angles_filled(text: str) -> str:
    return "".join(
        "_" if kept == " " and not was.isspace() else kept
        for kept, was in zip(outer(text), text, strict=True)
    )


def after_labels(text: str, start: int) -> int:
    """Where a statement begins, past white space and `public:` and its like."""
    match = _LABELS.match(text, start)
    return match.end() if match else start


def statement_end(text: str, start: int) -> int:
    """The offset after the statement's `;`, or that of the brace that ends its block."""
    while match := _OPENER_OR_END.search(text, start):
        if match[0] in ";}":
            return match.end() if match[0] == ";" else match.start()
        start = closing(text, match.start())
    return len(text)


def function_name(statement: str) -> str | None:
    """The name of the function that a member's statement declares, or None for anything else."""
    if "(" not in statement:
        return None
    if re.search(r"\boperator\b", statement.partition("(")[0]):
        return "operator"
    match = _BEFORE_INITIALIZER.match(outer(statement := without_attributes(statement)[0]))
    call = _CALL.search(match[0] if match else "")
    if not call or call[1] == "decltype":
        return None
    return None if _POINTER.match(statement, call.end()) else call[1] or "operator"


def statements(body: str) -> Iterator[tuple[int, int]]:
    """The start and end of each statement of a class. A function's ends with its body."""
    at = start = after_labels(body, 0)
    while match := _OPENER_OR_END.search(body, at):
        at = match.end() if match[0] in ";}" else closing(body, match.start())
        if match[0] == "{":
            following = _NEXT.match(body, at)
            initializes = following and following[1] in (",", "{")  # as in `A() : x{1} {}`
            if initializes or not function_name(body[start : match.start()]):
                continue
        elif match[0] not in ";}":
            continue
        if at - start > 1:
            yield start, at
        at = start = after_labels(body, at)
    if body[start:].strip():
        yield start, len(body)
