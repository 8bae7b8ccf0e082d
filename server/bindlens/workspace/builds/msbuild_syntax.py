"""MSBuild's XML, and the conditions in it."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.parsers import expat

from bindlens.workspace.builds import values
from bindlens.workspace.builds.values import Piece, Value

_TOKEN = re.compile(r"'(?:\$\((?:[^()]|\([^()]*\))*+\)|[^'])*+'|\$\(\w+\)|[=!<>]=|[\w.]+|\S")
_COMPARED = re.compile(r"'\$\(Configuration\)(?:\|\$\(Platform\))?'\s*==\s*'([^']+)'")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TRUTHS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


class Element(NamedTuple):
    """Names of elements and attributes are in lower case, since MSBuild mostly ignores case."""

    name: str
    attributes: dict[str, str]
    path: str
    line: int
    children: list["Element"]
    text: list[str]

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def piece(self) -> Piece:
        return Piece("", self.path, self.line)

    def content(self) -> Value:
        lines = enumerate("".join(self.text).splitlines(keepends=True), self.line)
        return tuple(Piece(text, self.path, number) for number, text in lines)

    def walk(self) -> Iterator["Element"]:
        pending = [self]
        while pending:
            yield (element := pending.pop())
            pending += reversed(element.children)

    def compared_configurations(self) -> list[str]:
        return _COMPARED.findall(self.get("condition"))


def parse(data: bytes, path: str) -> Element | None:
    """None if it is no XML. ElementTree would do, but it keeps no line numbers."""
    parser, open_elements = expat.ParserCreate(), [Element("", {}, path, 0, [], [])]

    def start(name: str, attributes: dict[str, str]) -> None:
        lowered = {key.lower(): value for key, value in attributes.items()}
        element = Element(name.lower(), lowered, path, parser.CurrentLineNumber - 1, [], [])
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse(*_: object) -> None:
        raise ValueError("MSBuild allows no document type, and so no entities")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda name: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].text.append(text)
    parser.StartDoctypeDeclHandler = refuse
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError):
        return None
    return open_elements[0].children[0]


def expanded(
    written: Value, reference: re.Pattern[str], look_up: Callable[[re.Match[str], Piece], Value]
) -> Value:
    """With each reference to a property, or to metadata, replaced by its value."""
    pieces: list[Piece] = []
    for piece in written:
        at = 0
        for found in reference.finditer(piece.text):
            pieces += piece._replace(text=piece.text[at : found.start()]), *look_up(found, piece)
            at = found.end()
        pieces.append(piece._replace(text=piece.text[at:]))
    return values.bounded((tuple(piece for piece in pieces if piece.text),))[0]


def holds(
    condition: str, expand: Callable[[str], str], exists: Callable[[str], bool]
) -> bool | None:
    """None if it cannot be told. As in MSBuild, a property that nothing sets is empty."""
    reader = _Condition(_TOKEN.findall(condition)[::-1], expand, exists)
    try:
        verdict = reader.disjunction()
    except (IndexError, KeyError, ValueError):
        return None
    return None if reader.tokens else verdict


class _Condition(NamedTuple):
    tokens: list[str]  # those still to be read, the next one last
    expand: Callable[[str], str]
    exists: Callable[[str], bool]

    def disjunction(self) -> bool:
        verdict = self._conjunction()
        while self._takes("or"):
            verdict |= self._conjunction()
        return verdict

    def _conjunction(self) -> bool:
        verdict = self._term()
        while self._takes("and"):
            verdict &= self._term()
        return verdict

    def _term(self) -> bool:
        if self._takes("!"):
            return not self._term()
        if self._takes("("):
            return self._closed(self.disjunction())
        if self._takes("exists") and self._takes("("):
            return self._closed(self.exists(self.expand(self.tokens.pop().strip("'"))))
        if self._takes("hastrailingslash") and self._takes("("):
            return self._closed(self._operand().endswith(("/", "\\")))
        left = self._operand()
        if self._takes("=="):
            return left == self._operand()
        if self._takes("!="):
            return left != self._operand()
        if self.tokens and self.tokens[-1] in _ORDERINGS:
            return bool(_ORDERINGS[self.tokens.pop()](float(left), float(self._operand())))
        return _TRUTHS[left]

    def _operand(self) -> str:
        written = self.tokens.pop().strip("'")
        if re.search(r"\$\(\w*[.\[]", written):
            raise ValueError("a property function")
        return values.filled(self.expand(written), "").lower()

    def _closed(self, verdict: bool) -> bool:
        if not self._takes(")"):
            raise ValueError("a bracket is not closed")
        return verdict

    def _takes(self, token: str) -> bool:
        is_next = bool(self.tokens) and self.tokens[-1].lower() == token
        if is_next:
            self.tokens.pop()
        return is_next
