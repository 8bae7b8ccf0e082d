from fixture import check, fixed


def test_a_block_starts_at_binding_zero():
    shader = """
        //- a.slang: slangc -target spirv
        struct Material { Texture2D albedo; };
        [[vk::binding(2, 1)]] ParameterBlock<Material> material;
        //^^^^^^^^^^^^^^^^^ error whole-space-binding
    """
    check(shader)
    repaired = fixed(shader, "Change", safe=False)
    assert "vk::binding(0, 1)" in repaired
    check(repaired)
