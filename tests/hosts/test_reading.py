"""Files as they are saved, half typed, or past the limits."""

import gc
import random
import subprocess
import sys
import weakref

import pytest

from bindlens import limits
from bindlens.hosts import described
from generated.host_programs import Cpp, CSharp, Rust
from hosts.host_fixture import brief, project, struct

TEXTS = {
    "a.cpp": "// é\U0001f600\n#define N \\\n 2\nstruct S {\n char größe[N];\n float b;\n};\n",
    "a.rs": "// é\U0001f600\n#[repr(C)]\nstruct S {\n größe: [u8; 2],\n b: f32,\n}\n",
    "A.cs": "// é\U0001f600\nstruct S {\n short größe;\n float b;\n}\n",
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_bom_line_ends_tabs_and_accents_change_nothing(tmp_path, name, line_end):
    text = TEXTS[name].replace("\n ", "\n\t").replace("\n", line_end)
    layout = struct(tmp_path, {name: "\ufeff" + text}).layout
    assert brief(layout) == "größe@0 b@4 =8"
    assert [text[slice(*each.written.name_place[1:])] for each in layout.members] == ["größe", "b"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.cpp", "s\0t\0", "UTF-16"),
        ("a.rs", " " * (limits.HOST_CHARACTERS + 1), "too long"),
        ("A.cs", "struct A {" * 300, "nest"),
        ("a.rs", "struct {{", "parsed"),
        ("A.cs", "struct {{", "parsed"),
        ("a.cpp", "struct S { int a;", "not closed"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, text, cause):
    assert cause in project(tmp_path, {name: text}).read(str(tmp_path / name)).trouble


@pytest.mark.parametrize(("name", "language"), [("a.cpp", Cpp), ("a.rs", Rust), ("A.cs", CSharp)])
def test_damaged_code_never_raises(tmp_path, name, language):
    choose, found = random.Random(0), 0
    for seed in range(40):
        text = language(seed, 3).text
        for _ in range(3):
            at = choose.randrange(len(text))
            text = (
                text[:at]
                + choose.choice(["", *'{}()<>[];:,="#'])
                + text[at + choose.randrange(9) :]
            )
        for each in project(tmp_path, {name: text}).read(str(tmp_path / name)).structs:
            found += bool(each.member_names and brief(each.layout))
    assert found > 100


@pytest.mark.parametrize(
    "text",
    [
        "template <int N> struct T { T<2 * N> a; T<2 * N + 1> b; }; struct S { T<1> a; };",
        "struct T0 { int a; };"
        + "".join(f"struct T{n + 1} {{ T{n} a, b; }};" for n in range(40))
        + "struct S { T40 a; };",
        f"struct S {{ int a[{'(' * 2000}1{')' * 2000}]; }};",
    ],
    ids=["instances", "members", "brackets"],
)
def test_types_without_end_are_not_certain(tmp_path, text):
    assert brief(struct(tmp_path, {"a.cpp": text}).layout) in (
        "a@? =?",
        "a@0 =?",
        "=?",
        "NOT_PARSED",
    )


def test_a_class_is_read_only_as_far_as_the_limit(tmp_path):
    layout = struct(tmp_path, {"a.cpp": "struct S { " + "int a; " * 1001 + "};"}).layout
    assert brief(layout).endswith("a@3996 =?")


def test_a_settled_struct_lets_go_of_its_reader(tmp_path):
    hosts = project(tmp_path, {"a.cpp": "struct A { char a; int b; };"})
    (found,), files = hosts.read(str(tmp_path / "a.cpp")).structs, weakref.ref(hosts._files)
    del hosts
    found.settle()
    gc.collect()
    assert files() is None
    assert (found.member_names, brief(found.layout)) == (("a", "b"), "a@0 b@4 =8")


def test_a_description():
    assert described("float3", alignment=16)[:2] == (16, 16)
    assert [offset for offset, _ in described("half2x2").scalars()] == [0, 2, 4, 6]
    assert described("", size=24, alignment=8)[:3] == (24, 8, None)
    assert not any([described("vec3"), described("float3", size=8), described("int", alignment=3)])


def test_a_grammar_is_loaded_only_for_a_file_of_its_language():
    code = (
        "import sys, bindlens.hosts.edits; sys.exit(any('tree_sitter_' in m for m in sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
