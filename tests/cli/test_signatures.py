"""Direct3D signatures in `layout` and `diff`."""

SHADER = """
    //- a.hlsl
    struct In {{
        float4 clip : SV_Position;
        {}
        float2 uv : TEXCOORD3;
    }};
    float4 PSMain(In i) : SV_Target {{ return i.uv.xyxy; }}
"""
HULL = """
    //- a.hlsl
    struct Knot { float2 at : AT; };
    struct Rim {
    #if CURVED
        float bulge : BULGE;
    #endif
        float2 at : CENTRE;
        float edges[3] : SV_TessFactor;
        float inside : SV_InsideTessFactor;
    };
    Rim rim() { return (Rim)0; }
    [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
    [outputcontrolpoints(3)] [patchconstantfunc("rim")]
    Knot HSMain(InputPatch<Knot, 3> k, uint i : SV_OutputControlPointID) { return k[i]; }
"""


def located(run):
    (program,) = run.json["programs"]
    return {one["semantic"]: one for one in program["locations"]}


def squeezed(run):
    return [" ".join(line.split()) for line in run.out.splitlines()]


def test_json(write, bindlens):
    write(SHADER.format("float2 pair[2] : PAIR;"))
    found = located(bindlens("layout a.hlsl --format json"))
    keys = "register", "index", "component", "count", "width", "rate", "stream"
    assert [found["PAIR0"][key] for key in keys] == [1, 1, 0, 2, 2, "vertex", 0]
    assert [found["TEXCOORD3"][key] for key in keys] == [1, 1, 2, 1, 2, "vertex", 0]
    assert "semanticIndices" not in found["PAIR0"]


def test_json_lists_semantic_indices_that_skip(write, bindlens):
    write(SHADER.format("struct P { float a; float b; } p[2] : P;"))
    assert located(bindlens("layout a.hlsl --format json"))["P1"]["semanticIndices"] == [1, 3]


def test_a_patch_constant_and_a_control_point_may_have_one_name(write, bindlens):
    write(HULL)
    lines = squeezed(bindlens("layout -- dxc -T hs_6_0 -E HSMain a.hlsl"))
    assert "out $Result.at float2 : AT0 o0.xy" in lines
    assert "out $Result.at float2 : CENTRE0 patch o0.xy" in lines


def test_a_switch_puts_in_doubt_what_it_moves(write, bindlens):
    write(SHADER.format("#if MIST\n        float fog : FOG;\n        #endif"))
    found = located(bindlens("layout a.hlsl --format json"))
    assert "v1.yz with `MIST`" in found["TEXCOORD3"]["doubt"]
    assert "doubt" not in found["SV_POSITION0"]
    lines = squeezed(bindlens("layout a.hlsl --target d3d12"))
    assert "in i.uv float2 : TEXCOORD3 v1.xy?; v1.yz with MIST" in lines


def test_a_switch_that_only_widens_an_input(write, bindlens):
    write(
        SHADER.format(
            "#if W\n        float4\n        #else\n        float3\n        #endif\n        n : N;"
        )
    )
    assert "v1.xyzw with `W`" in located(bindlens("layout a.hlsl --format json"))["N0"]["doubt"]


def test_a_switch_among_the_patch_constants(write, bindlens):
    write(HULL)
    found = located(bindlens("layout a.hlsl --format json"))
    assert "patch o0.yz with `CURVED`" in found["CENTRE0"]["doubt"]
    assert "doubt" not in found["AT0"]


def test_diff_names_what_moved_a_register(commit, write, bindlens):
    def moved(field):
        write(SHADER.format(field))
        run = bindlens("diff --format json")
        (change,) = (c for c in run.json["changes"] if c["name"] == "i.uv")
        assert run.status == 1 and change["change"] == "moved"
        (value,) = change["values"]
        return value["before"], value["after"], [cause["message"] for cause in change["causes"]]

    commit(SHADER.format("float fog : FOG;"))
    assert moved("") == ("input v1.yz", "input v1.xy", ["`i.fog` was removed"])
    assert moved("float2 fog : FOG;")[1:] == ("input v1.zw", ["`i.fog` changed size"])
    assert moved("sample float fog : FOG;")[2] == ["`i.fog` is interpolated differently"]


def test_diff_passes_an_input_that_is_added_last(commit, write, bindlens):
    commit(SHADER.format(""))
    write(SHADER.format("").replace("In i", "In i, float3 n : NORMAL"))
    run = bindlens("diff --format json")
    assert run.status == 0 and [change["change"] for change in run.json["changes"]] == ["added"]


def test_the_table_keeps_inputs_together_when_the_first_target_lacks_one(write, bindlens):
    write("//- a.hlsl\nfloat4 main(float4 at : SV_Position, float w : W) : SV_Target { return w; }")
    lines = bindlens("layout a.hlsl --target vulkan --target d3d12").out.splitlines()
    assert [line.split()[0] for line in lines if " : " in line] == ["in", "in", "out"]
