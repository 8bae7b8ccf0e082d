import re
from pathlib import Path
from tomllib import loads

from systems import needs_posix_names

ENGINE = """
    //- shaders/lit.hlsl
    #include "shared/maps.hlsli"
    #if USE_DECALS
    Texture2D decals;
    #endif
    Texture2D last;
    float4 paint() : SV_Target {
    #if USE_DECALS
        if (decals.Load(0).a) discard;
    #endif
    #if DEBUG_TINT
        clip(-1);
    #endif
        return albedo.Load(0) + last.Load(0);
    }
    //- shaders/pages.hlsl
    Texture2D pages[PAGES];
    cbuffer Frame : register(b0) { float gain; };
    SamplerState point : register(s0);
    float4 main() : SV_Target { return gain * pages[0].Sample(point, 0); }
    //- shaders/lost.hlsl
    #include "generated/table.hlsli"
    float4 main() : SV_Target { return 0; }
    //- the engine/shared/maps.hlsli
    Texture2D albedo;
    //- src/compile.cpp
    void add(Arguments& arguments) {
        arguments.emplace_back("-spirv");
        arguments.emplace_back("-fvk-s-shift"); arguments.emplace_back(shift); arguments.emplace_back("0");
    }
"""  # noqa: E501


def written():
    return Path("bindlens.toml").read_text("utf-8")


def test_init_names_what_is_open_and_changes_no_answer(write, bindlens):
    write(ENGINE)
    before = bindlens("layout --format json").json
    assert bindlens("init").status == 0
    assert loads(written()) == {"version": 1}
    for unsettled in ("USE_DECALS", "PAGES", "generated/table.hlsli", "compile.cpp:3"):
        assert unsettled in written()
    for inferred_or_harmless in ("the engine", "maps.hlsli", "DEBUG_TINT"):
        assert inferred_or_harmless not in written()
    assert bindlens("layout --format json").json == before


def test_the_keys_in_its_comments_are_valid(write, bindlens):
    write(ENGINE)
    bindlens("init")
    text = re.sub(r"(?m)^# (?=[a-z\[])", "", written())
    assert loads(text).keys() == {"version", "targets", "defines", "include-paths", "shaders"}
    Path("bindlens.toml").write_text(text.replace('dxc = ""', 'dxc = "-fvk-s-shift 9 0"'), "utf-8")
    assert "invalid-configuration" not in bindlens("check --all").out


def test_a_build_that_says_everything_leaves_nothing_to_write(write, bindlens):
    write("""
        //- compile_commands.json
        [{"directory": ".", "command": "dxc -T ps_6_0 a.hlsl"}]
        //- a.hlsl
        float4 main() : SV_Target { return 0; }
    """)
    assert "for 1 shader. Nothing is left open." in bindlens("init").out
    assert written().splitlines()[1:] == ["version = 1"]


def test_the_file_stays_short_however_much_is_open(write, bindlens):
    write(ENGINE)
    for n in range(40):
        name = f"A_RATHER_LONG_NAME_NUMBER_{n}"
        write(f"""
            //- shaders/many{n}.hlsl
            #include "{name}.h"
            cbuffer Data {{
            #if USE_{name}
                float4 first;
            #endif
                float4 rows[{name}];
            }};
            float4 main() : SV_Target {{ return rows[0]; }}
        """)
    bindlens("init")
    assert len(written().splitlines()) < 30
    assert "not found (41, " in written()


@needs_posix_names
def test_a_name_that_toml_cannot_hold_is_made_harmless(bindlens):
    Path("a.hlsl").write_bytes(b'#include "caf\xe9\x1b.h"\n[numthreads(1, 1, 1)] void main() {}')
    assert bindlens("init").status == 0
    assert "caf??.h" in written()
    assert loads(written()) == {"version": 1}


def test_init_overwrites_nothing(write, bindlens):
    write("//- bindlens.toml\n# mine")
    assert bindlens("init") == (2, "", "bindlens: `bindlens.toml` already exists\n")
    assert Path("bindlens.toml").read_text() == "# mine\n"
