"""Whatever edits led to a text, its analysis is that of a fresh start."""

import gc
import os
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bindlens import checks, compilers
from bindlens.program.front_end import FrontEnd
from bindlens.program.outline import Item
from bindlens.source.files import Files
from fixture import locations, offsets, slots
from program.building import MAIN, ROOT, request, variables

EXAMPLES = Path(__file__).parents[2] / "examples"
COMMANDS = {
    "terrain.slang": "slangc -target spirv",
    "water.hlsl": "dxc -T ps_6_0 -E main",
    "sprite.frag": "glslang -V --auto-map-bindings",
}
SOURCES = {
    os.path.join(ROOT, path.name): path.read_text("utf-8")
    for path in EXAMPLES.iterdir()
    if path.is_file()
}
SNIPPETS = [*'{}()[]<>;:,="#\n ', "/*", "//", "\n#if 0\n", "\n#endif\n", "struct ", "static ", "t7"]
SNIPPETS += ["\nTexture2D extra;\n", "\nnamespace n {\n", "\n#define float4 int2\n"]


class Editor:
    def __init__(self, name):
        self.invocation = compilers.parse_command([*COMMANDS[name].split(), name], ROOT)
        self.texts = dict(SOURCES)
        self.front_end = self._fresh()

    def _fresh(self):
        front_end = FrontEnd(Files())
        for path, content in self.texts.items():
            front_end.files.overlay(path, content)
        return front_end

    def write(self, path, content):
        self.texts[path] = content
        self.front_end.files.overlay(path, content)
        return self._analyse(self.front_end)

    def from_scratch(self):
        return self._analyse(self._fresh())

    def _analyse(self, front_end):
        analysis = compilers.analyse(self.invocation, front_end)
        layout, findings = analysis.layout, checks.check(analysis)
        for finding in findings:
            assert finding.rule != "internal-error", finding.message
            for path, start, end in (finding.location, *(r.location for r in finding.related)):
                assert 0 <= start <= end <= len(self.texts[path])
        places = [analysis.locate(b.declaration.span) for b in layout.bindings if b.declaration]
        return slots(layout), offsets(layout), locations(layout), places, findings


@pytest.mark.parametrize("name", COMMANDS)
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(data=st.data())
def test_any_sequence_of_edits_equals_a_fresh_analysis(name, data):
    editor = Editor(name)
    paths = sorted(compilers.analyse(editor.invocation, editor.front_end).program.texts)
    for _ in range(data.draw(st.integers(1, 6))):
        path = data.draw(st.sampled_from(paths))
        text = editor.texts[path]
        start = data.draw(st.integers(0, len(text)))
        end = start + data.draw(st.sampled_from([0, 0, 1, 5, 40]))
        edited = text[:start] + data.draw(st.sampled_from(["", *SNIPPETS])) + text[end:]
        assert editor.write(path, edited) == editor.from_scratch()


@pytest.mark.parametrize("name", COMMANDS)
def test_typing_a_shader_in_and_cutting_it_up(name):
    editor, chance = Editor(name), random.Random(name)
    path = editor.invocation.files[0]
    text = editor.texts[path]
    for length in range(len(text) + 1):
        result = editor.write(path, text[:length])
    assert result == editor.from_scratch()
    assert result[0]
    while text:
        start = chance.randrange(len(text))
        text = text[:start] + text[start + chance.randint(1, 60) :]
        assert editor.write(path, text) == editor.from_scratch()


def test_an_edit_in_a_body_or_on_a_global_keeps_every_other_variable():
    source = "struct S { float a; };\nS s;\nTexture2D t : register(t0);\nvoid f() { int x = 1; }\n"
    front_end, found = FrontEnd(Files()), []
    for text in (source, "\n" + source.replace("= 1", "= 22").replace("t0", "t1")):
        front_end.files.overlay(MAIN, text)
        found.append(variables(front_end.build(request())))
    assert found[0]["s"] is found[1]["s"]
    assert found[1]["t"].annotations.registers[0].words[0].number == 1


def test_a_global_is_used_once_it_has_the_name_that_unchanged_code_spells():
    editor, path = Editor("water.hlsl"), os.path.join(ROOT, "water.hlsl")
    code = "float4 main() : SV_Target { return first.Load(0) + last.Load(0); }\n"
    for name, expected in [("firs", "t0"), ("first", "t1"), ("firsts", "t0")]:
        result = editor.write(path, f"Texture2D {name};\nTexture2D last;\n\n{code}")
        assert result[0]["last"].startswith(expected)
        assert result == editor.from_scratch()


def test_edits_in_a_file_of_many_declarations():
    forms = ["Texture2D t{0};", "struct S{0} {{ float a; }};", "S1 s{0};", "void f{0}()\n{{\n}}"]
    lines = [forms[n % 4].format(n) for n in range(300)]
    lines[100:220] = ["namespace inner {", *lines[100:220], "}"]
    editor, chance = Editor("terrain.slang"), random.Random(1)
    path, text = editor.invocation.files[0], "\n".join(lines)
    versions = [text, text.replace("namespace", "struct"), text]
    for _ in range(25):
        start = chance.randrange(len(text))
        typed = chance.choice([*SNIPPETS, "\nTexture2D more;\n"])
        versions.append(text[:start] + typed + text[start + chance.choice([0, 1, 30]) :])
    for version in versions:
        assert editor.write(path, version) == editor.from_scratch()


@pytest.mark.parametrize(
    ("name", "declaration"),
    [
        ("terrain.slang", "Texture2D typed : register(t{});"),
        ("water.hlsl", "cbuffer Typed : register(b{}) {{ Frame inner; }};"),
        ("water.hlsl", "struct Typed {{ float x[{}]; }}; ConstantBuffer<Typed> typed;"),
        ("sprite.frag", "layout(binding = {}) uniform Typed {{ Inner inner; }};"),
    ],
)
def test_past_versions_of_a_declaration_are_freed(name, declaration):
    editor = Editor(name)
    path = editor.invocation.files[0]
    text, alive = editor.texts[path] + "struct Inner { float x; };\n", []
    for number in range(100, 160):
        editor.write(path, text + declaration.format(number))
        if number in (119, 159):
            gc.collect()
            alive.append(sum(type(one) is Item for one in gc.get_objects()))
    assert alive[1] - alive[0] < 40  # those few that are left are in a cache of 32
