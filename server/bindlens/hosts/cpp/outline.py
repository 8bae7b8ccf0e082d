"""Which names a piece of preprocessed C++ declares, and in which scopes. Nothing is parsed."""

import re
from collections import defaultdict
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from bindlens import limits
from bindlens.caches import cached
from bindlens.hosts.cpp import brackets
from bindlens.source.scan import without_literals

# Names of namespaces and classes. A block or an unnamed class has a name that starts with `{`.
Scope: TypeAlias = tuple[str, ...]

_LONGEST_HEAD = 2000  # characters before a brace
_EVENT = re.compile(r"[{}]|(?:typedef|using|namespace|const(?:expr)?)\b")
_KEYWORD = re.compile(r"\b(?:struct|class|union|enum|namespace|extern|template)\b")
_NAMESPACE = re.compile(r"(\binline\s+)?\bnamespace\b([\w\s:]*)$|\bextern\s*\"+\s*$")
HEAD = re.compile(
    r"\b(?P<keyword>struct|class|union|enum(?:\s+(?:class|struct))?)\b\s*+"
    r"(?P<macros>(?:[A-Z_][A-Z\d_]*+(?:\([^()]*\))?\s++(?!final\b)(?=\w))*+)"
    r"(?P<name>\w++(?:::\w++)*+)?\s*+(?P<arguments><[^;]*?>)?\s*+(?:final\s*+)?"
    r"(?::(?!:)(?P<bases>[^;]*+))?$"
)
_TEMPLATE = re.compile(r"\btemplate\s*<")
_METHOD = re.compile(r"(?<![\w:])((?:\w++\s*+::\s*+)++)~?\w++\s*+\(")
_USING = re.compile(r"using\s+(?:(namespace)\s+([\w:\s]+);|(\w+)[^=;:]*=|[\w:\s]*::\s*(\w+)\s*;)")
_NAMESPACE_ALIAS = re.compile(r"namespace\s+(\w+)\s*=")
_CONSTANT = re.compile(r"const(?:expr)?\s[\w\s:]{1,120}+[={]")
_INITIALIZED = re.compile(r"(?<!\w)(\w++)\s*+[={]")
_LAST_NAME = re.compile(r"(?<!\w)(\w++)[\s\[\];]*+$")
_POINTER_NAME = re.compile(r"\(\s*\w*\s*\*\s*(\w+)\s*\)")


class Kind(Enum):
    RECORD = auto()
    SPECIALIZATION = auto()
    ENUM = auto()
    ENUMERATOR = auto()
    ALIAS = auto()  # `typedef`, or `using A = B`
    OTHER_NAME = auto()  # `using A::B`, or `namespace A = B`
    DIRECTIVE = auto()  # `using namespace`; it is listed under the empty name
    CONSTANT = auto()
    PARAMETER = auto()  # of a template


class Declared(NamedTuple):
    kind: Kind
    name: str
    scope: Scope
    start: int  # of its statement
    end: int  # of its statement, or of what comes before its opening brace

    def moved(self, by: int) -> "Declared":
        return self._replace(start=self.start + by, end=self.end + by)

    @property
    def inside(self) -> Scope:
        return (*self.scope, self.name)


class Opened(NamedTuple):
    scope: Scope
    is_type: bool = False


