"""fxc's layout, read from the comments at the top of its listing."""

import re
from pathlib import Path

import pytest

from . import tools, wine
from .answer import Answer, SignatureRow, Slot

RULES = {
    r"overlapping register semantics|UAV registers live in the same name": "binding-overlap",
    r"conflicting register semantics": "conflicting-binding",
    r"invalid register specification": "register-class-mismatch",
    r"register index \(\d+\) exceeded|maximum cbuffer exceeded": "limit-exceeded",
}
TABLE_ROW = re.compile(r"^// (\S+) .* (cb|t|u|s)(\d+)(?:,space(\d+))? +(unbounded|\d+) *$", re.M)
MEMBER = re.compile(r"^// +(?:\} |\S.* )(\w+)(?:\[\d*\])*; *// Offset: *(\d+)", re.M)
SIGNATURE = re.compile(r"^// ([\w ]+) signature:\n(?:/.*\n){3}((?:// \w.*\n)*)", re.M)
REGISTER_ROW = re.compile(r"^// (?:m(\d):)?(\w+) +(\d+) +([xyzw]+) +(\d+) *[A-Z]+ +(\w+)", re.M)


def compile_(arguments: list[str], directory: Path) -> list:
    if not tools.has_wine():
        pytest.skip("needs Wine")
    library = tools.dxc_for_windows().with_name("d3dcompiler_47.dll")
    return wine.compile_("fxc_on_windows.py", library, arguments, directory)


def ask(arguments: list[str], directory: Path) -> Answer:
    accepted, messages, listing = compile_(arguments, directory)
    rules = sorted({rule for pattern, rule in RULES.items() if re.search(pattern, messages)})
    answer = Answer(accepted, rules=rules, messages=messages)
    buffers, _, table = listing.partition("// Resource Bindings:")
    for name, kind, index, space, count in TABLE_ROW.findall(table.partition(" signature:")[0]):
        size = None if count == "unbounded" else int(count)
        answer.slots.append(Slot(name, kind[-1], int(space or 0), int(index), size))
    answer.offsets = [(name, int(offset)) for name, offset in MEMBER.findall(buffers)]
    for title, rows in SIGNATURE.findall(listing):
        which = title.lower() if title in ("Input", "Output") else "other"
        answer.signatures += [
            SignatureRow(which, int(stream or 0), name.upper() + index, int(register), mask, scalar)
            for stream, name, index, mask, register, scalar in REGISTER_ROW.findall(rows)
        ]
    return answer
