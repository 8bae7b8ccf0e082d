"""Each edit is applied, and the result is laid out again."""

import pytest

from bindlens.hosts import edits
from hosts.host_fixture import brief, struct

TEXTS = {
    "a.cpp": "struct S {\r\n\tuint8_t a;\r\n\tfloat b;\r\n};\r\n",
    "a.rs": "#[repr(C)]\npub struct S {\n    pub a: u8,\n    pub b: f32,\n}\n",
    "A.cs": "struct S { public int a; public float b; }",
}


def edited(folder, name, text, make):
    found = struct(folder, {name: text})
    if (edit := make(found, found.layout.members[-1])) is None:
        return None, None
    (_, start, end), new = edit
    text = text[:start] + new + text[end:]
    return text, brief(struct(folder, {name: text}).layout)


@pytest.mark.parametrize("name", TEXTS)
def test_padding(tmp_path, name):
    _, before = edited(tmp_path, name, TEXTS[name], lambda s, m: edits.pad_before(s, m, 12))
    _, after = edited(tmp_path, name, TEXTS[name], lambda s, _: edits.pad_end(s, 8))
    assert before.endswith("b@16 =20")
    assert after.startswith("a@0 b@4 _pad0@8") and after.endswith("=16")


def test_padding_is_written_like_its_neighbours(tmp_path):
    cpp, _ = edited(tmp_path, "a.cpp", TEXTS["a.cpp"], lambda s, _: edits.pad_end(s, 8))
    rust, _ = edited(tmp_path, "a.rs", TEXTS["a.rs"], lambda s, _: edits.pad_end(s, 4))
    assert cpp.endswith("\tfloat b;\r\n\tuint32_t _pad0[2];\r\n};\r\n")
    assert rust.endswith("    pub b: f32,\n    pub _pad0: u32,\n}\n")


@pytest.mark.parametrize(
    ("name", "member", "whole"),
    [("a.cpp", "a@0 b@16 =32", "a@0 b@4 =16"), ("a.rs", None, "a@0 b@4 =16"), ("A.cs", None, None)],
)
def test_alignment(tmp_path, name, member, whole):
    assert (
        edited(tmp_path, name, TEXTS[name], lambda s, m: edits.align_member(s, m, 16))[1] == member
    )
    assert edited(tmp_path, name, TEXTS[name], lambda s, _: edits.align_struct(s, 16))[1] == whole


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.cpp", "struct S { bool a; };"),
        ("a.rs", "#[repr(C)] struct S { a: bool }"),
        ("A.cs", "struct S { bool a; }"),
    ],
)
def test_a_wide_bool(tmp_path, name, text):
    assert edited(tmp_path, name, text, edits.widen_bool)[1] == "a@0 =4"


@pytest.mark.parametrize(
    "text",
    [
        "struct S { float a, b; };",
        "#define FIELD(name) float name;\nstruct S { float a; FIELD(b) };",
        "struct B { float a, b; }; struct S : B {};",
    ],
)
def test_no_edit_where_it_would_change_something_else(tmp_path, text):
    assert edited(tmp_path, "a.cpp", text, lambda s, m: edits.pad_before(s, m, 4))[0] is None
    assert edited(tmp_path, "a.cpp", text, lambda s, m: edits.align_member(s, m, 16))[0] is None
