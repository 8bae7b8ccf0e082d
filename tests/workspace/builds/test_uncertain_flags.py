"""What cannot be read in a build is a doubt, and silences the warnings that it could cure."""

import pytest

SHADER = """
    cbuffer Frame : register(b0) { float4 tint; float a; float b[2]; float4x3 c; };
    Texture2D first : register(t0);
    Buffer<float4> second : register(t%d);
    [[vk::binding(9)]] Texture2D fixed;
    float4 main(int3 at : AT) : SV_Target {
        return tint * first.Load(at) * second[0] * fixed.Load(at);
    }
"""


def shifted_by(built, flags, register=1, **files):
    choice = "[ $a ] && sometimes=-fvk-use-dx-layout\n" if "sometimes" in flags else ""
    script = f'{choice}dxc -spirv {flags} "$file"'
    return built({"build.sh": script, "shaders/a.hlsl": SHADER % register, **files})


def doubted(project):
    layout = project.report().views[0].layout
    members = (member for buffer in layout.buffers for member in buffer.members)
    found = {one.name: one.doubt.cause for one in (*layout.bindings, *members) if one.doubt}
    assert layout.certain == (not found)
    return found


@pytest.mark.parametrize(
    ("flags", "names", "warnings"),
    [
        ("", "", ["binding-overlap"]),
        ("-fvk-t-shift $T 0", "first second", []),
        ("-fvk-u-shift $U 0", "", ["binding-overlap"]),
        ("-fvk-t-shift $T 1", "", ["binding-overlap"]),
        ("$sometimes", "b", ["binding-overlap"]),
        ("$FLAGS", "Frame first second b c", []),
        ("-fvk-t-shift 20 0 -fvk-use-dx-layout $FLAGS", "", []),
    ],
)
def test_only_what_a_flag_could_move_is_in_doubt(built, flags, names, warnings):
    project = shifted_by(built, flags)
    assert (list(doubted(project)), project.warnings()) == (names.split(), warnings)


def test_the_doubt_names_the_flag_and_its_line(built):
    cause = doubted(shifted_by(built, "-fvk-t-shift $T 0"))["first"]
    assert "`-fvk-t-shift $T 0`" in cause
    assert "build.sh:1" in cause


def test_what_no_shift_can_cure_is_still_a_warning(built):
    project = shifted_by(built, "-fvk-t-shift $T 0", register=0)
    (findings,) = project.report().findings.values()
    (overlap,) = [one for one in findings if one.severity == "warning"]
    assert overlap.message.startswith("`second` shares set 0, binding 0 with `first`")


def test_a_group_settles_the_flag(built):
    toml = 'version = 1\n[[shaders]]\nfiles = ["*.hlsl"]\nflags.dxc = "-fvk-t-shift 20 0"'
    project = shifted_by(built, "-fvk-t-shift $T 0", **{"bindlens.toml": toml})
    assert (doubted(project), project.warnings()) == ({}, [])


@pytest.mark.parametrize(("type_", "names"), [("half", ["a", "b"]), ("float", [])])
def test_sixteen_bit_types_that_may_be_enabled(built, type_, names):
    shader = f"cbuffer C {{ {type_} a, b; }}; float4 main() : SV_Target {{ return a + b; }}"
    script = '[ $a ] && narrow=-enable-16bit-types\ndxc $narrow "$file"'
    assert list(doubted(built({"build.sh": script, "shaders/a.hlsl": shader}))) == names
