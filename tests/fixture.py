r"""Marked-up shaders, for every layer's tests.

    //- lit.hlsl: dxc -T ps_6_0 -spirv
    Texture2D albedo : register(t0);
    //                 ^^^^^^^^^^^^ related: first bound here
    cbuffer Fog : register(b0) { float4 $0fog; };
    //            ^^^^^^^^^^^^ warning binding-overlap: shares set 0, binding 0

`//- name` starts a file. A command line may follow a colon, and gets the file's name if it
lacks it; repeat the header for further command lines. Carets expect a finding on the line above
(`//<^^` starts at the slashes). Its severity and a part of its message are optional, and so are
`related` marks. `$0` is the cursor.
"""

import re
import shlex
import tempfile
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bindlens import checks
from bindlens.analysis import Analysis, Pipeline
from bindlens.layout.model import Kind, Layout

_HEADER = re.compile(r"//- *([^:]+?) *(?::(.*))?$")
_MARK = re.compile(r" *(//<|// *)(\^+) (?:(error|warning|info|hint) )?([\w-]+)(?:: (.*))?$")


class Mark(NamedTuple):
    file: str
    start: int
    end: int
    severity: str | None
    rule: str
    message: str


class Cursor(NamedTuple):
    file: str
    offset: int
    line: int  # from 0, like the column
    column: int


@dataclass
class Fixture:
    files: dict[str, str] = field(default_factory=dict)
    commands: list[list[str]] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    cursor: Cursor | None = None

    def write(self, directory):
        for name, content in self.files.items():
            path = Path(directory, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())

    def analyses(self):
        from bindlens import compilers
        from bindlens.program.front_end import FrontEnd
        from bindlens.source.files import Files

        with tempfile.TemporaryDirectory() as directory:
            self.write(directory)
            front_end = FrontEnd(Files())
            invocations = [compilers.parse_command(words, directory) for words in self.commands]
            return [compilers.analyse(invocation, front_end) for invocation in invocations]


def parse(text):
    fixture = Fixture()
    name, code_start = None, 0
    for line in textwrap.dedent(text).strip("\n").split("\n"):
        if header := _HEADER.match(line):
            name, words = header[1], shlex.split(header[2] or "")
            fixture.files.setdefault(name, "")
            if words:
                fixture.commands.append(words if name in words else [*words, name])
            continue
        assert name, "a fixture starts with `//- name`"
        content = fixture.files[name]
        if mark := _MARK.match(line):
            start = code_start + mark.start(1 if mark[1] == "//<" else 2)
            end = code_start + mark.end(2)
            fixture.marks.append(Mark(name, start, end, mark[3], mark[4], mark[5] or ""))
        else:
            code_start = len(content)
        if (column := line.find("$0")) >= 0:
            fixture.cursor = Cursor(name, len(content) + column, content.count("\n"), column)
        fixture.files[name] = content + line.replace("$0", "") + "\n"
    return fixture


def analyses(text):
    """One analysis for each command line."""
    return parse(text).analyses()


def analysis(text):
    (only,) = analyses(text)
    return only


def layouts(text):
    return [one.layout for one in analyses(text)]


def layout(text):
    return analysis(text).layout


def slots(shader):
    """Each binding of a fixture or layout, by name.

    Values read `t0`, `t1[4] space2`, `t0[]`, `binding3 set1`, `buffer0`, `push_constant` or
    `none`; then `?` if in doubt and ` unused` if dropped. ` + ` joins the slots of one name.
    """
    return _by_name((binding.name, _slot(binding)) for binding in _laid_out(shader).bindings)


def offsets(shader):
    """Each member's byte offset, by path: `{"Frame.light.color": 16}`. In doubt, it is `"16?"`."""
    return {
        ".".join((buffer.name, *(one.name for one in (*parents, member)))): (
            f"{offset}?" if member.doubt else offset
        )
        for buffer in _laid_out(shader).buffers
        for member, parents, offset, _ in buffer.walk()
    }


