"""A TOML file that msgspec validates, with each mistake placed on its line."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import msgspec

from bindlens.findings import Severity
from bindlens.source.text import Text
from bindlens.workspace.configuration.mistakes import Mistake, suggestion

Keys = tuple[str | int, ...]  # the way to a value, as in ("shaders", 0, "files")

_T = TypeVar("_T")
_STRING = r'"""(?:\\.|[^\\])*?"{3,5}|' + r"'''.*?'{3,5}|" + r'"(?:\\.|[^"\\])*"|' + r"'[^']*'"
_KEY = rf"(?:(?:{_STRING}|[\w-]+)[ \t]*\.?[ \t]*)++"
_TOKEN = re.compile(
    rf"#[^\n]*|(?P<key>{_KEY})=|(?P<open>[\[{{])|(?P<close>[\]}}])"
    rf"|(?P<value>{_STRING}|[^\s,\]}}#]+)",
    re.DOTALL,
)
_HEADER = re.compile(rf"\[(\[?)[ \t]*({_KEY})\]+")
_KINDS = {"array": "a list", "boolean": "true or false", "integer": "a whole number"}
_KINDS |= {"object": "a table", "string": "a string"}


class Document:
    """Raises Mistake if the text is not TOML."""

    def __init__(self, text: Text) -> None:
        self.text = text
        try:
            self.values = tomllib.loads(text.content)
        except (ValueError, RecursionError) as error:
            # Before Python 3.14, the message is the only place where tomllib gives the line.
            message, _, where = str(error).partition(" (at ")
            number = re.match(r"line (\d+)", where)
            line = int(number[1]) - 1 if number else text.position(len(text.content.rstrip()))[0]
            if "scape" in message or "hex" in message:
                message += "; write paths with `/`, or in 'single quotes'"
            elif "\u00a0" in text.line(line):
                message += "; this line has a no-break space"
            raise Mistake(f"this is not TOML: {message}", line) from None

    def convert(self, kind: type[_T], mistakes: list[Mistake]) -> _T:
        """Raises the first mistake, and adds the others to `mistakes`."""
        try:
            return self._convert(kind, mistakes)
        except UnicodeEncodeError as error:  # in a key or a choice; a path may have any bytes
            line, _ = self.text.position(self.text.content.find(error.object))
            raise Mistake("this line is not UTF-8; save the file as UTF-8", line) from None

    def _convert(self, kind: type[_T], mistakes: list[Mistake]) -> _T:
        try:
            return msgspec.convert(self.values, kind)
        except msgspec.ValidationError:
            first, *others = (self.mistake(*fault) for fault in _faults(self.values, kind, ()))
            mistakes += others
            raise first from None

    def line(self, keys: Keys, word: str = "") -> int:
        """Where a value starts, or the nearest table around it if it is absent.

        In a string of several lines, it is the line that has `word`.
        """
        while keys not in self._offsets:
            keys = keys[:-1]
        start = self._offsets[keys]
        if word and (string := re.compile(_STRING, re.DOTALL).match(self.text.content, start)):
            found = re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", string[0])
            start += found.start() if found else 0
        return self.text.position(start)[0]

    def mistake(self, keys: Keys, message: str) -> Mistake:
        return Mistake(message, self.line(keys), Severity.ERROR)

    @cached_property
    def _offsets(self) -> dict[Keys, int]:
        """tomllib keeps no positions, so scan the text again. It is known to be valid."""
        content, at = self.text.content, 0
        offsets: dict[Keys, int] = {(): 0}
        lengths: Counter[Keys] = Counter()  # of each array, so far
        around: list[Keys] = [()]  # the table of the last header, then each open bracket
        keys: Keys | None = None  # of the value that comes next, if a key has named it
        while token := _TOKEN.search(content, at):
            at, place = token.end(), keys
            if len(around) == 1 and not keys and (header := _HEADER.match(content, token.start())):
                at, place = header.end(), ()
                *outer, last = _names(header[2])
                for name in outer:
                    place += (name,)
                    place += (lengths[place] - 1,) if place in lengths else ()
                place += (last,)
                around[0] = place = _next_item(place, lengths) if header[1] else place
            elif token["key"]:
                keys = around[-1] + _names(token["key"])
            elif token["close"]:
                around.pop()
            elif token["open"] or token["value"]:
                place, keys = keys or _next_item(around[-1], lengths), None
                around += [place] if token["open"] else []
            while place and place not in offsets:
                offsets[place], place = token.start(), place[:-1]
        return offsets


def _names(dotted_key: str) -> Keys:
    names, table = [], tomllib.loads(f"{dotted_key} = 0")
    while table:
        name, table = table.popitem()
        names.append(name)
    return tuple(names)


def _next_item(array: Keys, lengths: Counter[Keys]) -> Keys:
    lengths[array] += 1
    return (*array, lengths[array] - 1)


def _faults(value: Any, kind: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    """The innermost values that msgspec refuses. Its own error names only one, and not its key."""
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        inner = [fault for form in _forms(kind) for fault in _inner_faults(value, form, keys)]
        yield from inner or [(keys, _refusal(value, kind, keys))]


def _inner_faults(value: Any, kind: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    if isinstance(value, list) and get_origin(kind) is tuple:
        for index, item in enumerate(value):
            yield from _faults(item, get_args(kind)[0], (*keys, index))
    elif isinstance(value, dict) and get_origin(kind) is dict:
        for key, item in value.items():
            yield from _faults(item, get_args(kind)[1], (*keys, key))
    elif isinstance(value, dict) and hasattr(kind, "__struct_fields__"):
        fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
        for key, item in value.items():
            if key in fields:
                yield from _faults(item, fields[key].type, (*keys, key))
            else:
                yield (*keys, key), f"`{key}` is not known here{suggestion(key, fields)}"
        if value.keys() <= fields.keys():  # else the missing key is probably the misspelt one
            missing = (key for key, field in fields.items() if field.required and key not in value)
            yield from ((keys, f"`{key}` is needed here") for key in missing)


def _forms(kind: Any) -> list[Any]:
    """The members of a union, or the type itself, without constraints."""
    if get_origin(kind) is Annotated:
        return _forms(get_args(kind)[0])
    if get_origin(kind) in (None, tuple, dict, Literal):
        return [kind]
    return [form for member in get_args(kind) for form in _forms(member)]


def _refusal(value: Any, kind: Any, keys: Keys) -> str:
    """Says what the value's JSON Schema asks for."""
    (schema,), named = msgspec.json.schema_components([kind], ref_template="{name}")
    forms = [named.get(form.get("$ref", ""), form) for form in schema.get("anyOf", [schema])]
    key = next(key for key in reversed(keys) if isinstance(key, str))
    name = f"`{key}`" if key == keys[-1] else f"each item of `{key}`"
    match value, forms:
        case str(), [{"enum": choices, "title": title}]:
            return f"`{value}` is no {title.lower()}{suggestion(value, choices)}"
        case _, [{"type": kind}] if (kind, value) in (("array", []), ("object", {})):
            return f"{name} may not be empty"
        case dict(), [{"type": "array"}] if len(keys) == 1:
            return f"{name} must be a list: for a list of tables, write `[[{key}]]`"
    return f"{name} must be {' or '.join(map(_expected, forms))}"


def _expected(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return " or ".join(f'"{choice}"' for choice in schema["enum"])
    least = f" of at least {schema['minimum']}" if "minimum" in schema else ""
    return _KINDS[schema["type"]] + least
