from fixture import check


def test_globals_read_the_same_on_every_target():
    found = check("""
        //- a.hlsl: dxc -T ps_6_0
        //- a.hlsl: slangc -target spirv
        float exposure;
        //    ^^^^^^^^ info hidden-binding: `$Globals`
        float4 main() : SV_Target { return exposure; }
    """)
    assert len({finding.message for finding in found}) == 1


def test_globals_that_a_flag_places():
    check("""
        //- a.hlsl: dxc -T ps_6_0 -spirv -fvk-bind-globals 5 1
        float exposure;
        float4 main() : SV_Target { return exposure; }
    """)


def test_a_counter():
    check("""
        //- a.hlsl: dxc -T cs_6_0 -spirv
        //- a.hlsl: slangc -target spirv
        AppendStructuredBuffer<uint> alive;
        //                           ^^^^^ info hidden-binding: the counter of `alive`
        [numthreads(1, 1, 1)] void main() { alive.Append(1); }
    """)


def test_a_counter_with_a_written_binding():
    check("""
        //- a.hlsl: dxc -T cs_6_0 -spirv
        [[vk::binding(0), vk::counter_binding(1)]] AppendStructuredBuffer<uint> alive;
        [numthreads(1, 1, 1)] void main() { alive.Append(1); }
    """)


def test_a_heap():
    check("""
        //- a.hlsl: dxc -T ps_6_6 -spirv
        float4 main() : SV_Target {
            Texture2D image = ResourceDescriptorHeap[0];
        //                    ^^^^^^^^^^^^^^^^^^^^^^ info hidden-binding: `ResourceDescriptorHeap` takes a slot
            return image.Load(0);
        }
    """)


def test_an_imported_global_moves_the_blocks():
    check("""
        //- a.slang: slangc -target spirv
        import debug;
        struct Lens { float zoom; };
        ParameterBlock<Lens> lens;
        //                   ^^^^ info hidden-binding: imported global `checker`
        //- debug.slang
        public Texture2D checker;
        //               ^^^^^^^ related
    """)


def test_a_global_of_the_file_itself_is_no_surprise():
    check("""
        //- a.slang: slangc -target spirv
        import debug;
        struct Lens { float zoom; };
        Texture2D own;
        ParameterBlock<Lens> lens;
        //- debug.slang
        public Texture2D checker;
    """)
