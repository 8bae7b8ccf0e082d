"""Doubt reaches the slots that its cause could move, and no others."""

from fixture import layout, offsets, slots

D3D, VULKAN = "hlsl -profile sm_6_6", "spirv"


def shader(target, source):
    return f"//- a.slang: slangc -target {target}\n{source}"


UNKNOWN_LENGTH = "Texture2D before; Texture2D a[N]; SamplerState s; Texture2D after;"


def test_an_unknown_length_moves_later_registers_of_its_class():
    laid_out = layout(shader(D3D, UNKNOWN_LENGTH))
    assert slots(laid_out) == {"before": "t0", "a": "t1?", "s": "s0", "after": "t2?"}
    (doubt,) = laid_out.doubts
    assert "`N`" in doubt.cause
    assert laid_out.bindings[-1].doubt == doubt


def test_an_unknown_length_moves_no_vulkan_binding():
    laid_out = layout(shader(VULKAN, UNKNOWN_LENGTH))
    assert not any(binding.doubt for binding in laid_out.bindings)
    assert [laid_out.bindings[1].descriptors] == laid_out.doubts


def test_a_block_contains_the_doubt():
    source = """
        struct Scene { Texture2D grids[N]; SamplerState wrap; Texture2D sky; };
        ParameterBlock<Scene> scene, other;
        Texture2D loose;
    """
    found = slots(shader(D3D, source))
    assert (found["scene.sky"], found["scene.wrap"]) == ("t1 space1?", "s0 space1")
    assert (found["other.wrap"], found["loose"]) == ("s0 space2", "t0")


def test_slots_below_a_written_array_of_unknown_length_are_certain():
    source = "Texture2D a[N] : register(t1); Texture2D below, above;"
    assert slots(shader(D3D, source)) == {"a": "t1?", "below": "t0", "above": "t2?"}


def test_an_unknown_type_may_be_data_and_so_move_earlier_buffers():
    source = "cbuffer Early { float x; } Texture2D first; Missing m; Texture2D last;"
    assert slots(shader(D3D, source)) == {"Early": "b0?", "first": "t0", "last": "t1?"}


def test_an_unknown_type_keeps_its_written_slot():
    assert slots(shader(VULKAN, "[[vk::binding(3, 1)]] Missing m;")) == {"m": "binding3 set1?"}


def test_an_unknown_element_leaves_only_bytes_in_doubt():
    laid_out = layout(shader(D3D, "StructuredBuffer<Missing> rows; Texture2D after;"))
    assert slots(laid_out) == {"rows": "t0", "after": "t1"}
    assert [laid_out.buffers[0].doubt] == laid_out.doubts


def test_an_unknown_binding_may_be_anywhere():
    source = "Texture2D a; [[vk::binding(SLOT)]] Texture2D b; [[vk::binding(4)]] Texture2D c;"
    assert slots(shader(VULKAN, source)) == {"a": "binding0?", "b": "none?", "c": "binding4"}


def test_what_follows_an_interface_depends_on_linking():
    source = (
        "interface ILight {} struct S { float a; ILight light; float b; }; ConstantBuffer<S> s;"
    )
    laid_out = layout(shader(VULKAN, source))
    assert offsets(laid_out) == {"s.a": 0, "s.light": "4?", "s.b": "36?"}
    assert slots(laid_out) == {"s": "binding0"}


def test_a_block_beside_entry_point_resources_is_misplaced_by_slangc():
    """Reflection puts `skin.albedo` at binding 1, and the SPIR-V at 2."""
    source = """
        struct Skin { float tint; Texture2D albedo; };
        Texture2D sky;
        [shader("compute")] [numthreads(1, 1, 1)]
        void main(Texture2D noise, ParameterBlock<Skin> skin) {}
    """
    assert slots(shader(VULKAN, source)) == {
        "sky": "binding0",
        "noise": "binding1",
        "skin": "binding0 set1",
        "skin.albedo": "binding1 set1?",
    }


def test_resources_of_a_global_with_data_are_misplaced_unless_globals_come_first():
    """With `first`, reflection puts `skin.albedo` at binding 2, and the SPIR-V at 3."""
    source = "struct Skin { float tint; Texture2D albedo; }; uniform Skin skin;"
    assert slots(shader(VULKAN, source))["skin.albedo"] == "binding1"
    pushed_up = f"[[vk::binding(0)]] Texture2D first; {source}"
    assert slots(shader(VULKAN, pushed_up))["skin.albedo"] == "binding2?"


def test_an_open_type_parameter_is_no_doubt():
    laid_out = layout(shader(D3D, "type_param T; T open; ParameterBlock<T> block; Texture2D a;"))
    assert slots(laid_out) == {"open": "none", "block": "none", "a": "t0"}
    assert laid_out.certain


def test_nvapi_keeps_its_register_free():
    source = "RWBuffer<float> a, b;"
    assert slots(shader(f"{D3D} -DNV_SHADER_EXTN_SLOT=u1", source)) == {"a": "u0", "b": "u2"}
    defined = f"#define NV_SHADER_EXTN_SLOT u1\n{source}"
    assert slots(shader(D3D, defined)) == {"a": "u0", "b": "u2?"}


def test_a_struct_of_unknown_length_may_not_fit_its_gap():
    source = "struct S { Texture2D first, more[N]; }; S s;"
    assert slots(shader(D3D, source))["s.first"] == "t0"
    assert slots(shader(D3D, f"{source} Texture2D wall : register(t4);"))["s.first"] == "t0?"


def test_a_parameter_of_unknown_type_may_be_a_resource():
    source = '[shader("fragment")] void f(Texture2D before, Missing m, Texture2D after) {}'
    assert slots(shader(D3D, source)) == {"before": "t0", "after": "t1?"}


def test_a_shift_beside_a_block_is_added_to_it_by_slangc():
    """Reflection puts `outer.inner.wrap` at binding 0, and the SPIR-V at 400."""
    source = """
        struct Inner { SamplerState wrap; };
        struct Outer { SamplerState clamp; ParameterBlock<Inner> inner; };
        Outer outer;
    """
    found = slots(shader(f"{VULKAN} -fvk-s-shift 400 0", source))
    assert found == {"outer.clamp": "binding400", "outer.inner.wrap": "binding0 set1?"}
