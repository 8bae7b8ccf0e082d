"""What the fuzzer feeds. Each target takes any text, and raises only if bindlens is at fault."""

import ast
import os
import re
import textwrap
from contextlib import suppress
from pathlib import Path

from bindlens import checks, compilers
from bindlens.caches import Caches
from bindlens.findings import Span
from bindlens.generate import output
from bindlens.generate.layouts.stages import Part, Pipeline
from bindlens.generate.options import Options, OutputLanguage
from bindlens.generate.refusal import Refusal
from bindlens.generate.shader import Shader
from bindlens.hosts import HostOptions, Hosts
from bindlens.hosts.model import Exemption
from bindlens.invocation import CommandError
from bindlens.program.front_end import FrontEnd
from bindlens.source.expansion import Settings
from bindlens.source.files import Files
from bindlens.source.preprocessor import Preprocessor
from bindlens.source.store import Unreadable
from bindlens.syntax.root_signature_parser import parse_root_signature
from bindlens.syntax.sections import C_LIKE, Sections
from bindlens.syntax.wgsl import WGSL
from bindlens.workspace import Workspace
from bindlens.workspace.configuration.shell import split_command
from bindlens.workspace.configuration.templates import variants

TESTS = Path(__file__).parents[1]
ROOT = os.path.abspath("/project")
MAIN = os.path.join(ROOT, "main.hlsl")
COMMANDS = [
    "slangc main.hlsl -target hlsl -profile sm_6_6",
    "slangc main.hlsl -target spirv -fvk-t-shift 8 all",
    "slangc main.slang -target metal",
    "slangc main.hlsl -target wgsl",
    "dxc main.hlsl -T ps_6_6 -E main",
    "dxc main.hlsl -T vs_6_6 -E main -spirv",
    "fxc main.hlsl /T ps_5_0 /E main",
    "fxc main.fx /T fx_5_0",
    "glslang main.frag -V --auto-map-bindings --auto-map-locations",
    "glslang main.frag -G --auto-map-bindings --auto-map-locations",
]
SHADER = "Texture2D t[2] : register(t1); float x; float4 main() : SV_Target { return t[0][0] * x; }"


# Each file that may lie beside a shader, with the tests that have examples of it.
BUILD_FILES = {
    "a.vcxproj": "**/test_msbuild.py",
    "build.ninja": "**/test_ninja.py",
    **dict.fromkeys(("CMakeLists.txt", "Makefile"), "**/test_scripts.py"),
    **dict.fromkeys(("build.bat", "build.sh", "build.py"), "**/test_scripts.py"),
    "compile.cpp": "**/test_host.py",
    **dict.fromkeys(("Shaders.cfg", "shadertoolsconfig.json"), "**/test_other_tools.py"),
}
CONFIGURATIONS = {
    "bindlens.toml": "workspace/test_[cg]*.py",
    "compile_commands.json": "workspace/test_compile_commands.py",
}
HOST_FILES = {
    "main.cpp": "hosts/test_cpp.py",
    "main.rs": "hosts/test_rust.py",
    "Main.cs": "hosts/test_csharp.py",
}
SEEDED_BY = {"build_file": BUILD_FILES, "configuration": CONFIGURATIONS, "host_code": HOST_FILES}
FILLED = """cbuffer Scene : register(b0) { float a; float3 b; float2 c[2]; bool d; float4x4 e; }
float4 main() : SV_Target { return a + b.x + c[1].x + d + e[0]; }"""


class Folder:
    """One folder in memory. A fuzzed `#include` must not read this machine's files."""

    def __init__(self, texts=None):
        self._texts = {os.path.join(ROOT, name): text for name, text in (texts or {}).items()}

    def stamp(self, path):
        return 1 if path in self._texts else None

    def load(self, path):
        if path not in self._texts:
            raise Unreadable(path, "does not exist")
        return self._texts[path].encode("utf-8", "surrogateescape")

    def entries(self, path):
        return dict.fromkeys(map(os.path.basename, self._texts), False) if path == ROOT else None


def _files(text, path=MAIN):
    files = Files(Folder())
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


def _report(names, text, shader):
    """The first character chooses the name of the file that lies beside the shader."""
    name = list(names)[ord(text[:1] or " ") % len(names)]
    workspace = Workspace([ROOT], store=Folder({"main.hlsl": shader, name: text[1:]}))
    for report in (workspace.report(MAIN, complete=True), workspace.configuration_report()):
        assert all(f.rule != "internal-error" for own in report.findings.values() for f in own)


def build_file(text):
    _report(BUILD_FILES, text, SHADER)


def configuration(text):
    _report(CONFIGURATIONS, text, SHADER)


def host_code(text):
    """Every struct is laid out, and those that share names with the buffer are compared."""
    text = f'{text[:1] or " "}// "main.hlsl"\n{text[1:]}'
    _report(HOST_FILES, text, FILLED)
    path = os.path.join(ROOT, list(HOST_FILES)[ord(text[0]) % len(HOST_FILES)])
    for struct in Hosts(_files(text[1:], path), HostOptions()).read(path).structs:
        assert isinstance(struct.layout, Exemption) or struct.layout.size >= 0


def generated_code(text):
    command = COMMANDS[ord(text[:1] or " ") % len(COMMANDS)]
    invocation = compilers.parse_command(command.split(), ROOT)
    (path,) = invocation.files
    shader = Shader(path, compilers.analyse(invocation, FrontEnd(_files(text[1:], path))))
    parts = tuple(Part(shader, e, e.stage) for e in shader.layout.entry_points if e.stage)
    for language in OutputLanguage:
        with suppress(Refusal):
            assert output.file([shader], [Pipeline("p", parts)], Options(language)).isascii()


TARGETS = {
    f.__name__: f
    for f in (
        *(preprocessor, parser, analysis, wgsl, root_signature, command_line),
        *(build_file, configuration, host_code, generated_code),
    )
}


def _strings(pattern):
    """The longer strings in some of the other tests, made to name our shader."""
    nodes = (
        node for path in TESTS.glob(pattern) for node in ast.walk(ast.parse(path.read_bytes()))
    )
    values = {node.value for node in nodes if isinstance(node, ast.Constant)}
    texts = (textwrap.dedent(one) for one in values if isinstance(one, str) and len(one) > 40)
    parts = {part.strip() for text in texts for part in re.split(r"//- .*", text)}
    return sorted(re.sub(r"[\w/\\]+\.hlsl", "main.hlsl", part) for part in parts)


def seeds(target):
    """The shaders, root signatures, command lines and other files of the other tests."""
    if target in SEEDED_BY:
        patterns = enumerate(SEEDED_BY[target].values())
        return [chr(number) + text for number, pattern in patterns for text in _strings(pattern)]
    tests = "".join(path.read_text("utf-8") for path in sorted(TESTS.rglob("*.py")))
    if target == "command_line":
        named = re.findall(r"//- \S+: (.*)", tests)
        return sorted({f"{command} main.hlsl" for command in named})
    if target == "root_signature":
        return sorted(set(re.findall(r'"(?:Root|Desc|CBV|SRV|UAV|Static)[^"\n]*"', tests)))
    shaders = sorted({block[:1000] for block in tests.split('"""') if ";" in block})
    if target == "wgsl":
        return [textwrap.dedent(shader) for shader in shaders if "@group" in shader]
    if target in ("analysis", "generated_code"):
        return [f"{chr(number % len(COMMANDS))}{shader}" for number, shader in enumerate(shaders)]
    return [re.sub(r"//.*", "", textwrap.dedent(shader)) for shader in shaders]
