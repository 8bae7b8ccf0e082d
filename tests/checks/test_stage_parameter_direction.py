import pytest

from fixture import analyses, check, findings, fixed


def test_a_miss_shader_has_no_attributes():
    check("""
        //- a.slang: slangc -target spirv
        struct Payload { float3 light; };
        [shader("miss")] void sky(inout Payload payload, in float2 weights) {}
        //                                                         ^^^^^^^ error stage-parameter-direction: no `in`
    """)


def test_ray_generation_makes_it_uniform():
    shader = """
        //- a.slang: slangc -target spirv
        [shader("raygeneration")] void start(float scale) {}
        //                                         ^^^^^ warning stage-parameter-direction: becomes a uniform
    """
    check(shader)
    repaired = fixed(shader, "Mark", safe=True)
    assert "(uniform float scale)" in repaired
    check(repaired)


def test_a_hit_shader_has_both():
    check("""
        //- a.slang: slangc -target spirv
        struct Payload { float3 light; };
        struct Hit { float2 weights; };
        [shader("closesthit")] void hit(inout Payload payload, in Hit attributes) {}
    """)


def ray_shader(extension, code):
    return f"""
        //- a.{extension}: glslang -V --target-env vulkan1.2
        #version 460
        #extension GL_EXT_ray_tracing : require
        struct Ray {{ vec3 tint; }};
        void paint(out vec3 tint) {{ tint = vec3(1); }}
        {code}
    """


OUTGOING = "layout(location = 0) rayPayloadEXT Ray ray;"
INCOMING = "layout(location = 1) rayPayloadInEXT vec3 seen;"
TRACE = "void trace() { traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 9, 0); }"


@pytest.mark.parametrize(
    ("extension", "code", "severity", "words"),
    [
        ("rchit", f"{OUTGOING} void main() {{ ray.tint.x += 1; }}", "warning", "`rayPayloadInEXT`"),
        ("rmiss", f"{OUTGOING} void main() {{ paint(ray.tint); }}", "warning", "never traces"),
        ("rchit", f"{OUTGOING} {TRACE} void main() {{ ray = Ray(vec3(1)); }}", "warning", "lost"),
        ("rchit", f"{OUTGOING} {INCOMING} void main() {{ ray.tint = seen; }}", "warning", "write"),
        ("rchit", f"{OUTGOING} {INCOMING} void main() {{ seen = ray.tint = seen; }}", "hint", ""),
        (
            "rcall",
            "layout(location = 0) callableDataEXT float f; void main() { f = 1; }",
            "warning",
            "`callableDataInEXT`",
        ),
    ],
)
def test_a_payload_that_is_written_and_lost(extension, code, severity, words):
    (finding,) = findings(analyses(ray_shader(extension, code)))
    assert (finding.rule, finding.severity) == ("stage-parameter-direction", severity)
    assert words in finding.message


@pytest.mark.parametrize(
    ("extension", "code"),
    [
        ("rchit", f"{INCOMING} void main() {{ seen = vec3(1); }}"),
        ("rchit", f"{OUTGOING} {TRACE} void main() {{ ray.tint = vec3(1); trace(); }}"),
        ("rmiss", f"{OUTGOING} {INCOMING} void main() {{ seen = ray.tint; }}"),
        ("rmiss", f"{OUTGOING} void unused() {{ ray.tint = vec3(1); }} void main() {{}}"),
        ("rmiss", f"{OUTGOING} void main() {{ Ray ray; ray.tint = vec3(1); }}"),
        ("rgen", f"{OUTGOING} void main() {{ ray.tint = vec3(1); }}"),
    ],
)
def test_payloads_that_are_sent_or_not_written(extension, code):
    check(ray_shader(extension, code))


@pytest.mark.parametrize("command", ["slangc -target spirv", "dxc -T lib_6_3 -spirv"])
def test_a_payload_that_is_passed_by_value(command):
    shader = f"""
        //- a.hlsl: {command}
        struct Ray {{ float3 tint; }};
        [shader("closesthit")] void hit(Ray ray) {{ ray.tint = 1; }}
        //                                  ^^^ warning stage-parameter-direction: declare it `inout`
        [shader("closesthit")] void sound(inout Ray ray, Ray weights) {{ weights.tint = 1; }}
    """
    check(shader)
    check(fixed(shader, "Mark it `inout`", safe=False))


def test_a_payload_without_inout_that_slangc_refuses_is_reported_once():
    shader = """
        //- a.slang: slangc -target spirv
        struct Payload { float3 light; };
        [shader("miss")] void sky(Payload payload) { payload.light = 1; }
        //                                ^^^^^^^ error stage-parameter-direction: declare it `inout`
    """
    check(shader)
    check(fixed(shader, "Mark it `inout`", safe=False))