def locations(shader):
    """Each varying that has a location, by name: `in0`, `out2[3]`; then `?` if in doubt."""
    return _by_name(
        (
            varying.name,
            f"{varying.direction.removesuffix('put')}{varying.index}{_count(varying.count)}"
            + "?" * bool(varying.doubt),
        )
        for varying in _laid_out(shader).varyings
        if varying.index is not None
    )


def findings(laid_out, device=None):
    """Layouts of one target and different stages are a pipeline; others are alternatives."""
    device = device or checks.Device()
    found = [finding for one in laid_out for finding in checks.check(one, device)]
    stages = {tuple(entry.stage for entry in one.layout.entry_points) for one in laid_out}
    if len(stages) == len(laid_out) > 1 == len({one.layout.invocation.target for one in laid_out}):
        found += checks.check_pipeline(Pipeline("fixture", tuple(laid_out)), device)
    elif len(laid_out) > 1:
        found += checks.check_alternatives(laid_out)
    return list(dict.fromkeys(found))


def check(text, *, device=None, ignore=()):
    """The findings, after asserting that they are exactly the marked ones."""
    fixture = parse(text)
    laid_out = fixture.analyses()
    root = laid_out[0].layout.invocation.directory
    found = [finding for finding in findings(laid_out, device) if finding.rule not in ignore]

    def mark(location, severity, rule, message):
        return Mark(_name(location, root), location.start, location.end, severity, rule, message)

    said = [mark(one.location, one.severity, one.rule, one.message) for one in found]
    related = [mark(at, None, "related", note) for one in found for at, note in one.related]
    faults = [("unmarked", m) for m in said if not any(_meets(m, want) for want in fixture.marks)]
    faults += [
        ("missing", w) for w in fixture.marks if not any(_meets(m, w) for m in said + related)
    ]
    assert not faults, "\n".join(
        f"{fault}: {m.file}:{m.start} {fixture.files.get(m.file, '')[m.start : m.end]!r} "
        f"{m.severity} {m.rule}: {m.message}"
        for fault, m in faults
    )
    return found


def fixed(text, title, *, safe=None):
    """The fixture after the first quick fix whose title holds `title`, without its marks."""
    fixture = parse(text)
    laid_out = fixture.analyses()
    fixes = [fix for finding in findings(laid_out) for fix in finding.fixes]
    fix = next((fix for fix in fixes if title in fix.title), None)
    assert fix, f"no fix {title!r} among {[fix.title for fix in fixes]}"
    assert safe in (None, fix.safe)
    for location, replacement in sorted(fix.edits, reverse=True):
        name = _name(location, laid_out[0].layout.invocation.directory)
        content = fixture.files[name]
        fixture.files[name] = content[: location.start] + replacement + content[location.end :]
    headers = [line for line in textwrap.dedent(text).split("\n") if _HEADER.match(line)]
    lines = []
    for name, content in fixture.files.items():
        lines += [header for header in headers if _HEADER.match(header)[1] == name]
        lines += [line for line in content.split("\n") if not _MARK.match(line)]
    return "\n".join(lines)


def _name(location, root):
    return Path(location.path).relative_to(root).as_posix()


def _meets(said, wanted):
    return (
        (said[:3], said.rule) == (wanted[:3], wanted.rule)
        and wanted.severity in (None, said.severity)
        and wanted.message in said.message
    )


def _laid_out(shader):
    if isinstance(shader, Analysis):
        return shader.layout
    return shader if isinstance(shader, Layout) else layout(shader)


def _by_name(pairs):
    listing = {}
    for name, text in pairs:
        listing[name] = f"{listing[name]} + {text}" if name in listing else text
    return listing


def _count(count):
    return "" if count == 1 else f"[{'' if count is None else count}]"


def _slot(binding):
    if binding.kind in (Kind.PUSH_CONSTANT, Kind.SHADER_RECORD):
        text = str(binding.kind)
    elif binding.index is None:
        text = "none"
    else:
        text = f"{binding.kind}{binding.index}{_count(binding.count)}"
        if binding.space:
            text += f" {'set' if binding.kind is Kind.BINDING else 'space'}{binding.space}"
    return text + "?" * bool(binding.doubt) + " unused" * binding.dropped
