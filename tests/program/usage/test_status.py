"""The status of resources that lie in a struct, a block or an entry point's parameters."""

import pytest

from fixture import analysis


def statuses(text):
    analysed = analysis(text)
    return {binding.name: analysed.status(binding).name for binding in analysed.layout.bindings}


def test_an_array_in_an_array_of_structs_is_used_through_any_element():
    assert statuses("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        struct M { Texture2D a[2]; Texture2D b; };
        M m[2];
        float4 main() : SV_Target { return m[0].a[1].Load(0); }
    """) == {"m[0].a": "USED", "m[0].b": "UNUSED", "m[1].a": "UNUSED", "m[1].b": "UNUSED"}


def test_elements_that_are_not_told_apart_are_undecided():
    assert statuses("""
        //- a.hlsl: dxc -T ps_6_0 -spirv
        struct M { Texture2D a; };
        M m[70];
        float4 main() : SV_Target { return m[3].a.Load(0); }
    """) == {f"m[{at}].a": "UNDECIDED" for at in range(70)}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return x.Load(0);", "USED"),
        ("return t.Load(0).x;", "UNUSED"),
        ("{ float x = 1; return x; }", "UNUSED"),
        ("return t.Load(0).x + ;", "UNDECIDED"),
    ],
)
def test_a_parameter_is_used_only_where_its_name_means_it(body, expected):
    text = f"""
        //- a.slang: slangc -target spirv
        Texture2D t;
        [shader("fragment")] float4 main(uniform Texture2D x) : SV_Target {{ {body} }}
    """
    assert statuses(text)["x"] == expected


def test_a_field_must_be_named_as_well_as_its_global():
    assert statuses("""
        //- a.slang: slangc -target spirv
        struct M { Texture2D read, spare, inner; float4 get() { return inner.Load(0); } };
        ParameterBlock<M> m;
        M idle;
        [shader("fragment")] float4 main() : SV_Target { return m.read.Load(0) + m.get(); }
    """) == {
        **dict.fromkeys(("m.read", "m.inner"), "USED"),
        **dict.fromkeys(("m.spare", "idle.read", "idle.spare", "idle.inner"), "UNUSED"),
    }