class Outline:
    def __init__(self, text: str, opened: tuple[Opened, ...]) -> None:
        self.by_name: dict[str, list[Declared]] = defaultdict(list)
        self.types: dict[int, Declared] = {}  # records and enums, by their opening braces
        self.closed: dict[Scope, list[int]] = defaultdict(list)  # where their closing braces are
        self.opened = list(opened)  # the braces that are open at the end, the outermost first
        self._text = without_literals(text)
        self._allowance = 8 * len(text)  # characters
        self._read()
        del self._text

    def _read(self) -> None:
        text, boundary = self._text, 0
        for match in _EVENT.finditer(text):
            at, word = match.start(), match[0]
            if word == "}":
                if len(self.opened) > 1 and (last := self.opened.pop()).is_type:
                    self.closed[last.scope].append(at)
                boundary = at + 1
                continue
            if word != "{" and at and (text[at - 1].isalnum() or text[at - 1] == "_"):
                continue
            if word[0] == "c" and not _CONSTANT.match(text, at):
                continue
            boundary = max(boundary, at - _LONGEST_HEAD)
            start = brackets.after_labels(text, max(boundary, text.rfind(";", boundary, at) + 1))
            if word == "{":
                self.opened.append(self._open(start, at))
                boundary = at + 1
            elif word[0] == "c":
                self._constants(start, at)
            else:
                self._alias(word, start, at)

    def _statement_end(
        self, at: int, find: Callable[[str, int], int] = brackets.statement_end
    ) -> int:
        """Statements that nest or never end are searched only until the allowance is spent."""
        end = find(self._text, at) if self._allowance > 0 else at
        self._allowance -= end - at
        return end

    def _add(self, kind: Kind, name: str, scope: Scope, start: int, end: int) -> Declared:
        self.by_name[name].append(declared := Declared(kind, name, scope, start, end))
        return declared

    def _open(self, start: int, brace: int) -> Opened:
        head, scope = self._text[start:brace], self.opened[-1].scope[: 2 * limits.NESTING]
        unnamed = f"{{{hash(self._text)}:{brace}"
        if not _KEYWORD.search(head):
            return Opened((*scope, *_owner(head, scope), unnamed))
        head = brackets.without_attributes(head)[0]
        if match := _NAMESPACE.search(head):  # an inline or unnamed one is no scope of its own
            return Opened(scope if match[1] else (*scope, *re.findall(r"\w+", match[2] or "")))
        if match := HEAD.search(head):
            *owners, name = (match["name"] or unnamed).split("::")
            kind = Kind.SPECIALIZATION if match["arguments"] else Kind.RECORD
            kind = Kind.ENUM if match["keyword"].startswith("enum") else kind
            declared = self.types[brace] = self._add(kind, name, (*scope, *owners), start, brace)
            if kind is Kind.ENUM:
                self._enumerators(declared, scoped=match["keyword"] != "enum")
            opened = Opened(declared.inside, is_type=True)
        else:
            opened = Opened((*scope, *_owner(head, scope), unnamed))
        self._parameters(head, opened.scope, start)
        return opened

    def _parameters(self, head: str, scope: Scope, start: int) -> None:
        for parameter in template_parameters(head) or ():
            self._add(Kind.PARAMETER, parameter.name, scope, start, start)

    def _enumerators(self, enum: Declared, *, scoped: bool) -> None:
        """Each has the extent of its enum's head."""
        for name, _ in enumerators(
            self._text[enum.end + 1 : self._statement_end(enum.end, brackets.closing) - 1]
        ):
            for scope in (enum.inside,) if scoped else (enum.inside, enum.scope):
                self._add(Kind.ENUMERATOR, name, scope, enum.start, enum.end)

    def _constants(self, start: int, at: int) -> None:
        if "(" in self._text[start:at]:  # a parameter with a default
            return
        end = self._statement_end(at)
        for name in _INITIALIZED.findall(
            brackets.outer(self._text[at : min(end, at + _LONGEST_HEAD)])
        ):
            self._add(Kind.CONSTANT, name, self.opened[-1].scope, start, end)

    def _alias(self, word: str, start: int, at: int) -> None:
        text, scope = self._text, self.opened[-1].scope
        if word == "typedef":
            end = self._statement_end(at)
            statement = brackets.without_attributes(text[at:end])[0]
            flat = brackets.outer(statement)
            names = [name for part in flat.split(",") for name in _LAST_NAME.findall(part)]
            for name in names or _POINTER_NAME.findall(statement)[:1]:
                self._add(Kind.ALIAS, name, scope, start, end)
        elif word == "namespace":
            if match := _NAMESPACE_ALIAS.match(text, at):
                self._add(Kind.OTHER_NAME, match[1], scope, match.end(), text.find(";", at))
        elif match := _USING.match(text, at):
            if match[1]:
                self._add(Kind.DIRECTIVE, "", scope, *match.span(2))
            elif match[3]:
                alias = self._add(Kind.ALIAS, match[3], scope, start, self._statement_end(at))
                self._parameters(text[start:at], alias.inside, start)
            else:
                self._add(Kind.OTHER_NAME, match[4], scope, at + len(word), match.end() - 1)


@cached(4096)
def outline(text: str, opened: tuple[Opened, ...]) -> Outline:
    return Outline(text, opened)


def _owner(head: str, scope: Scope) -> list[str]:
    """The class of a method that is defined outside it, whose names the body can use."""
    at_top = "::" in head and not (scope and scope[-1][0] == "{")
    match = _METHOD.search(head) if at_top else None
    return re.findall(r"\w+", match[1]) if match else []


class Parameter(NamedTuple):
    name: str
    is_type: bool
    default: str


def template_parameters(head: str) -> list[Parameter] | None:
    """Those of the declaration that starts so, or None if it is no template."""
    if not (match := _TEMPLATE.search(head)):
        return None
    listed, found = head[match.end() : template_end(head) - 1], []
    for start, end in brackets.split(listed):
        declared, _, default = listed[start:end].partition("=")
        words = re.findall(r"\w+", declared) or [""]
        found.append(Parameter(words[-1], words[0] in ("class", "typename"), default.strip()))
    return found


def template_end(head: str) -> int:
    """The offset after a leading `template <...>`, or 0."""
    depth, match = 1, _TEMPLATE.search(head)
    for angle in re.finditer(r"\([^()]*\)|[<>]", head[match.end() :] if match else ""):
        depth += (angle[0] == "<") - (angle[0] == ">")
        if match and depth == 0:
            return match.end() + angle.end()
    return 0


def enumerators(body: str) -> list[tuple[str, str]]:
    """Each name, with the text of its value if it has one."""
    flat = brackets.outer(body.replace("<", "_").replace(">", "_"))  # these are shifts here
    items = (body[slice(*match.span())].partition("=") for match in re.finditer(r"[^,]+", flat))
    return [(name[0], value) for head, _, value in items if (name := re.search(r"\w+", head))]
