"""How padding, alignment and a four-byte bool are written in each language.

Each function gives None where the language has no spelling, or the text cannot safely be changed.
"""

import re
from itertools import count

from bindlens.findings import Edit, Location
from bindlens.hosts.model import HostLanguage, HostMember, HostStruct, HostType

_CPP, _RUST, _CSHARP = HostLanguage
_WIDE_BOOL = {_CPP: "uint32_t", _RUST: "u32", _CSHARP: "uint"}
_WORD_AND_BYTE = {_CPP: ("uint32_t", "uint8_t"), _RUST: ("u32", "u8"), _CSHARP: ("uint", "byte")}
_BOOL = re.compile(r"bool|_Bool|(System\.)?Boolean")


def pad_before(struct: HostStruct, member: HostMember, size: int) -> Edit | None:
    """Move a member `size` bytes on from where it is."""
    members, place = _own_members(struct), member.written.declaration
    if member not in members or not member.written.editable or member.bits or size <= 0:
        return None
    earlier = members[: members.index(member)]
    start = max((other.end for other in earlier), default=member.offset)
    if start > member.offset or any(other.written.declaration == place for other in earlier):
        return None
    gap = _separator(struct, place)
    padding = _padding(struct, member, start, member.offset + size)
    return _insertion(place.path, place.start, "".join(each + gap for each in padding))


def pad_end(struct: HostStruct, size: int) -> Edit | None:
    """Make the struct `size` bytes larger."""
    members, layout = _own_members(struct), struct.layout
    if not members or not isinstance(layout, HostType) or size <= 0 or size % layout.alignment:
        return None
    last = members[-1]
    if not last.written.editable or last.bits or any(m.end > last.offset for m in members[:-1]):
        return None
    place = last.written.declaration
    gap = _separator(struct, place)
    padding = "".join(gap + each for each in _padding(struct, last, last.end, layout.size + size))
    if padding and struct.language is _RUST:  # the comma after the last field follows the new one
        padding = "," + padding.removesuffix(",")
    return _insertion(place.path, place.end, padding)


def align_member(struct: HostStruct, member: HostMember, alignment: int) -> Edit | None:
    """Only C++ can align a single member."""
    written = member.written
    alone = written.editable and not written.shares_statement and not member.bits
    if struct.language is not _CPP or not alone or member not in _own_members(struct):
        return None
    return _insertion(struct.text.path, written.declaration.start, f"alignas({alignment}) ")


def align_struct(struct: HostStruct, alignment: int) -> Edit | None:
    """This rounds the struct's size up. C# has no such attribute."""
    path, start, end = struct.extent
    head = struct.text.content[start:end].partition("{")[0]
    if struct.language is _RUST and not re.search(r"\b(packed|transparent)\b", head):
        attribute = f"#[repr(align({alignment}))]" + _separator(struct, struct.extent)
        return _insertion(path, start, attribute)
    if struct.language is _CPP and (keyword := re.search(r"\b(struct|class|union)\b", head)):
        return _insertion(path, start + keyword.end(), f" alignas({alignment})")
    return None


def widen_bool(struct: HostStruct, member: HostMember) -> Edit | None:
    """This changes every member that the statement declares."""
    path, start, end = place = member.written.type_place
    if path != struct.text.path or not _BOOL.fullmatch(struct.text.content, start, end):
        return None
    return Edit(place, _WIDE_BOOL[struct.language])


def _own_members(struct: HostStruct) -> list[HostMember]:
    """Those that are written between its braces, and so not a base's."""
    path, start, end = struct.extent
    members = struct.layout.members if isinstance(struct.layout, HostType) else ()
    places = [(member, member.written.declaration) for member in members]
    return [member for member, at in places if at.path == path and start <= at.start < end]


def _padding(struct: HostStruct, beside: HostMember, start: int, end: int) -> list[str]:
    """Declarations that fill these bytes, since some code forbids padding that is implicit."""
    _, first, last = beside.written.declaration
    before_name = struct.text.content[first : min(last, beside.written.name_place.start)]
    if "FieldOffset" in before_name or beside.name.isdigit():
        return []
    word, byte = _WORD_AND_BYTE[struct.language]
    kind, length = (byte, end - start) if start % 4 or end % 4 else (word, (end - start) // 4)
    names = (name for n in count() if (name := f"_pad{n}") not in struct.member_names)
    if struct.language is _CSHARP:  # a `fixed` buffer would need unsafe code
        return [f"private {kind} {', '.join(next(names) for _ in range(length))};"]
    if struct.language is _CPP:
        return [f"{kind} {next(names)}{f'[{length}]' if length > 1 else ''};"]
    public = re.search(r"\bpub(\([^)]*\))?\s+$", before_name)
    kind = f"[{kind}; {length}]" if length > 1 else kind
    return [f"{public[0] if public else ''}{next(names)}: {kind},"]


def _separator(struct: HostStruct, place: Location) -> str:
    """What goes between this declaration and a new one: a line like its own, or a space."""
    line, column = struct.text.position(place.start)
    indent = struct.text.line(line)[:column]
    return " " if indent.strip() else ("\r\n" if "\r\n" in struct.text.content else "\n") + indent


def _insertion(path: str, offset: int, text: str) -> Edit | None:
    return Edit(Location(path, offset, offset), text) if text else None
