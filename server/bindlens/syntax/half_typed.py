"""A `register(`, `layout(binding =`, `@binding(` or the like that is being typed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bindlens.findings import Edit, Location
from bindlens.source.expansion import Expansion
from bindlens.source.text import Text
from bindlens.syntax.cursor import Cursor

_LONGEST_OPENING = 200  # characters
_SOME_MEMBERS = " { float4 bindlens_member; };"  # An empty buffer takes no slot.
# Each matches up to the word being typed; `done` is the arguments before that word.
_REGISTER = re.compile(r":\s*register\s*\((?P<done>\s*\w+\s*,)?\s*$")
_VK_BINDING = re.compile(r"\[\[?\s*vk(?:::|_)binding\s*\((?P<done>\s*\w+\s*,)?\s*$")
_QUALIFIER = re.compile(r"(?:layout\s*\((?:[^();]|\([^();]*\))*?|(?<=[(,]))\s*\bbinding\s*=\s*$")
# What follows a `layout(...)` that stands on a line of its own, above some other declaration.
_REST_OF_LONE_QUALIFIER = re.compile(
    r"[\w \t,=]*\)?[ \t]*(?=[\r\n]|\Z)"
    r"(?!\s*(?:[,)]|(?:uniform|buffer|readonly|writeonly|restrict|coherent|volatile)\b))"
)
_ATTRIBUTE = re.compile(r"@\s*(?P<name>binding|group)\s*\(\s*$")
_GROUP = r"@\s*group\s*\((?P<value>(?:[^()@;]|\([^()@;]*\))*)\)"
_GROUP_BEFORE = re.compile(rf"{_GROUP}\s*\Z")
_GROUP_AFTER = re.compile(rf"[ \t]*{_GROUP}")
_CLOSING = re.compile(r"(?:[ \t]*\))?")
_ARGUMENT = r"((?:[^(),;\]\r\n]|\([^();]*\))*)"
_SET = re.compile(rf"\bset\s*={_ARGUMENT}")
_REST_OF_LIST = re.compile(r"(?:[^();\]\r\n]|\([^();]*\))*")
_BLOCK_HEAD = re.compile(r"\b[ct]buffer\s+\w+\s*$")
_REST_OF_CALL = re.compile(rf"(?:{_REST_OF_LIST.pattern}\))?[ \t]*\]{{0,2}}")
_GOES_ON = re.compile(r"\s*[;{:,=]")
_SPACE = re.compile(rf"[ \t]*,{_ARGUMENT}")
_NUMBER = re.compile(r"(?i:space)?([0-9]{1,9})")
_PROBE = re.compile(r"bindlens_space\(\s*(?:space(?=[0-9]))?([^;]*)\);")
_MEMBERS = re.compile(r"\{[^{}]*\}")


class HalfTyped(NamedTuple):
    at: Location  # where the annotation begins
    is_register: bool
    is_space: bool  # the second argument is being typed
    space: str  # the space, set or group as it is written, which may be as a macro or a constant
    removal: Edit  # leaves a declaration that parses, and that has no slot of this annotation's
    has_owner: bool = True  # False if no declaration has been typed for it yet

    @property
    def space_number(self) -> int | None:
        """None unless it is a plain number, or is left out."""
        number = _NUMBER.fullmatch(self.space or "0")
        return int(number[1]) if number else None

    @property
    def probe(self) -> Edit:
        """Has the preprocessor expand the space where `probed_space` can find it."""
        return Edit(self.removal.location, f" bindlens_space({self.space});")


def probed_space(expansions: Iterable[Expansion]) -> str | None:
    probes = (_PROBE.search(piece.text) for one in expansions for piece in one.pieces)
    return next((probe[1] for probe in probes if probe), None)


def annotation_at(cursor: Cursor) -> HalfTyped | None:
    text, word = cursor.text, cursor.word
    start = max(0, word.start - _LONGEST_OPENING)
    if (opening := _ATTRIBUTE.search(text.content, start, word.start)) and cursor.in_code:
        return _attribute(opening, cursor)
    for pattern in (_REGISTER, _VK_BINDING, _QUALIFIER):
        if (opening := pattern.search(text.content, start, word.start)) and cursor.in_code:
            if pattern is _QUALIFIER and (lone := _lone_qualifier(opening, cursor)):
                return lone
            return HalfTyped(
                Location(text.path, opening.start(), opening.start()),
                is_register=pattern is _REGISTER,
                is_space=bool(opening.groupdict().get("done")),
                space=_space(opening, cursor),
                removal=_removal(opening, cursor),
            )
    return None


def _attribute(opening: re.Match[str], cursor: Cursor) -> HalfTyped:
    """A WGSL variable holds no slot while it lacks either of its two attributes."""
    content, path, start = cursor.text.content, cursor.text.path, opening.start()
    end = next(_CLOSING.finditer(content, cursor.word.end)).end()
    before = _GROUP_BEFORE.search(content, max(0, start - _LONGEST_OPENING), start)
    group, is_group = before or _GROUP_AFTER.match(content, end), opening["name"] == "group"
    return HalfTyped(
        Location(path, start, start),
        is_register=False,
        is_space=is_group,
        space=group["value"].strip() if group else "",
        removal=Edit(Location(path, start, end), ""),
        has_owner=is_group,
    )


def _lone_qualifier(opening: re.Match[str], cursor: Cursor) -> HalfTyped | None:
    content, path = cursor.text.content, cursor.text.path
    rest = _REST_OF_LONE_QUALIFIER.match(content, cursor.word.end)
    if not rest or not opening[0].startswith("layout"):
        return None
    return HalfTyped(
        Location(path, opening.start(), opening.start()),
        is_register=False,
        is_space=False,
        space=_space(opening, cursor),
        removal=Edit(Location(path, opening.start(), rest.end()), ""),
        has_owner=False,
    )


def _space(opening: re.Match[str], cursor: Cursor) -> str:
    content, after = cursor.text.content, cursor.word.end
    if opening.re is _QUALIFIER:
        end = next(_REST_OF_LIST.finditer(content, after)).end()
        found = _SET.search(content, opening.start(), end)
    else:
        found = _SPACE.match(content, after)
    return found[1].strip() if found else ""


def _removal(opening: re.Match[str], cursor: Cursor) -> Edit:
    content, word = cursor.text.content, cursor.word
    if opening.re is _QUALIFIER:
        return Edit(word, "65000")  # GLSL needs one, so it gets one that is out of the way
    rest = _REST_OF_CALL.match(content, word.end)
    end = rest.end() if rest else word.end
    closing = ""
    if opening.re is _REGISTER and not _GOES_ON.match(content, end):
        is_block = _BLOCK_HEAD.search(content, opening.pos, opening.start())
        closing = _SOME_MEMBERS if is_block else ";"
    return Edit(Location(word.path, opening.start(), end), closing)


def in_one_statement(text: Text, start: int, end: int) -> bool:
    """Whether no `;` lies between two offsets, except among the members of a block."""
    return ";" not in _MEMBERS.sub("", text.content[start:end])
