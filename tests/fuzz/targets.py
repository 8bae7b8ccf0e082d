"""What the fuzzer feeds. Each target takes any text, and raises only if bindlens is at fault."""

import os
import re
import textwrap
from contextlib import suppress
from pathlib import Path

from bindlens import checks, compilers
from bindlens.caches import Caches
from bindlens.findings import Span
from bindlens.invocation import CommandError
from bindlens.program.front_end import FrontEnd
from bindlens.source.expansion import Settings
from bindlens.source.files import Files
from bindlens.source.preprocessor import Preprocessor
from bindlens.source.store import Unreadable
from bindlens.syntax.root_signature_parser import parse_root_signature
from bindlens.syntax.sections import C_LIKE, Sections
from bindlens.syntax.wgsl import WGSL
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.templates import variants

ROOT = os.path.abspath("/project")
MAIN = os.path.join(ROOT, "main.hlsl")
COMMANDS = [
    "slangc main.hlsl -target hlsl -profile sm_6_6",
    "slangc main.hlsl -target spirv -fvk-t-shift 8 all",
    "slangc main.slang -target metal",
    "slangc main.hlsl -target wgsl",
    "dxc main.hlsl -T ps_6_6 -E main",
    "dxc main.hlsl -T vs_6_6 -E main -spirv",
    "glslang main.frag -V --auto-map-bindings --auto-map-locations",
    "glslang main.frag -G --auto-map-bindings --auto-map-locations",
]
SHADER = "Texture2D t[2] : register(t1); float x; float4 main() : SV_Target { return t[0][0] * x; }"


class NoDisk:
    """A fuzzed `#include` must not read this machine's files."""

    def stamp(self, path):
        return None

    def load(self, path):
        raise Unreadable(path, "does not exist")

    def entries(self, path):
        return None


def _files(text, path=MAIN):
    files = Files(NoDisk())
    files.overlay(path, text)
    return files


def preprocessor(text):
    for piece in Preprocessor(_files(text)).expand(MAIN, Settings()).pieces:
        _, start, end = piece.origin(0, len(piece.text)).location
        assert 0 <= start <= end <= len(text)


def _analyse(invocation, front_end, size):
    analysis = compilers.analyse(invocation, front_end)
    layout, found = analysis.resolved(), checks.check(analysis)
    for finding in found:
        assert finding.rule != "internal-error"
        assert 0 <= finding.location.start <= finding.location.end <= size
    return [(b.name, b.kind, b.space, b.index) for b in layout.bindings], found


def _declarations(records):
    for record in records:
        struct = getattr(record, "struct", record)
        inner = getattr(struct, "members", None) or getattr(record, "parameters", list)
        yield type(record), getattr(struct, "name", None), list(_declarations(inner()))


def parser(text, grammar=C_LIKE):
    """The grammar, its scanner and the mending, by way of an edit and from scratch."""
    edited = Sections(Caches(), grammar)
    edited.read(text[: len(text) // 3] + text[len(text) // 2 :], MAIN)
    one, other = (
        (section.starts, [list(_declarations(records)) for records in section.records])
        for section in (edited.read(text, MAIN), Sections(Caches(), grammar).read(text, MAIN))
    )
    assert one == other


def analysis(text):
    """Through to the checks, by way of an edit. The first character chooses the compiler."""
    _edit_and_analyse(COMMANDS[ord(text[:1] or " ") % len(COMMANDS)], text[1:])


def wgsl(text):
    """The same two for WGSL, which has its own scan, grammar, mending and lowering."""
    parser(text, WGSL)
    _edit_and_analyse("tint main.wgsl", text)


def _edit_and_analyse(command, text):
    invocation = compilers.parse_command(command.split(), ROOT)
    (path,) = invocation.files
    edited = FrontEnd(_files(text[: len(text) // 3] + text[len(text) // 2 :], path))
    _analyse(invocation, edited, len(text))
    edited.files.overlay(path, text)
    fresh = FrontEnd(_files(text, path))
    assert _analyse(invocation, edited, len(text)) == _analyse(invocation, fresh, len(text))


def root_signature(text):
    signature = parse_root_signature(text, Span(None, 0, len(text)))
    for part in filter(None, (*signature.parameters, signature.fault)):
        assert 0 <= part.span.start <= part.span.end <= len(text)


def command_line(text):
    with suppress(CommandError):
        _, arguments = next(variants(split_command(text)))
        _analyse(compilers.parse_command(arguments, ROOT), FrontEnd(_files(SHADER)), len(SHADER))


TARGETS = {
    f.__name__: f for f in (preprocessor, parser, analysis, wgsl, root_signature, command_line)
}


def seeds(target):
    """The shaders, root signatures and command lines of the other tests."""
    tests = "".join(p.read_text("utf-8") for p in sorted(Path(__file__).parents[1].rglob("*.py")))
    if target == "command_line":
        named = re.findall(r"//- \S+: (.*)", tests)
        return sorted({f"{command} main.hlsl" for command in named})
    if target == "root_signature":
        return sorted(set(re.findall(r'"(?:Root|Desc|CBV|SRV|UAV|Static)[^"\n]*"', tests)))
    shaders = sorted({block[:1000] for block in tests.split('"""') if ";" in block})
    if target == "wgsl":
        return [textwrap.dedent(shader) for shader in shaders if "@group" in shader]
    if target == "analysis":
        return [f"{number % len(COMMANDS)}{shader}" for number, shader in enumerate(shaders)]
    return [re.sub(r"//.*", "", textwrap.dedent(shader)) for shader in shaders]
