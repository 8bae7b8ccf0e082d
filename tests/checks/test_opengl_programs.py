"""What the stages of one OpenGL program must agree on."""

import pytest

from fixture import analyses, findings


def faults(vertex, fragment, flags="", uses=""):
    stages = (("vert", vertex), ("frag", fragment))
    text = "".join(
        f"//- a.{stage}: glslang {flags}\n#version 460\n{body}\nvoid main() {{ {uses} }}\n"
        for stage, body in stages
    )
    return [(one.severity, one.rule, one.message) for one in findings(analyses(text))]


def at(location, declaration):
    return f"layout(location = {location}) {declaration}"


def on(binding, declaration):
    return f"layout(binding = {binding}) uniform {declaration}"


@pytest.mark.parametrize(
    ("vertex", "fragment"),
    [
        ("out vec3 n; out vec2 uv;", "in vec2 uv; in vec3 n;"),
        (at(3, "out vec2 uv;"), "in vec2 uv;"),
        ("out vec2 uv;", at(3, "in vec2 uv;")),
        (at(3, "out vec2 st;"), at(3, "in vec2 uv;")),
        ("out Data { vec2 uv; } sent;", "in Data { vec2 uv; } got;"),
        ("out Data { vec2 uv; };", "in Data { vec2 uv; } got;"),
        ("uniform mat4 uv[2];", "uniform mat4 uv[];"),
        (at(2, "uniform vec2 uv;"), "uniform vec2 uv;"),
        (at(2, "uniform vec2 uv;"), at(2, "uniform vec2 uv;")),
        (on(1, "sampler2D uv;"), "uniform sampler2D uv;"),
        (on(1, "sampler2D uv;"), on(1, "sampler2D other;")),
        (on(1, "sampler2D uv;"), on(1, "writeonly image3D other;")),
        (on(0, "A { float a; } uv;"), on(1, "B { int b; } uv;")),
    ],
)
def test_stages_that_link(vertex, fragment):
    found = faults(vertex, fragment, uses="uv; other;")
    assert [one for one in found if one[1] != "unknown-layout"] == []


STD140 = "layout(std140) uniform"


@pytest.mark.parametrize(
    ("vertex", "fragment", "rule", "words"),
    [
        (
            "out vec2 st;",
            "in vec2 uv;",
            "varying-mismatch",
            "`uv`, which the vertex shader does not",
        ),
        ("out vec3 uv;", "in vec2 uv;", "varying-mismatch", "as `vec2`, but the vertex shader"),
        ("out A { vec2 uv; } v;", "in B { vec2 uv; } v;", "varying-mismatch", "the output `B.uv`"),
        (at(0, "out vec2 uv;"), at(1, "in vec2 uv;"), "varying-mismatch", "is at location 0"),
        ("uniform vec2 uv;", "uniform vec3 uv;", "declaration-mismatch", "`vec3` here, but `vec2`"),
        (
            at(0, "uniform vec2 uv;"),
            at(1, "uniform vec2 uv;"),
            "declaration-mismatch",
            "at location 1 here, but at location 0 there",
        ),
        (on(0, "sampler2D uv;"), on(1, "sampler2D uv;"), "declaration-mismatch", "texture unit 1"),
        (
            on(0, "sampler2D uv;"),
            on(0, "sampler3D uv;"),
            "declaration-mismatch",
            "`sampler3D` here",
        ),
        (on(0, "sampler2D uv;"), on(0, "samplerCube sky;"), "declaration-mismatch", "cube texture"),
        (
            STD140 + " B { vec2 uv; vec4 sky; };",
            STD140 + " B { vec4 sky; vec2 uv; };",
            "declaration-mismatch",
            "`sky` is at byte 0 here, but at byte 16 there",
        ),
        (
            at(0, "uniform vec2 uv[2];"),
            at(1, "uniform vec2 sky;"),
            "location-overlap",
            "shares uniform location 1 with the vertex shader's `uv`",
        ),
    ],
)
def test_stages_that_do_not_link(vertex, fragment, rule, words):
    ((severity, found, message),) = faults(vertex, fragment, uses="uv; sky;")
    assert (severity, found) == ("warning", rule)
    assert words in message


def test_a_mismatch_that_no_code_meets_is_no_warning():
    found = faults("uniform vec2 a;", "uniform vec3 a; in vec2 uv;")
    assert sorted(severity for severity, _, _ in found) == ["hint", "info"]


def test_spirv_knows_no_names():
    assert not faults(at(0, "uniform vec2 a;"), at(1, "uniform vec3 a;"), "-G", "a;")
    assert not faults(at(0, "uniform vec2 a;"), at(0, "uniform vec2 b;"), "-G")


def test_glslang_counts_the_uniforms_of_each_stage_from_zero():
    ((_, rule, _),) = faults("uniform float a;", "uniform float b;", "-G --aml")
    assert rule == "location-overlap"
